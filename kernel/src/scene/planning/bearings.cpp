// Where the panner's voices lie from the listeners. With one listener, nothing is worked out until it is asked for.
#include <cmath>

#include "scene/planning/panner.hpp"

namespace earful::detail {

Vector Panner::bearing_from(std::uint32_t track) const noexcept {
    const scalar::Triple offset{columns_[kX][track], columns_[kY][track], columns_[kZ][track]};
    const float distance = std::sqrt(scalar::dot(offset.data(), offset.data()));
    const float scale = 1 / std::max({distance, columns_[kMinDistance][track], 1e-15f});
    return {scale * scalar::dot(offset.data(), last_listener_.right),
            scale * scalar::dot(offset.data(), last_listener_.up),
            -scale * scalar::dot(offset.data(), last_listener_.forward)};
}

void Panner::add_bearings(std::uint32_t listener) noexcept {
    for (const AssignedVoice& voice : voices_) {
        const std::uint32_t track = voice.first_track;
        const Vector own = bearing_from(track);
        const std::array parts{own.x, own.y, own.z};
        for (std::size_t axis = 0; axis < parts.size(); ++axis) {
            float& sum = columns_[kBearing + axis][track];
            sum = (listener == 0 ? 0 : sum) + columns_[kShares + listener][track] * parts[axis];
        }
    }
}

Vector Panner::bearing(const AssignedVoice& voice) const noexcept {
    const std::uint32_t track = voice.first_track;
    if (!several_listeners_) return bearing_from(track);
    return {columns_[kBearing][track], columns_[kBearing + 1][track], columns_[kBearing + 2][track]};
}

Vector Panner::direction(const AssignedVoice& voice) const noexcept {
    if (pool_.has(voice.row, kNoPosition)) return {};
    if (!sounds_[voice.sound].pan) return {0, 0, -1};
    Vector v = bearing(voice);
    if (const SwarmState* const swarm = swarms_.find(voice.row)) {
        const float bent = bent_share(voice.propagated, swarm->occlusion.bent());
        const Vector& mean = swarm->direction;
        v = {std::lerp(mean.x, v.x, bent), std::lerp(mean.y, v.y, bent), std::lerp(mean.z, v.z, bent)};
    }
    const float length = scalar::length({v.x, v.y, v.z});
    return length > 1e-6f ? Vector{v.x / length, v.y / length, v.z / length} : Vector{};
}

}  // namespace earful::detail
