// The numbers of the reverb's network: where its taps are, and how much each pass absorbs.
#pragma once

#include <array>
#include <cstdint>

#include "earful/limits.hpp"
#include "simd/effect_kernels.hpp"

namespace earful::detail {

inline constexpr std::uint32_t kReflections = 6;     // for each speaker
inline constexpr std::uint32_t kReverbSpeakers = 7;  // all but the LFE

/// Delays in frames.
struct ReverbTaps {
    ReverbTaps() = default;
    ReverbTaps(std::uint32_t sample_rate, float room_size, float pre_delay_seconds) noexcept;

    float size = 0, pre_delay = 0;
    std::array<std::uint32_t, kReverbLines> lines{};
    std::array<std::array<std::uint32_t, kReflections>, kReverbSpeakers> reflections{};
    std::uint32_t tail = 0;           // from the input to the diffusers
    std::uint32_t longest_input = 0;  // of `reflections` and `tail`
    std::uint32_t longest_line = 0;
};

/// What depends on the sample rate alone.
struct ReverbTuning {
    explicit ReverbTuning(std::uint32_t rate) noexcept;

    std::uint32_t sample_rate;
    std::uint32_t longest_chunk;  // no line is shorter
    std::array<std::array<std::uint32_t, kDiffusers>, kReverbSides> diffusers{};
    double low_warp, high_warp;  // tan(pi f / rate) of the two crossovers
    ShelfPoles poles{};
};

/// Seconds to fall 60 dB.
struct DecayTimes {
    float low = 0, middle = 0, high = 0;
    friend bool operator==(const DecayTimes&, const DecayTimes&) = default;
};

/// Every delay loses in proportion to its length, so that the whole response has one envelope. The gains into the tail
/// and the reflections make its energy 1.
struct ReverbGains {
    ReverbGains() = default;
    ReverbGains(const ReverbTuning& tuning, const ReverbTaps& taps, const DecayTimes& decay) noexcept;

    ShelfZeros shelves{};
    std::array<std::array<float, kDiffusers>, kReverbSides> damping{};
    std::array<float, kReflections> reflections{};
    float tail = 0;
};

/// Part of the way from one set of gains to another.
ReverbGains between(const ReverbGains& from, const ReverbGains& to, float share) noexcept;

}  // namespace earful::detail
