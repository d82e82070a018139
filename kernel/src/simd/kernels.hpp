// The kernels, as a table of functions over borrowed columns. Each instruction set fills one table.
// Plain data only: an inline function here could be emitted with AVX and then linked into code that must run without.
#pragma once

#include <cstddef>
#include <cstdint>

#include "earful/isa.hpp"
#include "earful/limits.hpp"
#include "earful/rolloff.hpp"

namespace earful::detail {

/// Columns are aligned to, and padded to a multiple of, this many lanes. It is also the size of a page of emitters.
inline constexpr std::uint32_t kLanes = 16;
inline constexpr std::uint32_t kChannels = limits::kChannels;
/// The most rows that the mixer sums into at once. Unlike limits::kChannels it sizes no public struct, so it may grow.
inline constexpr std::uint32_t kMixWidth = 8;
static_assert(kMixWidth >= kChannels);

// ---- Across emitters

struct Segment {
    float x, y, slope;  // the slope to the next point; 0 at the last
};

struct CurveView {
    const Segment* segments = nullptr;
    std::uint32_t count = 0;
};

struct RolloffParams {
    Rolloff::Model model = Rolloff::Model::none;
    float min_distance = 1;
    float max_distance = 1;
    float factor = 1;
    float silent_at = 0;  // 0 is never
    CurveView curve;
};

/// What a sound's emitters share, so that it is broadcast once a page and never gathered.
struct Falloff {
    RolloffParams rolloff;
    bool has_cone = false;
    float cone_inner = 0;
    float cone_width = 1;  // radians from the axis; the width is above 0
    float cone_outer_gain = 1;
    CurveView occlusion_gain;
};

/// A listener, with unit axes that are square to each other.
struct ListenerPose {
    double position[3];
    float right[3], up[3], forward[3];
};

/// The bits of an emitter's flags that `measure` reads.
inline constexpr std::uint32_t kSilent = 1U << 0;      // paused or stopped
inline constexpr std::uint32_t kNoPosition = 1U << 1;  // no rolloff, cone or occlusion
inline constexpr std::uint32_t kSwarmVoice =
    1U << 2;  // no rolloff or cone: its gain already holds the sum over its points
inline constexpr std::uint32_t kRelative = 1U << 3;
inline constexpr std::uint32_t kDirected = 1U << 4;

/// What some lane of a page needs, so that a page without it reads none of those columns.
enum PageTrait : std::uint8_t {
    kPageSkipped = 1U << 0,     // empty, or not made of sounding emitters
    kPageFlagged = 1U << 1,     // one of those flags, or a fade
    kPageOccluded = 1U << 2,    // blocked, seeking or on a path
    kPageOverridden = 1U << 3,  // with a LevelOverride; such a page is flagged too
};

/// A direction is two 16-bit coordinates on an unfolded octahedron, with this many steps to the unit.
inline constexpr float kDirectionScale = 32760;

struct LevelOverride {
    float trim = 1;
    float distance_factor = 1;  // on the distance that the rolloff is given
};

struct MeasureArgs {
    const double *x, *y, *z;
    const float *gain, *fade_from, *blocked, *path_length;
    const std::uint32_t *flags, *direction;
    const std::uint16_t* page_sound;
    const std::uint8_t* page_traits;
    const Falloff* falloffs;  // by sound
    const ListenerPose* listeners;
    std::uint32_t listener_count;
    bool as_if_clear;
    const std::uint32_t* override_index = nullptr;  // by row, into the next; both are read only for kPageOverridden
    const LevelOverride* overrides = nullptr;
};

// ---- Across voices and points

/// The speakers that take part in panning: all but the LFE.
struct SpeakerRing {
    std::uint32_t count;  // 1 is mono and 2 is stereo; the angles matter from 4 up
    std::uint32_t channel[kChannels];
    float angle[kChannels];                     // radians clockwise from ahead
    float before[kChannels], after[kChannels];  // radians to the neighbours
};

/// One listener's part of the pan. Powers add up over the listeners, and the last turns them into gains.
struct PanArgs {
    const float *x, *y, *z;                    // source minus listener
    const float *min_distance, *focus, *gain;  // focus is 1 - spread
    const float* weight;                       // this listener's share; null for a lone listener
    float* gains[kChannels];                   // by speaker
    float* pan;
    const ListenerPose* listener;
    const SpeakerRing* ring;
    bool first, last;
};

struct SwarmArgs {
    const float *x, *y, *z, *weight;  // the padding has weight 0
    std::uint32_t count;
    const ListenerPose* listeners;  // with the same origin as the points
    std::uint32_t listener_count;
    const RolloffParams* rolloff;
    const SpeakerRing* ring;
    float focus;
    float pan_radius = 1;
};

/// Sums over the points, each weighted by its energy.
struct SwarmSums {
    double energy;
    double power[kChannels];  // by speaker
    double position[3];
    double direction[3];  // unit vectors: right, up and forward of the listeners
    float loudest_energy;
    std::uint32_t loudest;  // the first of the points that bring the most
};

// ---- Across time

inline constexpr std::uint32_t kLongestBlock = 512;
inline constexpr std::uint32_t kInt16PhaseBits = 6;

/// A polyphase filter, with rows for float samples or for 16-bit ones.
struct SincTable {
    /// Each phase holds its taps in fours, and after each four their differences to the next phase.
    const float* rows;
    std::uint32_t taps;  // a multiple of 4; 16 or 32 for 16-bit rows
    std::uint32_t phase_bits;
    /// Each phase holds the taps at its middle, then their rises from its start to its end. The taps' magnitudes sum to
    /// under 65536, so that no signal can wrap a 32-bit sum.
    const std::int16_t* int16_rows = nullptr;
    float int16_tap_value = 0;
};

/// How far the linear and cubic kernels read on either side of their span.
inline constexpr std::uint32_t kPolynomialReach = 8;

struct ResampleArgs {
    const float* source;  // the frame at the cursor's whole part
    const float* next;    // what the following call will read; only prefetched
    float* out;
    std::uint64_t step;  // 32.32
    std::uint32_t fraction;
    std::uint32_t frames;  // a multiple of 64, here and below
    const SincTable* sinc;
};

struct ResampleInt16Args {
    const std::int16_t* source;
    const void* next;
    float* out;
    std::uint64_t step;
    std::uint32_t fraction;
    std::uint32_t frames;
    const SincTable* sinc;
    float scale;  // of the samples
};

/// A gain of from + span x clamp(progress, 0, 1) + residue, where progress and residue move by their steps each frame.
struct RampArgs {
    float from, span, progress, progress_step, residue, residue_step;
    bool equal_power = false;  // the level is hypot(from cos, (from + span) sin) over a quarter turn, and not a line
};

/// A recursive filter cannot go wide in time, so it takes up to kLanes rows at once, in place. It may run on to the
/// next multiple of 8 rows.
struct alignas(64) FilterBatch {
    float band[kLanes], low[kLanes];  // the state
    float octave[kLanes];             // log2(cutoff / sample rate), below -1
    float rows[kLanes][512 + 16];     // the longest block, and a cache line that spreads the rows over the cache's sets
};

struct MixInput {
    const float* samples;
    std::uint32_t track;
    float level_before, level_after;
};

struct MixArgs {
    const float *before[kMixWidth], *after[kMixWidth];  // gains at the block's two ends, by track
    float* out[kMixWidth];
    std::uint32_t channels, frames;
};

struct BinauralArgs;
struct EffectKernels;

struct Kernels {
    Isa isa;

