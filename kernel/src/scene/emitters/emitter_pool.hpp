// Emitters as columns, in pages of kLanes rows. A page holds emitters of one sound, so the kernels broadcast that
// sound's settings and branch once a page. A sound's rows are kept dense: all its pages but the last are full.
#pragma once

#include <bit>
#include <cassert>
#include <span>

#include "scene/context.hpp"
#include "scene/emitters/life.hpp"
#include "scene/emitters/owned_column.hpp"

namespace earful::detail {

class OcclusionAnswers;
class Overrides;
class Perception;
class Timelines;
class VoiceTable;

/// What kind of row it is and how it is placed: the rest of the flags, after those in kernels.hpp.
inline constexpr std::uint32_t kMoving = 1U << 5;  // it has a velocity
inline constexpr std::uint32_t kOnPath = 1U << 6;
inline constexpr std::uint32_t kGroup = 1U << 7;  // a blend or a swarm, as the game knows it; it has no cursor
inline constexpr std::uint32_t kLayer = 1U << 8;  // what sounds for a group
inline constexpr std::uint32_t kOverridden = 1U << 9;
inline constexpr std::uint32_t kPropagated = 1U << 15;  // it has a PropagatedEmitter
inline constexpr std::uint32_t kMeasuredFlags =
    kSilent | kNoPosition | kSwarmVoice | kRelative | kDirected | kOverridden;

inline constexpr std::uint16_t kNoVoice = 0xffff;

/// From 0 to 1, as the top half of a float, rounded up.
struct ShortLevel {
    std::uint16_t bits = 0x3f80;  // 1

