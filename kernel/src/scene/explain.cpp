// The scene's answers to the game's questions.
#include <algorithm>
#include <tuple>

#include "scene/stages.hpp"

namespace earful {

using namespace detail;

namespace {

/// Without the sound's or the bus's gain, as the measure kernel has it.
float loudness(const SceneState& s, Row row, bool as_if_clear) {
    const MeasureArgs args = measure_args(s, as_if_clear);
    const scalar::Heard heard = perceive(s, args, row).loudest;
    return heard.distance_gain * heard.cone_gain * scalar::occlusion_gain(args, row) *
           std::max(s.pool.gain[row], s.pool.fade_from[row]);
}

Reason why_virtual(const SceneState& s, Row row, const EmitterInfo& info) {
    const Row owner = s.owner(row);
    const float mix_gain = s.mix_gain(s.pool.sound_of(row)), heard = loudness(s, row, false),
                clear = loudness(s, row, true);
    const float own = std::max(s.pool.gain[owner], s.pool.fade_from[owner]) / variation_of(s, owner).gain;
    const bool hushed = owner != row && s.group_of(row).hushed_by_path;
    if (hushed && own * mix_gain >= kAudible && heard * mix_gain < kAudible) return Reason::blocked;
    if (info.sound_gain * own * info.bus_gain < kAudible) return Reason::muted;
    if (clear * mix_gain < kAudible) return Reason::out_of_range;
    if (heard * mix_gain < kAudible) return Reason::blocked;
    if (s.pool.anchor[row] == s.next_adoption()) return Reason::none;
    if (clear > heard && would_be_voice(s, row, clear)) return Reason::blocked;
    return within_instance_limit(s, row, heard) ? Reason::outranked : Reason::instance_limit;
}

EmitterInfo explain(const SceneState& s, Row row) {
    const EmitterPool& pool = s.pool;
    const std::uint32_t sound = pool.sound_of(row);
    const MeasureArgs args = measure_args(s, false);
    const Perception perception = perceive(s, args, row);
    const Swarm::State* const swarm = swarm_of(s, row);
    const Group* const group = pool.has(row, kLayer) ? &s.group_of(row) : nullptr;
    const float variation = variation_of(s, s.owner(row)).gain;

    EmitterInfo info{.distance = perception.loudest.distance, .blocked = pool.blocked[row]};
    info.sound_gain =
        s.sounds.ranks[sound].gain * (group != nullptr ? group->gains[group->layer_of(pool.slot[row])] : variation);
    info.emitter_gain = level_now(s, row) / variation;
    info.bus_gain = s.buses.effects[s.sounds.ranks[sound].bus].gain;
    info.distance_gain =
        swarm != nullptr ? swarm->info.intensity * swarm->occlusion.gain : perception.loudest.distance_gain;
    info.cone_gain = perception.loudest.cone_gain;
    info.occlusion_gain = scalar::occlusion_gain(args, row);
    info.gain =
        info.sound_gain * info.emitter_gain * info.bus_gain * info.distance_gain * info.cone_gain * info.occlusion_gain;
    info.doppler = doppler_ratio(s, row, perception);
    info.cutoff_hz = cutoff_hz(s, closed_octaves(s, row, info.distance));
    info.cursor_frames = cursor_frames(s, row);

    if (pool.has(row, kPaused | kBusPaused)) {
        info.state = State::paused, info.reason = Reason::paused;
    } else if (s.scheduled(row)) {
        info.state = State::virtual_, info.reason = Reason::scheduled;
    } else if (pool.seat[row] != kNoSeat) {
        info.state = State::mixed;
    } else {
        info.state = State::virtual_, info.reason = why_virtual(s, row, info);
    }
    return info;
}

}  // namespace

EmitterInfo Scene::info(Emitter emitter) const noexcept {
    SceneState& s = state_;
    const Row row = s.pool.find(emitter);
    if (row == kNone) return {};
    poll_report(s);
    if (!s.pool.has(row, kGroup)) return explain(s, row);
    EmitterInfo best;
    const auto rank = [](const EmitterInfo& info) {
        return std::tuple{info.state != State::ended, info.state == State::mixed, info.gain, info.sound_gain};
    };
    s.for_each_layer(s.group_of(row), [&](Row part, std::uint32_t) {
        if (const EmitterInfo layer = explain(s, part); rank(layer) > rank(best)) best = layer;
    });
    return best;
}

std::optional<EmitterSettings> Scene::settings(Emitter emitter) const noexcept {
    const SceneState& s = state_;
    const EmitterPool& pool = s.pool;
    const Row row = pool.find(emitter);
    if (row == kNone) return std::nullopt;
    const Variation variation = variation_of(s, row);
    EmitterSettings settings{
        .sound = pool.has(row, kGroup) ? s.group_of(row).sound : s.sounds.handle(pool.sound_of(row)),
        .velocity = pool.velocity[row],
        .gain = pool.gain[row] / variation.gain,
        .pitch = pool.pitch[row] / variation.pitch,
        .blocked = pool.blocked_target[row],
        .relative = pool.has(row, kRelative)};
    if (!pool.has(row, kNoPosition)) settings.position = pool.position(row);
    if (pool.has(row, kDirected)) {
        const scalar::Triple axis = scalar::unpack_direction(pool.direction[row]);
        settings.direction = Vector{axis[0], axis[1], axis[2]};
    }
    settings.path = pool.path(row);
    return settings;
}

std::span<const Voice> Scene::voices() const noexcept {
    SceneState& s = state_;
    s.voices.clear();
    for (const Seat& seat : s.seats) {
        if (seat.row != kNone) s.voices.push(describe(s, seat));
    }
    return {s.voices.begin(), s.voices.size()};
}

std::uint64_t Scene::clock() const noexcept {
    poll_report(state_);
    return state_.now();
}

std::span<const Emitter> Scene::ended() const noexcept { return {state_.ended.begin(), state_.ended.size()}; }

std::span<const BackendFailure> Scene::backend_failures() const noexcept {
    if (!state_.backend) return {};
    return {state_.backend->failures.begin(), state_.backend->failures.size()};
}

Stats Scene::stats() const noexcept {
    const SceneState& s = state_;
    const std::uint32_t emitters = s.pool.live() - s.groups.layer_rows;
    const auto failed = std::uint32_t(backend_failures().size());
    const std::uint32_t voiced = s.voiced_emitters - std::min(s.voiced_emitters, failed);
    return {emitters, std::uint32_t(s.seats.size()) - failed, emitters - std::min(emitters, voiced), s.refused};
}

Refusal Scene::last_refusal() const noexcept { return state_.last_refusal; }

}  // namespace earful
