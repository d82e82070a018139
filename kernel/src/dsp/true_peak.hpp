#pragma once

#include <array>
#include <cstdint>

#include "base/column.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// Finds the peaks between samples: four times oversampled, as in ITU-R BS.1770, and then by a parabola through each
/// crest, without which a tone at a third of the rate would read up to 0.3 dB low.
class TruePeakDetector {
public:
    static constexpr std::uint32_t kTaps = 48;
    /// Frames from a sample to the peak that is given for it.
    static constexpr std::uint32_t kLatency = kTaps / 2;

    /// `frames` is a multiple of 8.
    TruePeakDetector(std::pmr::memory_resource* memory, const Kernels& kernels, std::uint32_t channels,
                     std::uint32_t frames);

    /// Takes a channel's next block, and raises each frame's peak. Peaks below `floor` may be left out.
    void raise(std::uint32_t channel, const float* samples, float floor, float* peaks) noexcept;

private:
    static constexpr std::uint32_t kBetween = 3;  // points from one sample to the next

    const Kernels& kernels_;
    const std::uint32_t frames_;
    std::array<std::array<float, kTaps>, kBetween> taps_{};
    float worst_gain_ = 0;    // no peak is further than this above the samples round it
    Columns<float> history_;  // by channel: kTaps old frames, then the block
    Columns<float> between_;
    std::array<float, kChannels> last_between_{};
};

}  // namespace earful::detail
