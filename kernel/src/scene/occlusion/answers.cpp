#include "scene/occlusion/answers.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace earful::detail {
namespace {

// A swarm that comes back from longer than this unasked starts afresh.
constexpr std::uint16_t kStaleUpdates = 60;
// The age of a new emitter's tickets: far from both ends of their range.
constexpr std::uint32_t kLongAgo = 30'000;

}  // namespace

OcclusionAnswers::OcclusionAnswers(const Kernels& kernels, EmitterPool& pool, const SoundTable& sounds,
                                   const GroupTable& groups, const Listeners& listeners, const Timelines& timelines,
                                   Perception& perception, Swarms& swarms, Layers& layers)
    : kernels_(kernels),
      pool_(pool),
      sounds_(sounds),
      groups_(groups),
      listeners_(listeners),
      timelines_(timelines),
      perception_(perception),
      swarms_(swarms),
      layers_(layers) {}

void OcclusionAnswers::start(Row row, float blocked) noexcept {
    pool_.occlusion.at(row) = {.snap_next = true};
    pool_.blocked.at(row) = pool_.blocked_target.at(row) = blocked;
    pool_.asked_ticket.at(row) = pool_.answered_ticket.at(row) = std::uint16_t(ticket_ - kLongAgo);
    pool_.note_change(row);
    in_use_ = in_use_ || blocked > 0;
}

void OcclusionAnswers::set_blocked(Row row, float blocked) noexcept {
    pool_.blocked_target.at(row) = blocked;
    // Before its first update, it is as if given to `play`.
    if (pool_.timeline[row].has_attack && timelines_.starts_next(row)) pool_.blocked.at(row) = blocked;
    pool_.occlusion.at(row).answered = false;
    pool_.note_change(row);
    in_use_ = true;
}

void OcclusionAnswers::set_path(Row row, const std::optional<SoundPath>& path) noexcept {
    pool_.occlusion.at(row).one_listener = false;
    pool_.path_length.at(row) = path ? path->length : 0;
    if (path) {
        const Position &to = path->apparent_position, from = pool_.position(row);
        pool_.apparent.at(row) = {float(to.x - from.x), float(to.y - from.y), float(to.z - from.z)};
    }
    pool_.set_flag(row, kOnPath, path.has_value());
    in_use_ = in_use_ || pool_.occluded(row);
}

void OcclusionAnswers::drop_answer(Row row) noexcept {
    if (!pool_.occlusion[row].answered) return;
    pool_.occlusion.at(row).answered = false;
    pool_.blocked_target.at(row) = 0;
    set_path(row, std::nullopt);
}

void OcclusionAnswers::begin_asking() noexcept {
    ++ticket_;
    asking_ = true;
}

void OcclusionAnswers::note_asked(Row row, bool newcomer) noexcept {
    pool_.asked_ticket.at(row) = std::uint16_t(ticket_);
    if (!newcomer) return;
    pool_.occlusion.at(row).asked = true;
    pool_.occlusion.at(row).snap_next = true;
}

/// Whether one listener's answer beats the one that the emitter has. Between two ways, the louder does.
bool OcclusionAnswers::clearer(Row row, float blocked, float length) const noexcept {
    const float had_blocked = pool_.blocked_target[row], had_length = pool_.path_length[row];
    if (length == had_length) return blocked < had_blocked;
    const float straight = perception_.straight_distance(row);
    const auto merit = [&](float way_blocked, float way_length) {
        const float distance = perception_.scaled(row, std::max(straight, way_length));
        float loudest = 0;
        groups_.for_each_part(row, [&](Row part) {
            if (pool_.has(part, kGroup)) return;
            const Falloff& falloff = sounds_.falloffs()[pool_.sound_of(part)];
            loudest = std::max(loudest, scalar::attenuation(falloff.rolloff, distance) *
                                            scalar::evaluate(falloff.occlusion_gain, way_blocked) *
                                            layers_.gain_at(part, distance));
        });
        return std::tuple{loudest, -way_blocked, -way_length};
    };
    return merit(blocked, length) > merit(had_blocked, had_length);
}

