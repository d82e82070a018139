// What a Propagation has made of an emitter, and of a voice.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "earful/limits.hpp"
#include "earful/propagation.hpp"

namespace earful::detail {

struct PropagatedEmitter {
    float factor = 1;  // on the loudness that the measure kernel gives it
    float length = 0;
    float muffling = 0;
    std::uint32_t hint = 0;
};

struct PropagatedVoice {
    struct Bearing {
        float share = 1;  // of the power, among the listeners
        float bent = 0;   // how far `heading` has taken over from the straight line
        Vector heading{};
        float length = 0;

        /// Moves a voice's place to where this listener hears it from.
        void turn(std::array<double, 3>& at, const double* listener) const noexcept {
            if (bent == 0) return;
            const std::array<double, 3> offset{at[0] - listener[0], at[1] - listener[1], at[2] - listener[2]};
            const double straight = std::sqrt(offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]);
            const std::array<double, 3> way{heading.x, heading.y, heading.z};
            const double size = std::sqrt(way[0] * way[0] + way[1] * way[1] + way[2] * way[2]);
            const double scale = std::max<double>(straight, length) / std::max(size, 1e-9);
            for (std::size_t axis = 0; axis < 3; ++axis)
                at[axis] = listener[axis] + offset[axis] * (1 - bent) + way[axis] * scale * bent;
        }
    };

    std::array<Bearing, limits::kListeners> bearings{};
    std::uint32_t listeners = 0;  // that have bearings; 0 takes the next answers with no glide
    float focus = 1;              // times the sound's own
    float swarm_bent = 0;         // how much of a swarm comes from the heading, and not from its points
    float feed_factor = 1;        // from the voice's gain to its gain at one metre
    Position position{};          // for a swarm, of the point that is heard best
    std::array<Propagation::Feed, 3> feeds{};
    bool in_use = false;
};

/// How much of a swarm comes from where it is panned as a point, given what its occlusion asks for.
inline float bent_share(const PropagatedVoice* voice, float by_occlusion) noexcept {
    return voice != nullptr ? std::max(voice->swarm_bent, by_occlusion) : by_occlusion;
}

}  // namespace earful::detail
