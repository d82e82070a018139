// The scene's answers to the game's questions.
#include "scene/scene_state.hpp"

namespace earful {

using namespace detail;

EmitterInfo Scene::info(Emitter emitter) const noexcept {
    const Row row = state_.pool.find(emitter);
    if (row == kNone) return {};
    state_.clock.poll();
    if (!state_.sounds[state_.pool.sound_of(row)].scatter) return state_.explainer.info(row);
    const Row spawn = state_.scatters.latest_spawn(row);
    if (state_.timelines.pause_wanted(row)) return {.state = State::paused, .reason = Reason::paused};
    return spawn != kNone ? state_.explainer.info(spawn)
                          : EmitterInfo{.state = State::virtual_, .reason = Reason::scheduled};
}

std::optional<EmitterSettings> Scene::settings(Emitter emitter) const noexcept {
    const Row row = state_.pool.find(emitter);
    return row != kNone ? std::optional(state_.explainer.settings(row)) : std::nullopt;
}

std::uint64_t Scene::clock() const noexcept {
    state_.clock.poll();
    return state_.clock.now();
}

std::span<const Voice> Scene::voices() const noexcept { return state_.planner.describe_all(); }
std::span<const Emitter> Scene::ended() const noexcept { return state_.endings.ended(); }
EndingList Scene::endings() const noexcept { return state_.endings.endings(); }

std::span<const BackendFailure> Scene::backend_failures() const noexcept {
    return state_.backend ? state_.backend->failures() : std::span<const BackendFailure>{};
}

Stats Scene::stats() const noexcept {
    SceneState& s = state_;
    s.clock.poll();
    const std::uint32_t emitters = s.pool.live() - s.groups.layer_rows();
    const VoiceLimiter::Counts sounding = s.limiter.count();
    return {emitters, sounding.voices, emitters - sounding.emitters, s.refusals.count(), s.refusals.by_kind()};
}

Refusal Scene::last_refusal() const noexcept { return state_.refusals.last(); }

}  // namespace earful
