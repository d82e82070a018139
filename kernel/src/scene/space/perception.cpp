#include "scene/space/perception.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace earful::detail {
namespace {

float doppler_shift(const scalar::Triple& offset, const Vector& source, const Vector& listener, float factor,
                    float speed_of_sound) {
    const float distance = scalar::length(offset);
    if (distance < 1e-12f) return 1;
    // Speeds count along the way from the source to the listener, which is against the offset.
    const auto relative_speed = [&](const Vector& v) {
        const float slowest = 3e-6f * speed_of_sound;  // at the speed of sound and past it
        const float away = (v.x * offset[0] + v.y * offset[1] + v.z * offset[2]) / distance;
        return std::max(speed_of_sound + factor * away, slowest);
    };
    return std::clamp(relative_speed(listener) / relative_speed(source), 0.25f, 4.0f);
}

}  // namespace

MeasureArgs Perception::measure_args(bool as_if_clear) const noexcept {
    return {.x = pool_.x.data(),
            .y = pool_.y.data(),
            .z = pool_.z.data(),
            .gain = pool_.gain.data(),
            .fade_from = pool_.fade_from.data(),
            .blocked = pool_.blocked.data(),
            .path_length = pool_.path_length.data(),
            .flags = pool_.flags.data(),
            .direction = pool_.direction.data(),
            .page_sound = pool_.page_sound.data(),
            .page_traits = pool_.page_traits.data(),
            .falloffs = sounds_.falloffs(),
            .listeners = listeners_.poses().data(),
            .listener_count = listeners_.count(),
            .as_if_clear = as_if_clear,
            .override_index = pool_.override_index.data(),
            .overrides = overrides_.levels()};
}

void Perception::measure(std::uint32_t first_page, std::uint32_t pages) noexcept {
    kernels_.measure(measure_args(false), first_page, pages, &pool_.loudness.at(std::size_t{first_page} * kLanes),
                     &pool_.page_peak.at(first_page));
    for (std::uint32_t page = first_page; propagating_ && page < first_page + pages; ++page) {
        if (pool_.page_peak[page] > 0)
            pool_.page_peak.at(page) = apply_propagation(page, &pool_.loudness.at(std::size_t{page} * kLanes));
    }
}

float Perception::apply_propagation(std::uint32_t page, float* loudness) const noexcept {
    float peak = 0;
    pool_.for_each_in_page(page, [&](Row row) {
        float& own = loudness[row % kLanes];
        if (pool_.has(row, kPropagated)) own *= propagated_[pool_.slot[row]].factor;
        peak = std::max(peak, own);
    });
    return peak;
}

PropagatedEmitter& Perception::propagated(Row row) noexcept {
    PropagatedEmitter& record = propagated_[pool_.slot[row]];
    if (!pool_.has(row, kPropagated)) {
        record = {};
        pool_.set_flag(row, kPropagated, true);
    }
    return record;
}

/// Splits its factor into what the longer way does, and the rest.
void Perception::add_propagation(Row row, Perceived& perceived) const noexcept {
    const PropagatedEmitter& record = propagated_[pool_.slot[row]];
    scalar::Heard& heard = perceived.loudest;
    perceived.transmission = record.factor;
    perceived.muffling = record.muffling;
    if (record.length <= heard.distance) return;
    heard.distance = record.length;
    if (pool_.has(row, kSwarmVoice)) return;
    const float kept = heard.distance_gain * record.factor;
    heard.distance_gain = std::max(distance_gain(row, record.length), kept);
    if (heard.distance_gain > 0) perceived.transmission = kept / heard.distance_gain;
}

void Perception::measure_stale() noexcept {
    for (std::uint32_t page = 0, pages = pool_.pages(); page < pages; ++page) {
        if (!pool_.page_stale[page]) continue;
        pool_.page_stale.at(page) = false;
        measure(page, 1);
    }
}

std::array<float, kLanes> Perception::clear_loudness(std::uint32_t page) const noexcept {
    std::array<float, kLanes> clear{};
    float peak = 0;
    kernels_.measure(measure_args(true), page, 1, clear.data(), &peak);
    if (propagating_) apply_propagation(page, clear.data());
    return clear;
}

Perceived Perception::perceive(const MeasureArgs& args, Row row) const noexcept {
    const std::uint32_t count = listeners_.count();
    Perceived perceived;
    float loudest = -1, sum = 0;
    for (std::uint32_t listener = 0; listener < count; ++listener) {
        const scalar::Heard heard = scalar::hear(args, row, args.listeners[listener]);
        const float gain = heard.distance_gain * heard.cone_gain;
        if (gain > loudest || (gain == loudest && heard.distance < perceived.loudest.distance)) {
            loudest = gain;
            perceived.loudest = heard;
        }
        perceived.shares[listener] = gain * gain;
        sum += gain * gain;
    }
    if (const OcclusionState way = pool_.occlusion[row]; way.one_listener && way.listener < count) {
        perceived.shares = {};
        perceived.shares[way.listener] = sum = 1;
    }
    for (std::uint32_t listener = 0; listener < count; ++listener)
        perceived.shares[listener] = sum > 0 ? perceived.shares[listener] / sum : 1 / float(count);
    if (pool_.has(row, kPropagated) && !args.as_if_clear) add_propagation(row, perceived);
    return perceived;
}

float Perception::straight_distance(Row row) const noexcept {
    if (pool_.has(row, kNoPosition)) return 0;
    if (!pool_.has(row, kRelative)) return listeners_.nearest(pool_.position(row)).distance;
    return scalar::length({float(pool_.x[row]), float(pool_.y[row]), float(pool_.z[row])});
}

float Perception::doppler_ratio(Row row, const Perceived& perceived) const noexcept {
    if (pool_.has(row, kNoPosition | kSwarmVoice)) return 1;
    const float factor = sounds_[pool_.sound_of(row)].doppler;
    const Vector& velocity = pool_.velocity[row];
    if (pool_.has(row, kRelative))
        return doppler_shift(perceived.loudest.offset, velocity, {}, factor, speed_of_sound_);
    float change = 0;  // summed as changes, so that no motion gives exactly 1
    for (std::uint32_t listener = 0; listener < listeners_.count(); ++listener) {
        const Position at = listeners_.position(listener);
        const scalar::Triple offset{float(pool_.x[row] - at.x), float(pool_.y[row] - at.y), float(pool_.z[row] - at.z)};
        const float shift = doppler_shift(offset, velocity, listeners_.velocity(listener), factor, speed_of_sound_);
        change += perceived.shares[listener] * (shift - 1);
    }
    return 1 + change;
}

}  // namespace earful::detail
