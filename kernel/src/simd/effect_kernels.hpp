// The kernels of the built-in effects. Plain data only, as in kernels.hpp.
#pragma once

#include <cstdint>

namespace earful::detail {

/// Added to a sample and taken away again, it leaves zero in place of anything that could decay into a subnormal, and
/// changes nothing above -200 dB.
inline constexpr float kSubnormalSink = 1e-18f;

/// A factor that runs straight from `before` on a call's first frame to `after` on the frame past its last.
struct Ramp {
    float before, after;
};

struct WeighedRow {
    const float* samples;
    Ramp gain;
};

// ---- The reverb

inline constexpr std::uint32_t kReverbLines = 16;
inline constexpr std::uint32_t kReverbHalf = kReverbLines / 2;
inline constexpr std::uint32_t kReverbSides = 2;  // left and right are diffused apart, so that they cannot cancel
inline constexpr std::uint32_t kDiffusers = 5;    // in series, on each side
inline constexpr std::uint32_t kReverbChunk = 128;
inline constexpr float kDiffusion = 0.62f;
/// An offset that keeps all the diffusers above the subnormals, and a sink that takes it off their output again.
inline constexpr float kDiffuserBias = 1e-22f;
inline constexpr float kBiasSink = 1e-13f;
/// Which lines take their side's input upside down. No row of the matrix resembles it.
inline constexpr std::uint32_t kInvertedLines = 0x7888;

struct Diffuser {
    const float* delayed;  // at least eight frames behind
    float *head, *mirror;  // both are written
    Ramp damping;
};

struct DiffuseArgs {
    const float* in[kReverbSides];
    float* out[kReverbSides];
    Diffuser stages[kReverbSides][kDiffusers];
    Ramp gain;
    bool moving;  // if not, every ramp is level
};

/// Each line's two shelves. All lines share their poles, which never move, so these may ramp freely.
struct ShelfZeros {
    enum : std::uint8_t { kLowBand, kLowLevel, kHighNow, kHighNear, kHighFar, kCount };
    alignas(64) float factors[kCount][kReverbLines];
};

struct ShelfPoles {
    float low_keep, low_push;   // in delta form, whose DC gain is exact in float at any sample rate
    float high_near, high_far;  // -a1 and -a2
};

struct ShelfStates {
    alignas(64) float band[kReverbLines], low[kReverbLines], near[kReverbLines], far[kReverbLines];
};

using ReverbFrames = float[kReverbChunk][kReverbLines];
using ReverbRows = float[kReverbHalf][kReverbChunk];

struct AbsorbArgs {
    const float* lines[kReverbLines];
    const ShelfZeros *before, *after;  // the same while nothing moves
    ShelfPoles poles;
    ShelfStates* states;
    bool low_shelf;  // false only while nothing moves and it is flat: then it is left out
};

struct ScatterArgs {
    const float* in[kReverbSides];  // for the even lines and for the odd ones
    float* heads[kReverbLines];
    Ramp cosine[kReverbLines / 2], sine[kReverbLines / 2];
    std::uint32_t heard;  // a bit for each of `rows` that is wanted
};

// ---- The compressor

/// Levels are base-2 logarithms of amplitude.
struct KneeArgs {
    const float* const* rows;
    std::uint32_t channels;
    Ramp threshold, width, slope;  // the slope is 1 - 1 / ratio
};

/// Frames are a multiple of 8, and of 32 for the reverb's.
struct EffectKernels {
    /// `out` may be one of the rows.
    void (*weigh)(const WeighedRow* rows, std::uint32_t count, float* out, std::uint32_t frames) noexcept;
    /// Schroeder all-passes, whose delays are damped so that they ring no longer than the room.
    void (*diffuse)(const DiffuseArgs& args, std::uint32_t frames) noexcept;
    /// Filters each line, and takes the matrix's first step: the halves' sums, then their differences.
    void (*absorb)(const AbsorbArgs& args, ReverbFrames& out, std::uint32_t frames) noexcept;
    /// Finishes the Hadamard matrix, turns each pair of the results into each other, adds the input and writes the
    /// lines. The matrix's upper half also goes to `rows`.
    void (*scatter)(const ScatterArgs& args, const ReverbFrames& absorbed, ReverbRows& rows,
                    std::uint32_t frames) noexcept;
    /// By how much a compressor's static curve turns down each frame's loudest channel.
    void (*knee)(const KneeArgs& args, float* reduction, std::uint32_t frames) noexcept;
    /// Multiplies each row by 2 to the power of the frame's level.
    void (*amplify)(const float* levels, float* const* rows, std::uint32_t channels, std::uint32_t frames) noexcept;
};

extern const EffectKernels kScalarEffectKernels;

}  // namespace earful::detail
