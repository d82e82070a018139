#pragma once

#include <array>
#include <atomic>
#include <cmath>

#include "base/column.hpp"
#include "earful/mixer.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// Sums since the last reading, with nothing lost between readings and neither thread waiting. Two slots are enough:
/// the audio thread moves to the other one only when the reader has taken this one, and so has finished with the other.
class Metering {
public:
    Metering(const Kernels& kernels, std::uint32_t channels, std::uint32_t sample_rate) noexcept
        : kernels_(kernels), channels_(channels), sample_rate_(sample_rate) {}

    // The audio thread's.

    void add_block(const Columns<float>& block, std::uint32_t frames) noexcept {
        for (std::uint32_t c = 0; c < channels_; ++c)
            recent_.energy[c] += kernels_.meter(block[c], frames, recent_.peak[c]);
        recent_.frames += frames;
    }

    void end_render(double seconds) noexcept {
        recent_.seconds = recent_.longest = seconds;
        // Sums that were not taken come back with the exchange, and are added to the next ones.
        if (unsigned unread = shared_.exchange(kEmpty, std::memory_order_acq_rel); unread != kEmpty) {
            draft_ = unread;
            slots_[draft_].add(recent_);
        } else {
            draft_ = 1 - draft_;
            slots_[draft_] = recent_;
        }
        shared_.store(draft_, std::memory_order_release);
        recent_ = {};
    }

    // The reader's.

    Meters read() noexcept {
        const unsigned taken = shared_.exchange(kEmpty, std::memory_order_acq_rel);
        if (taken == kEmpty) return {};
        const Sums& sums = slots_[taken];
        Meters meters{.peak = sums.peak,
                      .frames = sums.frames,
                      .render_seconds = sums.seconds,
                      .longest_render_seconds = sums.longest};
        if (sums.frames == 0) return meters;
        for (std::uint32_t c = 0; c < channels_; ++c)
            meters.rms[c] = float(std::sqrt(sums.energy[c] / double(sums.frames)));
        meters.load = sums.seconds * sample_rate_ / double(sums.frames);
        return meters;
    }

private:
    struct Sums {
        std::array<float, kChannels> peak{};
        std::array<double, kChannels> energy{};
        std::uint64_t frames = 0;
        double seconds = 0, longest = 0;

        void add(const Sums& more) noexcept {
            for (std::uint32_t c = 0; c < kChannels; ++c) {
                peak[c] = std::max(peak[c], more.peak[c]);
                energy[c] += more.energy[c];
            }
            frames += more.frames;
            seconds += more.seconds;
            longest = std::max(longest, more.longest);
        }
    };

    static constexpr unsigned kEmpty = 2;

    const Kernels& kernels_;
    const std::uint32_t channels_, sample_rate_;
    Sums recent_;
    std::array<Sums, 2> slots_{};
    unsigned draft_ = 0;
    std::atomic<unsigned> shared_{kEmpty};
};

}  // namespace earful::detail