    static ShortLevel of(float level) noexcept {
        return {std::uint16_t((std::bit_cast<std::uint32_t>(level) + 0xffff) >> 16)};
    }
    [[nodiscard]] float level() const noexcept { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

struct OcclusionState {
    bool asked : 1 = false;         // since it last won a voice
    bool answered : 1 = false;      // its occlusion comes from the provider
    bool snap_next : 1 = false;     // its next answer is taken with no seek
    bool snapped : 1 = false;       // its last one was
    bool one_listener : 1 = false;  // its path leads to one of several listeners
    std::uint8_t listener : 3 = 0;  // which
};

class EmitterPool {
    std::pmr::memory_resource* const memory_;
    template <class T, class Owner = EmitterPool>
    using Owned = OwnedColumn<T, Owner>;

public:
    EmitterPool(std::pmr::memory_resource* memory, std::uint32_t max_emitters);

    /// Set-up. Each sound may leave a page part empty, so more sounds need more pages.
    /// `never_playing` is how many of them cannot have an emitter while the rest all do, and so need no page.
    void reserve_sounds(std::uint32_t sounds, std::uint32_t never_playing = 0);

    /// Needs room. The row is at the origin with no position, and each owner of columns must then start its own.
    Row add(std::uint32_t sound, std::uint32_t kind, std::uint16_t draw_or_group, std::uint8_t clip) noexcept;
    /// Needs room. A copy of another row, with no voice, as an emitter of this sound.
    Row add_like(Row model, std::uint32_t sound) noexcept;
    /// Says whether the sound's last emitter was moved into the row.
    bool remove(Row row) noexcept;

    // ---- Placement

    /// A path's apparent position stays where it is.
    void set_position(Row row, const Position& position) noexcept;
    /// Moves emitters from `next` on, until one is stale or needs more than its position written, and returns that
    /// one's index. For Position and Vector.
    template <class Point>
    std::size_t set_plain_positions(std::span<const Emitter> emitters, const Point* points, Position origin,
                                    std::size_t next) noexcept;
    void set_velocity(Row row, const Vector& new_velocity) noexcept;
    void set_direction(Row row, const std::optional<Vector>& new_direction) noexcept;

    void set_user_data(Row row, std::uint64_t value) noexcept { user_data_[slot[row]] = value; }

    // ---- For the owners of columns

    void set_flag(Row row, std::uint32_t flag, bool on) noexcept {
        flags.at(row) = on ? flags[row] | flag : flags[row] & ~flag;
        note_change(row);
    }
    /// After a change to anything that `traits` or a handle depends on.
    void note_change(Row row) noexcept;
    /// Has the next update review the row's page, which also drops the traits that the page no longer needs.
    void mark_due(Row row) noexcept { page_due.at(row / kLanes) = 0; }
    /// Ends such a review.
    void set_reviewed(std::uint32_t page, std::uint64_t next_due, std::uint8_t needed_traits) noexcept {
        page_due.at(page) = next_due;
        page_traits.at(page) = needed_traits;
    }

    // ---- Questions

    [[nodiscard]] std::uint32_t room() const noexcept { return capacity_ - live_; }
    [[nodiscard]] std::uint32_t live() const noexcept { return live_; }
    /// Pages in use are all below this.
    [[nodiscard]] std::uint32_t pages() const noexcept { return pages_; }
    [[nodiscard]] std::uint32_t count(std::uint32_t sound) const noexcept { return members_[sound].count; }

    /// kNone for a stale handle.
    [[nodiscard]] Row find(Emitter emitter) const noexcept {
        const auto index = std::uint32_t(emitter.id);
        const bool alive =
            index < capacity_ && slots_[index].generation == emitter.id >> 32 && slots_[index].row < kHidden;
        return alive ? row_of(index) : kNone;
    }
    [[nodiscard]] Row row_of(std::uint32_t slot_index) const noexcept { return slots_[slot_index].row & kRowMask; }
    [[nodiscard]] Emitter handle(Row row) const noexcept {
        return {std::uint64_t{slots_[slot[row]].generation} << 32 | slot[row]};
    }
    [[nodiscard]] bool holds(Row row) const noexcept {
        return row / kLanes < pages_ && row % kLanes < page_count[row / kLanes];
    }
    [[nodiscard]] std::uint32_t sound_of(Row row) const noexcept {
        assert(holds(row));
        return page_sound[row / kLanes];
    }
    [[nodiscard]] bool has(Row row, std::uint32_t any_of) const noexcept { return (flags[row] & any_of) != 0; }
    [[nodiscard]] std::uint64_t user_data(Row row) const noexcept { return user_data_[slot[row]]; }
    [[nodiscard]] bool has_voice(Row row) const noexcept { return voice[row] != kNoVoice; }
    [[nodiscard]] Position position(Row row) const noexcept { return {x[row], y[row], z[row]}; }
    [[nodiscard]] std::optional<SoundPath> path(Row row) const noexcept {
        if (!has(row, kOnPath)) return std::nullopt;
        const Vector& shift = apparent[row];
        return SoundPath{{x[row] + shift.x, y[row] + shift.y, z[row] + shift.z}, path_length[row]};
    }
    [[nodiscard]] bool occluded(Row row) const noexcept {
        return blocked[row] > 0 || blocked_target[row] > 0 || path_length[row] > 0;
    }
    /// The louder end of its fade, by which it is ranked.
    [[nodiscard]] float peak_gain(Row row) const noexcept { return std::max(gain[row], fade_from[row]); }
    /// Those that its page needs for its sake.
    [[nodiscard]] std::uint8_t traits(Row row) const noexcept {
        return (has(row, kMeasuredFlags) || fade_from[row] > 0 ? kPageFlagged : 0) |
               (occluded(row) ? kPageOccluded : 0) | (has(row, kOverridden) ? kPageOverridden : 0);
    }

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
    template <class Visit>
    void for_each_row(Visit visit) const {
        for (std::uint32_t page = 0; page < pages_; ++page) for_each_in_page(page, visit);
    }

    void validate(Validation& check) const noexcept;

    static constexpr std::uint32_t kRowMask = (1U << 24) - 1;

    // By row. An unused row has a gain, flags and occlusion of 0, so kernels need no mask.
    Owned<double> x{memory_}, y{memory_}, z{memory_};
    Owned<Vector> velocity{memory_};
    Owned<std::uint32_t> direction{memory_}, flags{memory_}, slot{memory_};
    Owned<std::uint16_t> tag{memory_};  // which group it is or belongs to; in none, the draw that picks its variation
    Owned<std::uint8_t, Timelines> clip_index{memory_};

    Owned<TimelineState, Timelines> timeline{memory_};
    Owned<float, Timelines> gain{memory_}, pitch{memory_};  // with the playback's variation
    Owned<float, Timelines> fade_from{memory_};             // 0 with no fade
    Owned<Cursor, Timelines> cursor{memory_};               // at `anchor`; for a stream, the frame of its last seek
    Owned<Moment, Timelines> anchor{memory_}, fade_start{memory_}, stop_start{memory_};
    Owned<std::uint32_t, Timelines> fade_length{memory_}, stop_length{memory_};
    Owned<std::uint32_t, Timelines> birth{memory_};      // see birth_of
    Owned<std::uint16_t, Timelines> stop_from{memory_};  // the level at which its stop's fade begins, out of 65535
    Owned<ShortLevel, Timelines> envelope{memory_};      // at least the loudest that its clip has still to come

    Owned<OcclusionState, OcclusionAnswers> occlusion{memory_};
    Owned<float, OcclusionAnswers> blocked{memory_}, blocked_target{memory_}, path_length{memory_};
    Owned<Vector, OcclusionAnswers> apparent{memory_};                                       // from the position
    Owned<std::uint16_t, OcclusionAnswers> asked_ticket{memory_}, answered_ticket{memory_};  // their low bits

    Owned<float, Perception> loudness{memory_};  // as last measured, without the sound's or the bus's gain
    Owned<std::uint16_t, VoiceTable> voice{memory_};
    Owned<std::uint32_t, Overrides> override_index{memory_};

    // By page.
    Owned<std::uint16_t> page_sound{memory_};
    Owned<std::uint8_t> page_count{memory_}, page_traits{memory_};
    Owned<std::uint64_t> page_due{memory_};  // no timeline in it needs a review before this frame
    Owned<float, Perception> page_peak{memory_};
    Owned<bool, Perception> page_stale{memory_};  // it must be measured again within this update

private:
    /// A handle's low half names a slot, which stays put while the emitter's row moves.
    struct Slot {
        std::uint32_t row = kHidden;   // with the two bits below; for a free slot, the next free one
        std::uint32_t generation = 1;  // where a handle has it
    };
    static constexpr std::uint32_t kHidden = 1U << 31;    // free, stopped or a layer: the game's handles miss it
    static constexpr std::uint32_t kSlowMove = 1U << 30;  // moving it takes more than writing its position

    struct Members {
        std::uint32_t last_page = kNone, count = 0;
    };

    template <class Visit>
    void for_each_row_column(Visit visit);
    [[nodiscard]] std::uint32_t slot_entry(Row row) const noexcept;
    std::uint32_t take_page() noexcept;
    void free_page(std::uint32_t page) noexcept;

    const std::uint32_t capacity_;
    std::uint32_t live_ = 0, free_slot_ = 0, pages_ = 0, reserved_sounds_ = 0, paged_sounds_ = 0;
    Column<Slot> slots_;
    Column<std::uint64_t> user_data_{memory_, capacity_};  // by slot
    Column<Members> members_{memory_};
    Column<std::uint32_t> page_previous_{memory_};
    List<std::uint32_t> free_pages_{memory_};  // a heap, lowest first, so that the pool shrinks back after a crowd
};

}  // namespace earful::detail
