// What an Hrtf holds, and the geometry that all of a head's code shares.
#pragma once

#include <cmath>
#include <cstddef>
#include <memory_resource>
#include <numbers>
#include <span>

#include "earful/hrtf.hpp"

namespace earful::detail {

/// What each ear has of a sound in the middle of the head: the pan law's gain at the centre.
inline constexpr float kCentreGain = std::numbers::sqrt2_v<float> / 2;

/// Levelled responses, by direction and then by ear.
struct Measurements {
    std::uint32_t sample_rate = 0;
    std::size_t frames = 0;
    std::span<const Vector> directions;
    std::span<const float> responses;
    std::span<const float> delays;  // in frames

    [[nodiscard]] static const Measurements& of(const Hrtf& hrtf) noexcept { return *hrtf.measurements_; }

    [[nodiscard]] std::span<const float> response(std::size_t direction, std::size_t ear) const noexcept {
        return responses.subspan((2 * direction + ear) * frames, frames);
    }
};

inline float squared_chord(const Vector& a, const Vector& b) noexcept {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

/// For a vector that is not zero.
inline Vector unit_vector(double x, double y, double z) noexcept {
    const double length = std::sqrt(x * x + y * y + z * z);
    return {float(x / length), float(y / length), float(z / length)};
}

/// Degrees clockwise from ahead, and degrees up.
inline Vector direction_at(double azimuth, double elevation) noexcept {
    const double turn = std::fmod(azimuth, 360) * std::numbers::pi / 180;
    const double rise = elevation * std::numbers::pi / 180;
    return unit_vector(std::sin(turn) * std::cos(rise), std::sin(rise), -std::cos(turn) * std::cos(rise));
}

[[nodiscard]] std::size_t nearest_direction(std::span<const Vector> directions, const Vector& wanted) noexcept;

/// The built-in head.
[[nodiscard]] const Measurements& kemar() noexcept;

/// Divides raw responses, two for each direction, by their diffuse-field response. `levelled` may be the longer.
void level_responses(std::span<const Vector> directions, std::span<const float> raw, std::uint32_t sample_rate,
                     std::span<float> levelled, std::pmr::memory_resource* memory);

}  // namespace earful::detail
