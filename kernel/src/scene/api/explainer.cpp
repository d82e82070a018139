#include "scene/api/explainer.hpp"

#include <tuple>

namespace earful::detail {

float Explainer::loudness(Row row, bool as_if_clear) const noexcept {
    const MeasureArgs args = perception.measure_args(as_if_clear);
    const Perceived perceived = perception.perceive(args, row);
    const scalar::Heard& heard = perceived.loudest;
    return perceived.transmission * heard.distance_gain * heard.cone_gain * scalar::occlusion_gain(args, row) *
           pool.peak_gain(row) * overrides.of(row).trim;
}

Reason Explainer::why_virtual(Row row, const EmitterInfo& info) const noexcept {
    const Row owner = groups.owner(row);
    const float mix_gain = routing.gain(row), heard = loudness(row, false), clear = loudness(row, true);
    const float own = pool.peak_gain(owner) / variations.of(owner).gain * overrides.of(row).trim;
    if (layers.quieted_by_path(row) && own * mix_gain >= kAudible && heard * mix_gain < kAudible)
        return Reason::blocked;
    if (info.sound_gain * own * info.bus_gain < kAudible) return Reason::muted;
    if (clear * mix_gain < kAudible) return Reason::out_of_range;
    if (heard * mix_gain < kAudible) return Reason::blocked;
    if (timelines.starts_next(row)) return Reason::none;
    if (clear > heard && limiter.would_win(row, clear)) return Reason::blocked;
    return limiter.within_instance_limit(row, heard) ? Reason::outranked : Reason::instance_limit;
}

EmitterInfo Explainer::explain(Row row) const noexcept {
    const MeasureArgs args = perception.measure_args(false);
    const Perceived perceived = perception.perceive(args, row);
    const SwarmState* const swarm = swarms.find(row);

    EmitterInfo info{.distance = perceived.loudest.distance, .blocked = pool.blocked[row]};
    info.sound_gain = sounds.ranks()[pool.sound_of(row)].gain * layers.gain(row);
    info.emitter_gain = timelines.level_now(row) / variations.of(groups.owner(row)).gain * overrides.of(row).trim;
    info.bus_gain = routing.bus(row).gain;
    info.distance_gain = swarm != nullptr ? swarm->gain() : perceived.loudest.distance_gain;
    info.cone_gain = perceived.loudest.cone_gain;
    info.occlusion_gain = scalar::occlusion_gain(args, row) * perceived.transmission;
    info.gain =
        info.sound_gain * info.emitter_gain * info.bus_gain * info.distance_gain * info.cone_gain * info.occlusion_gain;
    info.doppler = perception.doppler_ratio(row, perceived);
    info.cutoff_hz = filtering.cutoff_hz(std::max(filtering.muffling(row, info.distance), perceived.muffling));
    info.cursor_frames = streams.cursor_frames(row);
    info.clip_index = pool.clip_index[row];

    info.state = State::virtual_;
    if (timelines.pause_wanted(row)) {
        info.state = State::paused;
        info.reason = Reason::paused;
    } else if (timelines.scheduled(row)) {
        info.reason = Reason::scheduled;
    } else if (pool.has_voice(row)) {
        info.state = State::mixed;
    } else {
        info.reason = why_virtual(row, info);
    }
    return info;
}

EmitterInfo Explainer::info(Row row) const noexcept {
    const auto rank = [](const EmitterInfo& part) {
        return std::tuple{part.state != State::ended, part.state == State::mixed, part.gain, part.sound_gain};
    };
    EmitterInfo best;
    bool best_played_out = false;
    groups.for_each_part(row, [&](Row part) {
        if (pool.has(part, kGroup) || (timelines.played_out(part) && best.state != State::ended)) return;
        const EmitterInfo explained = explain(part);
        if (best_played_out || rank(explained) > rank(best)) {
            best = explained;
            best_played_out = timelines.played_out(part);
        }
    });
    return best;
}

EmitterSettings Explainer::settings(Row row) const noexcept {
    const Variation variation = variations.of(row);
    const EmitterOverrides& own = overrides.of(row);
    EmitterSettings set{.sound = sounds.handle(groups.played_sound(row)),
                        .velocity = pool.velocity[row],
                        .gain = pool.gain[row] / variation.gain,
                        .pitch = pool.pitch[row] / variation.pitch,
                        .blocked = pool.blocked_target[row],
                        .path = pool.path(row),
                        .relative = pool.has(row, kRelative),
                        .user_data = pool.user_data(row),
                        .bus = own.bus != kNone ? buses.handle(own.bus) : Bus{},
                        .pan = own.pan,
                        .spread = own.spread,
                        .distance_scale = own.distance_scale,
                        .cutoff_hz = own.cutoff_hz,
                        .high_pass_hz = own.high_pass_hz,
                        .trim = own.trim};
    if (!pool.has(row, kNoPosition)) set.position = pool.position(row);
    if (pool.has(row, kDirected)) {
        const scalar::Triple axis = scalar::unpack_direction(pool.direction[row]);
        set.direction = Vector{axis[0], axis[1], axis[2]};
    }
    return set;
}

}  // namespace earful::detail