bool OcclusionAnswers::take(const OcclusionQuery& query, const OcclusionAnswer& answer) noexcept {
    const Row row = pool_.find(query.emitter);
    if (row == kNone || std::int32_t(query.ticket - stale_ticket_) <= 0) return false;
    OcclusionState& state = pool_.occlusion.at(row);
    const std::uint16_t last_age = age(pool_.answered_ticket[row]);
    if (state.answered && age(query.ticket) > last_age) return true;  // overtaken by a newer one
    const bool same_asking = state.answered && age(query.ticket) == last_age;

    OcclusionAnswer taken{std::clamp(answer.blocked, 0.0f, 1.0f), answer.path};
    const bool swarm = swarms_.find(row) != nullptr;
    if (swarm) {
        const bool afresh = !state.answered || (state.snap_next && last_age > kStaleUpdates);
        taken = swarms_.add_answer(row, query.source, taken, same_asking, afresh);
    }
    const float length = taken.path ? taken.path->length : 0;
    const bool several = listeners_.count() > 1 && !swarm;
    if (same_asking && several && !clearer(row, taken.blocked, length)) return true;

    const bool snap = state.snap_next || (same_asking && state.snapped);
    state.snapped = snap;
    state.snap_next = false;
    pool_.answered_ticket.at(row) = std::uint16_t(query.ticket);
    const bool jumps =
        asking_ && ((snap && (swarm || pool_.blocked[row] != taken.blocked)) || pool_.path_length[row] != length);
    groups_.for_each_part(row, [&](Row part) {
        pool_.blocked_target.at(part) = taken.blocked;
        if (snap) pool_.blocked.at(part) = taken.blocked;
        set_path(part, taken.path);
        OcclusionState& own = pool_.occlusion.at(part);
        own.answered = true;
        own.one_listener = several && taken.path;
        if (own.one_listener) own.listener = listeners_.nearest(query.listener).listener & 7;
        if (jumps) perception_.mark_stale(part);
    });
    if (swarm && snap) swarms_.seek_occlusion(row, 1);
    if (jumps) layers_.mark_stale(row);
    jumped_ = jumped_ || jumps;
    return true;
}

void OcclusionAnswers::borrow(Row row, Row donor, bool snap) noexcept {
    // A way round the walls is shared only with a neighbour that is nearer than the listener.
    const float straight = perception_.straight_distance(row);
    const float detour = pool_.path_length[donor] - perception_.straight_distance(donor);
    const Position at = pool_.position(row);
    const Position beside = pool_.position(donor);
    const bool near = std::hypot(at.x - beside.x, at.y - beside.y, at.z - beside.z) < straight;
    std::optional<SoundPath> path =
        near && detour > 0.01f * straight && swarms_.find(row) == nullptr ? pool_.path(donor) : std::nullopt;
    if (path) path->length = straight + detour;

    const float blocked = pool_.blocked_target[donor];
    const bool jumps = path || (snap && blocked > 0);
    groups_.for_each_part(row, [&](Row part) {
        pool_.blocked_target.at(part) = blocked;
        if (snap) pool_.blocked.at(part) = blocked;
        set_path(part, path);
        pool_.occlusion.at(part).answered = true;
        pool_.answered_ticket.at(part) = std::uint16_t(ticket_ - kLongAgo);
        if (jumps) perception_.mark_stale(part);
    });
    if (jumps) layers_.mark_stale(row);
    jumped_ = jumped_ || jumps;
}

bool OcclusionAnswers::measure_jumps() noexcept {
    if (!std::exchange(jumped_, false)) return false;
    layers_.drive_stale();
    perception_.measure_stale();
    return true;
}

void OcclusionAnswers::forget(bool everything) noexcept {
    stale_ticket_ = ticket_;
    pool_.for_each_row([&](Row row) {
        OcclusionState& state = pool_.occlusion.at(row);
        drop_answer(row);
        if (everything) {
            pool_.blocked.at(row) = pool_.blocked_target.at(row) = 0;
            set_path(row, std::nullopt);
            state.asked = false;
            state.snap_next = true;
        }
        pool_.mark_due(row);
    });
}

bool OcclusionAnswers::smooth(double dt) noexcept {
    if (!std::exchange(in_use_, false)) return false;
    const float step = dt < seek_seconds_ ? float(dt / seek_seconds_) : 1;
    bool moved = false;
    for (std::uint32_t page = 0; page < pool_.pages(); ++page) {
        if ((pool_.page_traits[page] & kPageOccluded) == 0) continue;
        in_use_ = true;
        const Row first = page * kLanes;
        float* const blocked = &pool_.blocked.at(first);
        if (!kernels_.seek(blocked, &pool_.blocked_target[first], step, kLanes)) continue;
        moved = true;
        perception_.measure(page, 1);
        // A review of the page drops its trait, and with it this work.
        if (std::all_of(blocked, blocked + kLanes, [](float value) { return value == 0; })) pool_.mark_due(first);
    }
    return moved;
}

void OcclusionAnswers::validate(Validation& check) const noexcept {
    check.expect(!jumped_, "every jump has been measured");
    pool_.for_each_row([&](Row row) {
        check.expect(in_use_ || !pool_.occluded(row), "an occluded emitter is being smoothed");
        check.expect(pool_.blocked[row] >= 0 && pool_.blocked[row] <= 1, "blocked is from 0 to 1");
        check.expect(pool_.has(row, kOnPath) || pool_.path_length[row] == 0, "only a path has a length");
    });
}

}  // namespace earful::detail
