#include "scene/emitter_pool.hpp"

#include <algorithm>
#include <functional>

namespace earful::detail {

template <class Visit>
void EmitterPool::for_each_column(Visit visit) {
    [&](auto&... column) {
        (visit(column), ...);
    }(x, y, z, gain, pitch, loudness, blocked, blocked_target, path_length, apparent, velocity, direction, flags, slot,
      birth, cursor, anchor, fade_start, stop_start, fade_from, fade_length, stop_length, seat, tag, asked, answered);
}

// clang-format off
EmitterPool::EmitterPool(std::pmr::memory_resource* memory, std::uint32_t max_emitters)
    : slots(memory, max_emitters), x(memory), y(memory), z(memory), gain(memory), pitch(memory), loudness(memory),
      blocked(memory), blocked_target(memory), path_length(memory), apparent(memory), velocity(memory),
      direction(memory), flags(memory), slot(memory), birth(memory), cursor(memory), anchor(memory),
      fade_start(memory), stop_start(memory), fade_from(memory), fade_length(memory), stop_length(memory),
      seat(memory), tag(memory), asked(memory), answered(memory), page_sound(memory), page_count(memory),
      page_traits(memory), page_peak(memory), page_due(memory), capacity_(max_emitters), members_(memory),
      page_previous_(memory), free_pages_(memory) {
    // clang-format on
    for (std::uint32_t index = 0; index < capacity_; ++index) slots[index].row = kHidden | (index + 1);
    reserve_sounds(1);
}

void EmitterPool::reserve_sounds(std::uint32_t sounds) {
    if (sounds <= reserved_sounds_) return;
    // Growing copies every column, so it is done by doubling.
    const std::uint32_t reserved = std::min(std::max(64U, 2 * reserved_sounds_), limits::kSounds + 1);
    const std::size_t pages = capacity_ / kLanes + std::min(reserved, capacity_);
    for_each_column([&](auto& column) { column.grow(pages * kLanes); });
    page_sound.grow(pages), page_count.grow(pages), page_traits.grow(pages), page_peak.grow(pages),
        page_due.grow(pages);
    page_previous_.grow(pages), free_pages_.reserve(pages), members_.grow(reserved);
    reserved_sounds_ = reserved;
}

std::uint32_t EmitterPool::take_page() noexcept {
    if (free_pages_.empty() || free_pages_[0] >= pages_) {
        free_pages_.clear();
        return pages_++;
    }
    std::pop_heap(free_pages_.begin(), free_pages_.end(), std::greater{});
    return free_pages_.pop();
}

void EmitterPool::free_page(std::uint32_t page) noexcept {
    page_traits[page] = kPageSkipped, page_peak[page] = 0, page_due[page] = kNever;
    if (page + 1 < pages_) {
        free_pages_.push(page);
        std::push_heap(free_pages_.begin(), free_pages_.end(), std::greater{});
    }
    while (pages_ > 0 && page_count[pages_ - 1] == 0) --pages_;
}

Row EmitterPool::add(std::uint32_t sound) noexcept {
    Members& members = members_[sound];
    if (members.count++ % kLanes == 0) {
        const std::uint32_t page = take_page();
        page_previous_[page] = members.last_page, members.last_page = page;
        page_sound[page] = std::uint16_t(sound), page_traits[page] = 0;
    }
    const Row row = members.last_page * kLanes + page_count[members.last_page]++;
    slot[row] = free_slot_;
    free_slot_ = row_of(free_slot_);
    slots[slot[row]].row = row;
    ++live_;
    wake(row);
    return row;
}

bool EmitterPool::remove(Row row) noexcept {
    Slot& freed = slots[slot[row]];
    freed = {std::max(freed.generation + 1, 1U), kHidden | free_slot_};
    free_slot_ = slot[row];
    --live_;

    Members& members = members_[sound_of(row)];
    const std::uint32_t page = row / kLanes, last_page = members.last_page;
    const Row last = last_page * kLanes + --page_count[last_page];
    if (row != last) {
        for_each_column([&](auto& column) { column[row] = column[last]; });
        Slot& moved = slots[slot[row]];
        moved.row = (moved.row & ~kRowMask) | row;
        page_traits[page] |= traits(row);
        page_due[page] = std::min(page_due[page], page_due[last_page]);
    }
    gain[last] = fade_from[last] = blocked[last] = blocked_target[last] = path_length[last] = 0;
    flags[last] = 0;
    if (--members.count % kLanes == 0) {
        members.last_page = page_previous_[last_page];
        free_page(last_page);
    }
    return row != last;
}

void EmitterPool::note_change(Row row) noexcept {
    page_traits[row / kLanes] |= traits(row);
    slots[slot[row]].row =
        row | (has(row, kStopped | kLayer) ? kHidden : 0) | (has(row, kNoPosition | kOnPath | kGroup) ? kSlowMove : 0);
}

}  // namespace earful::detail
