#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

namespace earful::detail {

/// A two-pole filter in the trapezoidal state-variable form, which stays stable however fast it is retuned. It is in
/// doubles, so that 10 Hz is as exact at 192 kHz as at 8.
struct StateVariableTuning {
    double warp = 1;                       // tan(pi f / rate)
    double damping = std::numbers::sqrt2;  // 1 / Q
    double input = 1, band = 0, low = 0;   // what the output takes of each

    static double warp_at(double hz, std::uint32_t sample_rate) noexcept {
        return std::tan(std::numbers::pi * std::min(hz / sample_rate, 0.49));
    }

    friend bool operator==(const StateVariableTuning&, const StateVariableTuning&) = default;

    [[nodiscard]] StateVariableTuning toward(const StateVariableTuning& to, double share) const noexcept {
        // Nearly by equal ratios, and with no power to raise: a straight line would rush through the low octaves.
        const double middle = std::sqrt(warp * to.warp);
        return {middle * (warp + (middle - warp) * share) / (middle + (warp - middle) * share),
                damping + (to.damping - damping) * share, input + (to.input - input) * share,
                band + (to.band - band) * share, low + (to.low - low) * share};
    }
};

/// The same, multiplied out so that each state is two operations from the last.
struct StateVariableFactors {
    StateVariableFactors() = default;
    explicit StateVariableFactors(const StateVariableTuning& t) noexcept {
        const double own = 1 / (1 + t.warp * (t.warp + t.damping));
        keep = 2 * own - 1;
        cross = 2 * own * t.warp;
        feed = cross * t.warp;
        of_band = t.band * own + t.low * cross / 2;
        of_error = (t.band * cross + t.low * feed) / 2 + t.input;
        of_low = t.low + t.input;
    }

    double keep = 0, cross = 0, feed = 0, of_band = 0, of_error = 0, of_low = 0;
};

struct StateVariable {
    double band = 0, low = 0;

    double step(const StateVariableFactors& f, double x) noexcept {
        const double error = x - low;
        const double y = f.of_error * error + (f.of_band * band + f.of_low * low);
        low = f.feed * error + (low + f.cross * band);
        band = f.cross * error + f.keep * band;
        return y;
    }

    /// Call it after each block, so that it never decays into subnormals. Returns whether anything is left.
    bool settle() noexcept {
        constexpr double kNothing = 1e-10;
        if (std::abs(band) + std::abs(low) > kNothing) return true;
        band = low = 0;
        return false;
    }
};

/// Narrows a filter's output, with zero in place of what would be subnormal.
inline float narrow(double sample) noexcept {
    constexpr double kSink = 1e-9;
    return float((sample + kSink) - kSink);
}

}  // namespace earful::detail
