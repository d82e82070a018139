#pragma once

#include <atomic>
#include <limits>

#include "dsp/loudness_meter.hpp"
#include "dsp/metering.hpp"
#include "earful/bus.hpp"
#include "earful/effect.hpp"

namespace earful::detail {

/// Peak, RMS and momentary loudness, written by the audio thread and read by the game's.
class BusMeter {
public:
    explicit BusMeter(const EffectFormat& format)
        : channels_(format.channels()),
          frames_(format.block_frames),
          levels_(kernels_for(format.isa), channels_, format.sample_rate),
          loudness_(format.memory, format.sample_rate, channels_, frames_) {}

    void add_block(const Columns<float>& block, bool sounding) noexcept {
        levels_.add_block(block, frames_);
        levels_.end_render(0);
        if (!sounding && loudness_.idle()) return;
        std::array<const float*, kMixWidth> rows{};
        for (std::uint32_t channel = 0; channel < channels_; ++channel) rows[channel] = block[channel];
        loudness_.add_block(sounding ? rows.data() : nullptr);
        momentary_.store(loudness_.momentary(), std::memory_order_relaxed);
    }

    BusMeters read() noexcept {
        const Meters levels = levels_.read();
        return {levels.peak, levels.rms, levels.frames, momentary_.load(std::memory_order_relaxed)};
    }

private:
    const std::uint32_t channels_, frames_;
    Metering levels_;
    LoudnessMeter loudness_;
    std::atomic<float> momentary_{-std::numeric_limits<float>::infinity()};
};

}  // namespace earful::detail
