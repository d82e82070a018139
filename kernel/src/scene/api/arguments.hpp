// The ranges of the per-frame calls' arguments, and what a refusal says of each.
#pragma once

#include <span>

#include "base/checks.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

inline constexpr const char* kBadGain = "gain must be from 0 to 10000";
inline constexpr const char* kBadPitch = "pitch must be from 1/16 to 16";
inline constexpr const char* kBadFrame = "at_frame must be below 2^62";
inline constexpr const char* kBadPosition = "position must be finite, and within 1e15";
inline constexpr const char* kBadPositions = "positions and origin must be finite, and within 1e15";
inline constexpr const char* kBadVelocity = "velocity must be finite, and within 1e15";
inline constexpr const char* kBadDirection = "direction must be finite, and within 1e15";
inline constexpr const char* kBadBlocked = "blocked must be from 0 to 1";
inline constexpr const char* kBadFade = "fade must be from 0 to 3600 seconds";
inline constexpr const char* kBadSeconds = "seconds must be from 0 to 3600";
inline constexpr const char* kBadShape = "shape must be linear or equal_power";
inline constexpr const char* kBadPan = "pan must be from -1 to 1";
inline constexpr const char* kPanWithPosition = "pan is only for an emitter with no position";
inline constexpr const char* kBadSpread = "spread must be from 0 to 1";
inline constexpr const char* kBadDistanceScale = "distance_scale must be from 0.001 to 1000";
inline constexpr const char* kBadCutoff = "cutoff_hz must be 10 or more";
inline constexpr const char* kBadHighPass = "high_pass_hz must be 0, or from 10 to 20000";
inline constexpr const char* kRemovedBus = "bus: it has been removed, or is not of this scene";

inline bool valid_gain(float gain) noexcept { return within(gain, 0, limits::kGain); }
inline bool valid_pitch(float pitch) noexcept { return within(pitch, limits::kMinPitch, limits::kMaxPitch); }
inline bool valid_cutoff(float hz) noexcept { return hz >= limits::kMinCutoffHz; }
inline bool valid_distance_scale(float scale) noexcept {
    return within(scale, limits::kMinDistanceScale, limits::kMaxDistanceScale);
}
inline bool valid_fade(double seconds) noexcept { return within(seconds, 0, limits::kFadeSeconds); }

inline bool valid(const Kernels& kernels, std::span<const Position> points) noexcept {
    return kernels.doubles_within(reinterpret_cast<const double*>(points.data()), 3 * points.size(),
                                  float(limits::kCoordinate));
}

inline bool valid(const Kernels& kernels, std::span<const Vector> points) noexcept {
    return kernels.floats_within(reinterpret_cast<const float*>(points.data()), 3 * points.size(),
                                 float(limits::kCoordinate));
}

}  // namespace earful::detail
