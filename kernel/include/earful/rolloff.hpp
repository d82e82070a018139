// How level falls with distance and with angle. The formulas are those of OpenAL 1.1's clamped models.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>

#include "earful/curve.hpp"
#include "earful/isa.hpp"

namespace earful {

inline constexpr float kInfinity = std::numeric_limits<float>::infinity();

struct RolloffDef {
    float min_distance = 1;          ///< Full level up to here; nearer sounds also move toward the centre. Above 0.
    float max_distance = kInfinity;  ///< The level holds from here on.
    float factor = 1;                ///< Steepness; 0 is flat.
    float silent_at = kInfinity;     ///< Exactly silent here, after a straight fade over the last tenth of the way.
};

struct LinearRolloffDef {
    float min_distance = 1;
    float max_distance = 40;  ///< Finite.
    float factor = 1;
};

/// With r = min_distance, M = max_distance, k = factor and x = clamp(distance, r, M).
/// The factories throw std::invalid_argument, naming the argument, unless 0 < r < M and k >= 0.
class Rolloff {
public:
    enum class Model : std::uint8_t { inverse, linear, exponential, custom, none };

    /// r / (r + k(x - r))
    static Rolloff inverse(const RolloffDef& def = {});
    /// (x / r)^-k
    static Rolloff exponential(const RolloffDef& def = {});
    /// max(0, 1 - k(x - r) / (M - r))
    static Rolloff linear(const LinearRolloffDef& def = {});
    /// Gain over distance. `min_distance` only sets where the pan starts to close toward the centre.
    static Rolloff custom(Curve curve, float min_distance = 1);
    /// Panned, but not attenuated.
    static Rolloff none(float min_distance = 1);

    [[nodiscard]] Model model() const noexcept { return model_; }
    [[nodiscard]] float min_distance() const noexcept { return def_.min_distance; }
    [[nodiscard]] float max_distance() const noexcept { return def_.max_distance; }
    [[nodiscard]] float factor() const noexcept { return def_.factor; }
    [[nodiscard]] float silent_at() const noexcept { return def_.silent_at; }
    [[nodiscard]] const std::optional<Curve>& curve() const noexcept { return curve_; }

    /// Through the kernel that the scene uses. Throws std::invalid_argument for a negative or non-finite distance.
    void gain(std::span<const float> distances, std::span<float> gains, std::optional<Isa> isa = {}) const;
    [[nodiscard]] float gain(float distance) const;

private:
    Rolloff(Model model, const RolloffDef& def, std::optional<Curve> curve = {});

    Model model_;
    RolloffDef def_;
    std::optional<Curve> curve_;
};

/// A directional source: 1 inside the inner angle, `outer_gain` outside the outer, and linear in angle between.
class Cone {
public:
    /// Full-width degrees with 0 <= inner <= outer <= 360, and a gain from 0 to 1. Throws std::invalid_argument.
    Cone(float inner_angle, float outer_angle, float outer_gain);

    [[nodiscard]] float inner_angle() const noexcept { return inner_angle_; }
    [[nodiscard]] float outer_angle() const noexcept { return outer_angle_; }
    [[nodiscard]] float outer_gain() const noexcept { return outer_gain_; }

private:
    float inner_angle_, outer_angle_, outer_gain_;
};

}  // namespace earful
