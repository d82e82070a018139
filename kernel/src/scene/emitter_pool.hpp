// Emitters as columns, in pages of kLanes rows. A page holds emitters of one sound, so the kernels broadcast that
// sound's settings and branch once a page. A sound's rows are kept dense: all its pages but the last are full.
#pragma once

#include <cstdint>

#include "base/column.hpp"
#include "earful/handles.hpp"
#include "earful/occlusion.hpp"
#include "handover/time.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

using Row = std::uint32_t;  // below 2^24; it changes when another emitter of the sound is removed
inline constexpr std::uint32_t kNone = 0xffffffff;
inline constexpr std::uint16_t kNoSeat = 0xffff;

/// The rest of an emitter's flags, after those in kernels.hpp. The top 8 bits hold which of its sound's clips the
/// emitter plays.
inline constexpr std::uint32_t kStopped = 1U << 5;  // the next update ends it
inline constexpr std::uint32_t kPaused = 1U << 6;   // by the game
inline constexpr std::uint32_t kBusPaused = 1U << 7;
inline constexpr std::uint32_t kHalted = 1U << 8;   // an update has acted on a pause, so its cursor stands still
inline constexpr std::uint32_t kWaiting = 1U << 9;  // scheduled so far ahead that it may take only a spare voice
inline constexpr std::uint32_t kLooping = 1U << 10;
inline constexpr std::uint32_t kFresh = 1U << 11;   // its cursor has not moved since `play`
inline constexpr std::uint32_t kMoving = 1U << 12;  // it has a velocity
inline constexpr std::uint32_t kOnPath = 1U << 13;
inline constexpr std::uint32_t kGroup = 1U << 14;     // a blend or a swarm, as the game knows it; it has no timeline
inline constexpr std::uint32_t kLayer = 1U << 15;     // what sounds for a group
inline constexpr std::uint32_t kAsked = 1U << 16;     // the provider was asked about it since it last won a voice
inline constexpr std::uint32_t kAnswered = 1U << 17;  // its occlusion comes from the provider
inline constexpr std::uint32_t kSnap = 1U << 18;      // its next answer is taken with no seek
inline constexpr std::uint32_t kSnapped = 1U << 19;   // its last one was
inline constexpr std::uint32_t kOneEar = 1U << 20;    // its path leads to one of several listeners
inline constexpr std::uint32_t kEarShift = 21;        // which, in 3 bits
inline constexpr std::uint32_t kVariantShift = 24;
inline constexpr std::uint32_t kMeasuredFlags = kSilent | kNoPosition | kSwarmVoice | kRelative | kDirected;

/// Orders a sound's instances by their starts. Those that start together take the following numbers.
constexpr std::uint64_t birth_of(std::uint64_t frame) noexcept { return frame >> 4; }

class EmitterPool {
public:
    /// A handle's low half names a slot, which stays put while the emitter's row moves.
    struct Slot {
        std::uint32_t generation = 1;
        std::uint32_t row = kHidden;  // with the two bits below; for a free slot, the next free one
    };
    static constexpr std::uint32_t kHidden = 1U << 31;    // free, stopped or a layer: the game's handles miss it
    static constexpr std::uint32_t kSlowMove = 1U << 30;  // moving it takes more than writing its position
    static constexpr std::uint32_t kRowMask = (1U << 24) - 1;

    EmitterPool(std::pmr::memory_resource* memory, std::uint32_t max_emitters);

    /// Set-up. Each sound may leave a page part empty, so more sounds need more pages.
    void reserve_sounds(std::uint32_t sounds);

    [[nodiscard]] std::uint32_t room() const noexcept { return capacity_ - live_; }
    [[nodiscard]] std::uint32_t live() const noexcept { return live_; }
    [[nodiscard]] std::uint32_t capacity() const noexcept { return capacity_; }
    /// Pages in use are all below this.
    [[nodiscard]] std::uint32_t pages() const noexcept { return pages_; }
    [[nodiscard]] std::uint32_t count(std::uint32_t sound) const noexcept { return members_[sound].count; }

    /// Needs room. The caller fills in every column but `slot`.
    Row add(std::uint32_t sound) noexcept;
    /// Says whether the sound's last emitter was moved into the row.
    bool remove(Row row) noexcept;

