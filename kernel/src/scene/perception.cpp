// What is worked out only for voices, and for an emitter that the game asks about.
#include <algorithm>
#include <cmath>

#include "scene/stages.hpp"

namespace earful::detail {
namespace {

constexpr float kSpeedOfSound = 343.3f;

float shift(const scalar::Triple& offset, const Vector& source, const Vector& listener, float factor) {
    const float distance = scalar::length(offset);
    if (distance < 1e-12f) return 1;
    // Speeds count along the way from the source to the listener, which is against the offset.
    const auto relative_speed = [&](const Vector& v) {
        return kSpeedOfSound + factor * ((v.x * offset[0] + v.y * offset[1] + v.z * offset[2]) / distance);
    };
    constexpr float kSlowest = 1e-3f;  // at the speed of sound and past it
    return std::clamp(std::max(relative_speed(listener), kSlowest) / std::max(relative_speed(source), kSlowest), 0.25f,
                      4.0f);
}

}  // namespace

Perception perceive(const SceneState& s, const MeasureArgs& args, Row row) noexcept {
    Perception perception;
    float loudest = -1, sum = 0;
    for (std::uint32_t ear = 0; ear < s.listeners.count; ++ear) {
        const scalar::Heard heard = scalar::hear(args, row, args.listeners[ear]);
        const float gain = heard.distance_gain * heard.cone_gain;
        if (gain > loudest || (gain == loudest && heard.distance < perception.loudest.distance))
            loudest = gain, perception.loudest = heard;
        sum += perception.shares[ear] = gain * gain;
    }
    if (const std::uint32_t ear = s.pool.flags[row] >> kEarShift & 7;
        s.pool.has(row, kOneEar) && ear < s.listeners.count)
        perception.shares = {}, sum = perception.shares[ear] = 1;
    for (std::uint32_t ear = 0; ear < s.listeners.count; ++ear) {
        perception.shares[ear] = sum > 0 ? perception.shares[ear] / sum : 1 / float(s.listeners.count);
    }
    return perception;
}

float straight_distance(const SceneState& s, Row row) noexcept {
    if (s.pool.has(row, kNoPosition)) return 0;
    if (!s.pool.has(row, kRelative)) return nearest_ear(s, s.pool.position(row)).distance;
    return scalar::length({float(s.pool.x[row]), float(s.pool.y[row]), float(s.pool.z[row])});
}

NearestEar nearest_ear(const SceneState& s, const Position& position) noexcept {
    NearestEar nearest;
    for (std::uint32_t ear = 0; ear < s.listeners.count; ++ear) {
        const double* const at = s.listeners.ears[ear].position;
        const float distance =
            scalar::length({float(position.x - at[0]), float(position.y - at[1]), float(position.z - at[2])});
        if (distance < nearest.distance) nearest = {ear, distance};
    }
    return nearest;
}

float doppler_ratio(const SceneState& s, Row row, const Perception& perception) noexcept {
    const float factor = s.sounds.records[s.pool.sound_of(row)].doppler;
    if (s.pool.has(row, kNoPosition | kSwarmVoice)) return 1;
    if (s.pool.has(row, kRelative)) return shift(perception.loudest.offset, s.pool.velocity[row], {}, factor);
    float change = 0;  // summed as changes, so that no motion gives exactly 1
    for (std::uint32_t ear = 0; ear < s.listeners.count; ++ear) {
        const double* const at = s.listeners.ears[ear].position;
        const scalar::Triple offset{float(s.pool.x[row] - at[0]), float(s.pool.y[row] - at[1]),
                                    float(s.pool.z[row] - at[2])};
        change +=
            perception.shares[ear] * (shift(offset, s.pool.velocity[row], s.listeners.velocities[ear], factor) - 1);
    }
    return 1 + change;
}

float closed_octaves(const SceneState& s, Row row, float distance) noexcept {
    const std::uint32_t index = s.pool.sound_of(row);
    const SoundRecord& sound = s.sounds.records[index];
    float closed = s.buses.effects[s.sounds.ranks[index].bus].closed;
    if (!s.pool.has(row, kNoPosition)) {
        closed = std::max(
            {closed, sound.occlusion_cutoff.at(s.pool.blocked[row], 0), sound.distance_cutoff.at(distance, 0)});
    }
    if (s.pool.has(row, kLayer)) {
        const Group& group = s.group_of(row);
        closed = std::max(closed, group.closed[group.layer_of(s.pool.slot[row])]);
    }
    return closed;
}

float cutoff_hz(const SceneState& s, float closed) noexcept {
    const float cutoff = limits::kOpenCutoffHz * std::exp2(-closed);
    return closed > 0 && cutoff < s.format.open_cutoff_hz() ? cutoff : kInfinity;
}

}  // namespace earful::detail
