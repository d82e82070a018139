// What a way costs. Each term changes smoothly with the places of its two ends, so the loudest of any set of ways does.
#pragma once

#include <numbers>

#include "geometry.hpp"

namespace earful::rooms::detail {

/// A bend costs by the detour that it makes, as a barrier's does in Maekawa's chart, and not by its angle, which swings
/// through a right angle in one step past a jamb. A detour of this many metres costs 3 dB.
inline constexpr double kHalvingDetour = 2;

/// Beyond a door that can be walked through, the level falls this fast, distance included, until the door's whole loss
/// is taken. With the steepest that a bend adds, that is 1.42 dB in 10 cm.
inline constexpr double kDoorwayDbPerMetre = 12;

/// Ways whose lengths differ by less than this share the direction, so that it glides from one door to another.
inline constexpr double kBlendMetres = 2;

/// Doors change a way's level faster than distance does, so where there are any, ways further apart than that share it
/// too: by the two ways' losses, up to 6 dB. These are ratios of powers.
inline constexpr double kMostBlendMargin = 4;
inline double blend_margin(double attenuations) noexcept { return std::min(attenuations, kMostBlendMargin); }

inline double power_ratio(double db) noexcept { return db == 0 ? 1 : std::exp(db * (std::numbers::ln10 / 10)); }

/// By what factor the power falls on a way, but for its doors and walls, under the default rolloff.
inline double spreading(double length, double straight) noexcept {
    return square(std::max(length, 1.0)) * (1 + std::max(length - straight, 0.0) / kHalvingDetour);
}

/// The most that `extra` metres can add to that, however a way that has come so far goes on.
inline double most_spreading(double length, double straight, double extra) noexcept {
    const double detour = std::max(length - straight, 0.0);
    return square(1 + extra / std::max(length, 1.0)) * (1 + extra / (kHalvingDetour + detour));
}

/// Below the open filter. A loss closes it by 6 dB an octave, as the mass law does, and a detour of 1.5 m by one.
inline double muffling_octaves(double detour, double through) noexcept {
    constexpr double kMost = 6;  // 312 Hz
    return std::min(std::log2(detour / 1.5 + 1 / through), kMost);
}

}  // namespace earful::rooms::detail