    /// kNone for a stale handle.
    [[nodiscard]] Row find(Emitter emitter) const noexcept {
        const auto index = std::uint32_t(emitter.id);
        const bool alive =
            index < capacity_ && slots[index].generation == emitter.id >> 32 && slots[index].row < kHidden;
        return alive ? row_of(index) : kNone;
    }
    [[nodiscard]] Row row_of(std::uint32_t index) const noexcept { return slots[index].row & kRowMask; }
    [[nodiscard]] Emitter handle(Row row) const noexcept {
        return {std::uint64_t{slots[slot[row]].generation} << 32 | slot[row]};
    }
    [[nodiscard]] std::uint32_t sound_of(Row row) const noexcept { return page_sound[row / kLanes]; }
    [[nodiscard]] bool has(Row row, std::uint32_t any_of) const noexcept { return (flags[row] & any_of) != 0; }
    [[nodiscard]] Position position(Row row) const noexcept { return {x[row], y[row], z[row]}; }
    [[nodiscard]] std::optional<SoundPath> path(Row row) const noexcept {
        if (!has(row, kOnPath)) return std::nullopt;
        const Vector& shift = apparent[row];
        return SoundPath{{x[row] + shift.x, y[row] + shift.y, z[row] + shift.z}, path_length[row]};
    }
    [[nodiscard]] bool occluded(Row row) const noexcept {
        return blocked[row] > 0 || blocked_target[row] > 0 || path_length[row] > 0;
    }
    [[nodiscard]] Fade level(Row row) const noexcept {
        return fade_length[row] == 0 ? Fade{0, 0, gain[row], gain[row]}
                                     : Fade{fade_start[row], fade_length[row], fade_from[row], gain[row]};
    }
    [[nodiscard]] Fade stop(Row row) const noexcept { return {stop_start[row], stop_length[row], 1, 0}; }

    void set_flag(Row row, std::uint32_t flag, bool on) noexcept {
        flags[row] = on ? flags[row] | flag : flags[row] & ~flag;
    }
    [[nodiscard]] std::uint8_t traits(Row row) const noexcept {
        return (has(row, kMeasuredFlags) || fade_from[row] > 0 ? kPageFlagged : 0) |
               (occluded(row) ? kPageOccluded : 0);
    }
    /// After a change to anything that `traits` or a move depends on.
    void note_change(Row row) noexcept;
    /// Has the next update look at the row's timeline.
    void wake(Row row) noexcept { page_due[row / kLanes] = 0; }

    template <class Visit>
    void for_each_page(std::uint32_t sound, Visit visit) const {
        for (std::uint32_t page = members_[sound].last_page; page != kNone; page = page_previous_[page]) visit(page);
    }
    template <class Visit>
    void for_each_in_page(std::uint32_t page, Visit visit) const {
        for (Row row = page * kLanes, end = row + page_count[page]; row < end; ++row) visit(row);
    }
    template <class Visit>
    void for_each_row(std::uint32_t sound, Visit visit) const {
        for_each_page(sound, [&](std::uint32_t page) { for_each_in_page(page, visit); });
    }

    Column<Slot> slots;

    // By row. An unused row has a gain, flags and occlusion of 0, so kernels need no mask.
    Column<double> x, y, z;
    Column<float> gain, pitch;  // with the playback's variation
    Column<float> loudness;     // as last measured
    Column<float> blocked, blocked_target, path_length;
    Column<Vector> apparent;  // from the position
    Column<Vector> velocity;
    Column<std::uint32_t> direction, flags, slot;
    Column<std::uint32_t> birth;  // see birth_of
    Column<Cursor> cursor;        // at `anchor`; for a stream, the frame of its last seek
    Column<Moment> anchor, fade_start, stop_start;
    Column<float> fade_from;  // 0 with no fade
    Column<std::uint32_t> fade_length, stop_length;
    Column<std::uint16_t> seat;
    Column<std::uint16_t> tag;  // which group it is or belongs to; in none, the draw that picks its variation
    Column<std::uint16_t> asked, answered;  // the low bits of occlusion tickets

    // By page.
    Column<std::uint16_t> page_sound;
    Column<std::uint8_t> page_count, page_traits;
    Column<float> page_peak;
    Column<std::uint64_t> page_due;  // no timeline in it needs a look before this frame

private:
    struct Members {
        std::uint32_t last_page = kNone, count = 0;
    };

    template <class Visit>
    void for_each_column(Visit visit);
    std::uint32_t take_page() noexcept;
    void free_page(std::uint32_t page) noexcept;

    const std::uint32_t capacity_;
    std::uint32_t live_ = 0, free_slot_ = 0, pages_ = 0, reserved_sounds_ = 0;
    Column<Members> members_;
    Column<std::uint32_t> page_previous_;
    List<std::uint32_t> free_pages_;  // a heap, lowest first, so that the pool shrinks back after a crowd
};

}  // namespace earful::detail
