#include "dsp/true_peak.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "simd/effect_kernels.hpp"

namespace earful::detail {
namespace {

/// The magnitude at a point, or at the top of the parabola if that point is a crest.
float crest_near(float before, float at, float after) noexcept {
    const float rise = at - before;
    const float fall = at - after;
    if (!(rise * at > 0 && fall * at >= 0)) return std::abs(at);
    return std::abs(at + (rise - fall) / (8 * (rise + fall)) * (rise - fall));
}

}  // namespace

TruePeakDetector::TruePeakDetector(std::pmr::memory_resource* memory, const Kernels& kernels, std::uint32_t channels,
                                   std::uint32_t frames)
    : kernels_(kernels),
      frames_(frames),
      history_(memory, channels, kTaps + frames),
      between_(memory, kBetween, frames) {
    // A sinc under a Hann window, which is within 0.03 dB up to 0.44 of the rate.
    for (std::uint32_t phase = 0; phase < kBetween; ++phase) {
        float sum = 0;
        for (std::uint32_t tap = 0; tap < kTaps; ++tap) {
            const double angle = std::numbers::pi * (double(tap + 1) - kLatency - (phase + 1) / 4.0);
            taps_[phase][tap] = float(std::sin(angle) / angle * (0.5 + 0.5 * std::cos(angle / kLatency)));
            sum += std::abs(taps_[phase][tap]);
        }
        worst_gain_ = std::max(worst_gain_, 1.1f * sum);  // with room for the parabola
    }
}

void TruePeakDetector::raise(std::uint32_t channel, const float* samples, float floor, float* peaks) noexcept {
    float* const window = history_[channel];
    std::copy_n(samples, frames_, window + kTaps);
    float& last = last_between_[channel];
    if (kernels_.floats_within(window, kTaps + frames_, floor / worst_gain_)) {
        last = window[frames_ + kLatency - 1];
    } else {
        for (std::uint32_t phase = 0; phase < kBetween; ++phase) {
            std::array<WeighedRow, kTaps> rows;
            for (std::uint32_t tap = 0; tap < kTaps; ++tap) {
                rows[tap] = {window + tap + 1, {taps_[phase][tap], taps_[phase][tap]}};
            }
            kernels_.effects->weigh(rows.data(), kTaps, between_[phase], frames_);
        }
        for (std::uint32_t i = 0; i < frames_; ++i) {
            const std::array points{last,           window[i + kLatency], between_[0][i],
                                    between_[1][i], between_[2][i],       window[i + kLatency + 1]};
            last = points[4];
            const float highest = std::max(std::max(std::abs(points[1]), std::abs(points[2])),
                                           std::max(std::abs(points[3]), std::abs(points[4])));
            if (1.1f * highest < floor) continue;
            for (std::size_t k = 1; k <= 4; ++k) {
                peaks[i] = std::max(peaks[i], crest_near(points[k - 1], points[k], points[k + 1]));
            }
        }
    }
    std::copy_n(window + frames_, kTaps, window);
}

}  // namespace earful::detail
