// Loudness by ITU-R BS.1770.
#pragma once

#include <array>
#include <cstdint>

#include "base/column.hpp"
#include "dsp/state_variable.hpp"
#include "earful/layout.hpp"
#include "earful/limits.hpp"

namespace earful::detail {

/// The standard's two filters and its weight for each speaker.
class KWeighting {
public:
    /// Channels are in WAV order, and 1, 2, 4, 6 or 8 of them are earful's layouts.
    KWeighting(std::uint32_t sample_rate, std::uint32_t channels) noexcept;

    /// The weighted sum of squares of a channel's next samples, which are `stride` apart.
    double add(std::uint32_t channel, const float* samples, std::size_t frames, std::size_t stride = 1) noexcept;
    void clear() noexcept { states_ = {}; }

    /// LUFS from a mean square. Silence is minus infinity.
    static double loudness(double power) noexcept;

private:
    StateVariableFactors shelf_, high_pass_;
    std::array<double, limits::kChannels> weights_{};
    std::array<std::array<StateVariable, 2>, limits::kChannels> states_{};
};

/// Momentary loudness: that of the last 400 ms. All calls are the audio thread's.
class LoudnessMeter {
public:
    LoudnessMeter(std::pmr::memory_resource* memory, std::uint32_t sample_rate, std::uint32_t channels,
                  std::uint32_t block_frames);

    /// A row for each channel, or null for silence.
    void add_block(const float* const* rows) noexcept;
    /// LUFS. Silence is minus infinity.
    [[nodiscard]] float momentary() const noexcept;
    /// The whole window is silent, so more silence need not be added.
    [[nodiscard]] bool idle() const noexcept { return silent_blocks_ >= blocks_; }

private:
    KWeighting weighting_;
    const std::uint32_t channels_, frames_;
    const double window_blocks_;  // the oldest block counts in part
    const std::uint32_t blocks_;
    Column<double> energies_;  // a ring, by block
    std::uint32_t oldest_ = 0, silent_blocks_;
};

}  // namespace earful::detail
