// Occlusion's methods, and the values that the game sets by itself.
#include "scene/api/arguments.hpp"
#include "scene/scene_state.hpp"

namespace earful {

using namespace detail;

bool Scene::set_blocked(Emitter emitter, float blocked) noexcept {
    if (!within(blocked, 0, 1)) return state_.refusals.bad_value(kBadBlocked);
    return state_.edits.apply(emitter, [&](Row row) { state_.occlusion.set_blocked(row, blocked); });
}

bool Scene::set_path(Emitter emitter, const std::optional<SoundPath>& path) noexcept {
    if (!valid(path))
        return state_.refusals.bad_value("path needs a finite apparent_position and a length from 0 to 1e15");
    return state_.edits.apply(emitter, [&](Row row) { state_.occlusion.set_path(row, path); });
}

void Occlusion::set_provider(Provider provider) {
    state_.refusals.require_idle();
    state_.queries.set_provider(std::move(provider), nullptr);
}

void Occlusion::set_batch_provider(BatchProvider provider) {
    state_.refusals.require_idle();
    state_.queries.set_provider(nullptr, std::move(provider));
}

void Occlusion::set_budget(std::uint32_t budget) {
    state_.refusals.require_idle();
    state_.queries.set_budget(budget);
}

void Occlusion::set_seek_seconds(double seconds) {
    state_.refusals.require_idle();
    require_within("seek_seconds", seconds, 0, limits::kFadeSeconds);
    state_.occlusion.set_seek_seconds(seconds);
}

bool Occlusion::answer(const OcclusionQuery& query, const OcclusionAnswer& answer) noexcept {
    return state_.queries.answer(query, answer);
}

void Occlusion::reset() noexcept {
    if (!state_.refusals.idle()) return;
    state_.occlusion.forget(true);
    state_.propagator.forget();
}

std::uint32_t Occlusion::budget() const noexcept { return state_.queries.budget(); }
double Occlusion::seek_seconds() const noexcept { return state_.occlusion.seek_seconds(); }
std::uint64_t Occlusion::queries() const noexcept { return state_.queries.rays(); }

}  // namespace earful