    void (*rolloff)(const RolloffParams& params, const float* distance, float* gain, std::size_t count) noexcept;
    /// Loudness at the loudest listener, without the sound's or its bus's gain. Writes kLanes values and their peak
    /// for each page, from the start of the two outputs.
    void (*measure)(const MeasureArgs& args, std::uint32_t first_page, std::uint32_t pages, float* loudness,
                    float* peaks) noexcept;
    /// Moves each value toward its target by at most `step`, and says whether any moved.
    bool (*seek)(float* value, const float* target, float step, std::size_t count) noexcept;
    void (*pan)(const PanArgs& args, std::size_t count) noexcept;
    void (*swarm)(const SwarmArgs& args, SwarmSums& sums) noexcept;
    /// Triples into columns, less the first triple. There is at least one.
    void (*split_points)(const float* xyz, std::size_t count, float* x, float* y, float* z) noexcept;
    /// Whether every magnitude is at most `bound`; false for NaN. Any count and alignment.
    bool (*floats_within)(const float* values, std::size_t count, float bound) noexcept;
    bool (*doubles_within)(const double* values, std::size_t count, float bound) noexcept;

    void (*linear)(const ResampleArgs& args) noexcept;
    void (*cubic)(const ResampleArgs& args) noexcept;
    void (*sinc)(const ResampleArgs& args) noexcept;
    void (*sinc_int16)(const ResampleInt16Args& args) noexcept;
    /// 16-bit samples times `scale`, as floats. Any count and alignment. As much of `next` is prefetched.
    void (*widen)(const std::int16_t* in, const void* next, float scale, float* out, std::size_t count) noexcept;
    /// One block's step of a straight line that reaches `target` after `blocks_left` blocks.
    void (*glide)(const float* before, const float* target, const float* blocks_left, float* after,
                  std::size_t count) noexcept;
    void (*ramp)(const RampArgs& args, const float* in, float* out, std::uint32_t frames) noexcept;
    /// A two-pole Butterworth low-pass, in the state-variable form, which stays calm while its cutoff moves.
    void (*filter)(FilterBatch& batch, std::uint32_t rows, std::uint32_t frames) noexcept;
    /// The same filter's high-pass output.
    void (*high_pass)(FilterBatch& batch, std::uint32_t rows, std::uint32_t frames) noexcept;
    /// Adds the inputs to the outputs, with gains that run straight across the block.
    void (*mix)(const MixArgs& args, const MixInput* inputs, std::uint32_t count) noexcept;
    /// Adds one input to both ears.
    void (*binaural)(const BinauralArgs& args) noexcept;
    /// Raises `peak` to the row's, and returns its sum of squares.
    float (*meter)(const float* row, std::uint32_t frames, float& peak) noexcept;

    const EffectKernels* effects;
};

extern const Kernels kScalarKernels, kSse2Kernels, kAvx2Kernels, kNeonKernels, kWasmKernels;

/// None is the fastest. Throws std::invalid_argument for one that this CPU or build lacks.
const Kernels& kernels_for(std::optional<Isa> isa);

}  // namespace earful::detail
