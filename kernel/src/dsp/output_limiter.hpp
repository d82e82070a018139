#pragma once

#include <cstdint>
#include <optional>

#include "base/column.hpp"
#include "dsp/true_peak.hpp"
#include "handover/time.hpp"

namespace earful::detail {

/// A look-ahead peak limiter with one gain for all channels, so that the image holds still. The lowest gain needed in
/// the window is held and then averaged over the same window, which reaches it smoothly and exactly in time.
class OutputLimiter {
public:
    /// With `true_peak` it also holds the peaks between samples.
    OutputLimiter(std::pmr::memory_resource* memory, const Kernels& kernels, const Pace& pace, std::uint32_t channels,
                  float ceiling, bool true_peak);

    [[nodiscard]] std::uint32_t latency() const noexcept { return delay_; }
    void process(Columns<float>& block) noexcept;

private:
    struct Need {
        std::uint64_t frame;
        double gain;
    };

    static constexpr std::size_t kRing = 512;  // more than the longest window
    static constexpr double kUnit = 0x1p48;    // gains are summed as integers, so that the running sum cannot drift

    float next_gain(float peak) noexcept;

    const std::uint32_t frames_, channels_;
    const std::uint32_t window_;  // 2 ms: long enough that the gain's fall makes no click
    const std::uint32_t margin_;  // on each side of a true peak, in which the gain is level: those samples make it too
    const std::uint32_t delay_, hold_;
    const float ceiling_;
    const double release_;
    Columns<float> delayed_;  // `delay_` old frames, then the block
    std::optional<TruePeakDetector> detector_;
    Column<float> gains_;
    Column<Need> needs_;          // rising gains, oldest first
    Column<std::uint64_t> cuts_;  // 1 - the held gain, by frame
    std::uint64_t frame_ = 0, release_frame_ = 0, first_need_ = 0, end_need_ = 0, cut_sum_ = 0;
    double held_ = 1;
};

}  // namespace earful::detail
