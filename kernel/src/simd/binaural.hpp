// The arguments of the binaural kernel. Plain data only, as in kernels.hpp.
#pragma once

#include <cstdint>

namespace earful::detail {

inline constexpr std::uint32_t kEarTapsAtATime = 32;
inline constexpr std::uint32_t kMostEarTaps = 128;  // at 192 kHz
/// A moving filter takes a step each time so many frames have gone out.
inline constexpr std::uint32_t kEarFilterSpan = 32;

/// A gliding delay takes a windowed sinc, and its derivative, for the delay at the middle of each span. The
/// spans straddle the ends of the block.
inline constexpr std::uint32_t kDelaySpan = 32;
inline constexpr std::uint32_t kDelayTaps = 6;
inline constexpr std::uint32_t kDelayLatency = 2;  // the tap that a delay of whole frames passes
inline constexpr std::uint32_t kDelayPhaseBits = 5;
inline constexpr std::uint32_t kDelayFractionBits = 24;

struct DelayPhase {
    float values[kDelayTaps], slopes[kDelayTaps];
};

/// A sum of three of a head's nodes, each the left ear's taps and then the right's, and of a plain gain.
struct HeadFilter {
    const float* corners[3];
    float weights[3];
    float direct;
};

struct EarPath {
    /// Where the block's first frame would arrive with no more delay. It rings on for kDelaySpan + `taps`.
    /// Null leaves the ear out.
    float* out;
    /// Whether there is more: `delay` + `delay_step` x frame, in fixed point, after kDelayLatency. It is from 0 to
    /// 9 frames within the block.
    bool interpolated;
    std::int32_t delay, delay_step;
    /// What the first and last spans take their sincs for. Two blocks cut the signal where they meet, and the cuts only
    /// cancel if both go through the same sinc.
    std::int32_t first_delay, last_delay;
};

/// Zeros lie before and after the block in each row, and the kernel leaves them so.
struct alignas(64) BinauralRows {
    static constexpr std::uint32_t kLead = kMostEarTaps + 16;
    static constexpr std::uint32_t kLength = kLead + 512 + kDelaySpan + kMostEarTaps;
    float input[kLength], delayed[kLength];
};

/// One block of one sound, as if silence lay on both sides of it. Blocks overlap and add, so a sound has no state.
struct BinauralArgs {
    const float* samples;
    float gain_before, gain_after;
    const HeadFilter *before, *after;
    EarPath ears[2];
    const DelayPhase* phases;
    BinauralRows* rows;
    std::uint32_t frames;
    std::uint32_t taps;  // a multiple of kEarTapsAtATime
};

}  // namespace earful::detail
