// What the mixer remembers of each track, and how it takes on a new plan.
#pragma once

#include "base/column.hpp"
#include "handover/plan.hpp"
#include "mixer/track_routes.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

struct HighPassState {
    float target_octave = 0;  // log2 of hertz
    float octave = 0;
    float band = 0;
    float low = 0;
    std::uint16_t wet_blocks = 0;  // how far it has crossfaded in, up to Pace::fade_blocks
    bool wanted = false;
    bool running = false;  // `octave`, `band` and `low` have been set

    [[nodiscard]] bool in_path() const noexcept { return wanted || wet_blocks > 0; }
};

/// The part of a track that is walked one at a time. What glides is in the pool's columns. A steady track's
/// block, and its report, touch only its first cache line.
struct alignas(64) Track {
    /// A loop's cursor wraps only kMaxReach past the loop's end, so that the frames behind it are always those that
    /// were really played: the intro on the first pass, and the loop's end after that.
    Cursor cursor = 0;
    Cursor step = 0;
    /// While nothing about it changes but its gains and cutoff, the frame up to which it may be read straight from its
    /// clip; otherwise 0.
    std::uint32_t steady_until = 0;
    float steady_level = 0;
    const void* samples = nullptr;
    const SincTable* table = nullptr;  // the filter of its last block, if it had one
    float scale = 1;
    bool int16 = false;
    bool filtering = false;
    std::uint64_t serial = 0;

    std::uint64_t start = 0;  // the frame on which it first sounds
    /// How far the two levels are from the planned ones, after a plan changed them. These glide to 0.
    float level_residue = 0, stop_residue = 0;
    bool leaving_loop = false;
    bool entering = false;    // it fades in from `start`, to the sample
    float band = 0, low = 0;  // the filter's state
    PlannedTrack planned;
    HighPassState high_pass{};
};

/// Live tracks are at [0, live) in the plan's order, so a plan's columns are theirs. Dropped ones fade out at
/// [first_fading, first_fading + fading).
class TrackPool {
public:
    TrackPool(std::pmr::memory_resource* memory, const Format& format);

    /// A merge by serial: continue, fade out or start. No track may still be fading.
    void adopt(const Plan& plan, const Adoptions& adoptions, std::uint64_t now) noexcept;
    void write_cursors(List<TrackCursor>& cursors) const noexcept;

    /// Gliding values by track, at the start and the end of the block: a gain for each speaker, then the cutoff.
    float* before(std::uint32_t column) noexcept { return values_[side_ * columns + column]; }
    float* after(std::uint32_t column) noexcept { return values_[(1 - side_) * columns + column]; }
    float* target(std::uint32_t column) noexcept { return values_[2 * columns + column]; }
    float* blocks_left() noexcept { return values_[std::size_t{3} * columns]; }
    /// The block's end becomes the next one's start.
    void end_block() noexcept;

    const std::uint32_t columns, cutoff_column, first_fading;
    std::uint32_t live = 0, fading = 0;
    bool feeds_lfe = false;
    Column<Track> tracks;
    TrackRoutes routes;

private:
    void move(std::uint32_t from, std::uint32_t to) noexcept;
    void drop(std::uint32_t index, std::uint64_t now) noexcept;
    void begin(std::uint32_t index, const Plan& plan, const Adoptions& adoptions, std::uint64_t now) noexcept;
    void reroute(std::uint32_t index) noexcept;
    void follow(std::uint32_t index, const Follower& follower, std::uint64_t now) noexcept;
    void adopt_high_passes(const Plan& plan, std::uint64_t now) noexcept;

    Columns<float> values_;
    const std::uint32_t fade_blocks_;
    const std::uint32_t block_frames_;
    std::uint32_t side_ = 0, fading_blocks_left_ = 0;
    bool plan_feeds_lfe_ = false;
    bool any_high_pass_ = false;
};

}  // namespace earful::detail
