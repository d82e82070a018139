#include "scene/emitters/emitter_pool.hpp"

#include <algorithm>
#include <functional>

#include "base/double_pair.hpp"
#include "simd/scalar.hpp"

namespace earful::detail {
namespace {

template <class Visit, class... Columns>
void visit_each(Visit visit, Columns&... columns) {
    (visit(columns), ...);
}

}  // namespace

template <class Visit>
void EmitterPool::for_each_row_column(Visit visit) {
    visit_each(visit, x, y, z, velocity, direction, flags, slot, tag, clip_index, loudness, voice, override_index);
    visit_each(visit, timeline, gain, pitch, fade_from, cursor, anchor, fade_start, stop_start, fade_length,
               stop_length, birth, stop_from, envelope);
    visit_each(visit, occlusion, blocked, blocked_target, path_length, apparent, asked_ticket, answered_ticket);
}

EmitterPool::EmitterPool(std::pmr::memory_resource* memory, std::uint32_t max_emitters)
    : memory_(memory), capacity_(max_emitters), slots_(memory, max_emitters) {
    for (std::uint32_t index = 0; index < capacity_; ++index) slots_[index].row = kHidden | (index + 1);
    reserve_sounds(1);
}

void EmitterPool::reserve_sounds(std::uint32_t sounds, std::uint32_t never_playing) {
    // Growing copies every column, so it is done by doubling.
    const auto doubled = [](std::uint32_t old, std::uint32_t wanted) {
        return wanted <= old ? old : std::min(std::max({64U, 2 * old, wanted}), limits::kSounds + 1);
    };
    const std::uint32_t reserved = doubled(reserved_sounds_, sounds);
    const std::uint32_t paged = doubled(paged_sounds_, sounds - never_playing);
    if (reserved == reserved_sounds_ && paged == paged_sounds_) return;
    const std::size_t pages = capacity_ / kLanes + std::min(paged, capacity_);
    for_each_row_column([&](auto& column) { column.grow(pages * kLanes); });
    visit_each([&](auto& column) { column.grow(pages); }, page_sound, page_count, page_traits, page_due, page_peak,
               page_stale, page_previous_);
    free_pages_.reserve(pages);
    members_.grow(reserved);
    reserved_sounds_ = reserved;
    paged_sounds_ = paged;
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
    set_reviewed(page, kNever, kPageSkipped);
    page_peak.at(page) = 0;
    if (page + 1 < pages_) {
        free_pages_.push(page);
        std::push_heap(free_pages_.begin(), free_pages_.end(), std::greater{});
    }
    while (pages_ > 0 && page_count[pages_ - 1] == 0) --pages_;
}

Row EmitterPool::add(std::uint32_t sound, std::uint32_t kind, std::uint16_t draw_or_group, std::uint8_t clip) noexcept {
    assert(room() > 0 && sound < reserved_sounds_);
    Members& members = members_[sound];
    if (members.count++ % kLanes == 0) {
        const std::uint32_t page = take_page();
        page_previous_[page] = members.last_page;
        members.last_page = page;
        page_sound.at(page) = std::uint16_t(sound);
        page_traits.at(page) = 0;
    }
    const Row row = members.last_page * kLanes + page_count.at(members.last_page)++;
    slot.at(row) = free_slot_;
    free_slot_ = row_of(free_slot_);
    ++live_;

    x.at(row) = y.at(row) = z.at(row) = 0;
    flags.at(row) = kind;
    tag.at(row) = draw_or_group;
    clip_index.at(row) = clip;
    timeline.at(row) = {};
    voice.at(row) = kNoVoice;
    note_change(row);
    mark_due(row);
    return row;
}

Row EmitterPool::add_like(Row model, std::uint32_t sound) noexcept {
    const Row row = add(sound, 0, 0, 0);
    const std::uint32_t own_slot = slot[row];
    for_each_row_column([&](auto& column) { column.at(row) = column[model]; });
    slot.at(row) = own_slot;
    voice.at(row) = kNoVoice;
    note_change(row);
    return row;
}

bool EmitterPool::remove(Row row) noexcept {
    Members& members = members_[sound_of(row)];
    Slot& freed = slots_[slot[row]];
    freed = {.row = kHidden | free_slot_, .generation = std::max(freed.generation + 1, 1U)};
    free_slot_ = slot[row];
    --live_;

    const std::uint32_t page = row / kLanes, last_page = members.last_page;
    const Row last = last_page * kLanes + --page_count.at(last_page);
    if (row != last) {
        for_each_row_column([&](auto& column) { column.at(row) = column[last]; });
        note_change(row);
        page_due.at(page) = std::min(page_due[page], page_due[last_page]);
    }
    gain.at(last) = fade_from.at(last) = blocked.at(last) = blocked_target.at(last) = path_length.at(last) = 0;
    flags.at(last) = override_index.at(last) = 0;
    if (--members.count % kLanes == 0) {
        members.last_page = page_previous_[last_page];
        free_page(last_page);
    }
    return row != last;
}

std::uint32_t EmitterPool::slot_entry(Row row) const noexcept {
    const bool hidden = has(row, kLayer) || timeline[row].life == Life::stopped;
    return row | (hidden ? kHidden : 0) | (has(row, kNoPosition | kOnPath | kGroup) ? kSlowMove : 0);
}

void EmitterPool::note_change(Row row) noexcept {
    page_traits.at(row / kLanes) |= traits(row);
    slots_[slot[row]].row = slot_entry(row);
}

void EmitterPool::set_position(Row row, const Position& position) noexcept {
    if (has(row, kOnPath)) {
        Vector& shift = apparent.at(row);
        shift = {shift.x + float(x[row] - position.x), shift.y + float(y[row] - position.y),
                 shift.z + float(z[row] - position.z)};
    }
    x.at(row) = position.x;
    y.at(row) = position.y;
    z.at(row) = position.z;
}

template <class Point>
std::size_t EmitterPool::set_plain_positions(std::span<const Emitter> emitters, const Point* points,
                                             const Position origin, std::size_t next) noexcept {
    // Copies, since the stores below could alias the members for all that the compiler knows.
    const Slot* const slots = slots_.data();
    double* const xs = &x.at(0);
    double* const ys = &y.at(0);
    double* const zs = &z.at(0);
    const std::uint32_t capacity = capacity_;
    // A handle of another generation leaves high bits, so one comparison with kSlowMove finds all that must stop.
    const auto plain_row = [&](Emitter emitter) -> std::uint64_t {
        const auto index = std::uint32_t(emitter.id);
        if (index >= capacity) [[unlikely]]
            return kHidden;
        const Slot found = slots[index];
        return (std::uint64_t{found.generation} << 32 | found.row) - (emitter.id - index);
    };

    // Two points make three pairs, which halves the conversions and additions.
    using Number = decltype(Point::x);
    static_assert(sizeof(Point) == 3 * sizeof(Number));
    const DoublePair origin_xy{origin.x, origin.y};
    const DoublePair origin_zx{origin.z, origin.x};
    const DoublePair origin_yz{origin.y, origin.z};
    for (; next + 1 < emitters.size(); next += 2) {
        const std::uint64_t first = plain_row(emitters[next]);
        const std::uint64_t second = plain_row(emitters[next + 1]);
        if ((first | second) >= kSlowMove) [[unlikely]]
            break;
        const DoublePair xy = origin_xy + load_pair<Number>(points + next, 0);
        const DoublePair zx = origin_zx + load_pair<Number>(points + next, 1);
        const DoublePair yz = origin_yz + load_pair<Number>(points + next, 2);
        xs[first] = xy[0];
        ys[first] = xy[1];
        zs[first] = zx[0];
        xs[second] = zx[1];
        ys[second] = yz[0];
        zs[second] = yz[1];
    }
    if (next == emitters.size()) return next;
    const std::uint64_t row = plain_row(emitters[next]);
    if (row >= kSlowMove) return next;
    xs[row] = origin.x + points[next].x;
    ys[row] = origin.y + points[next].y;
    zs[row] = origin.z + points[next].z;
    return next + 1;
}

template std::size_t EmitterPool::set_plain_positions(std::span<const Emitter>, const Position*, Position,
                                                      std::size_t) noexcept;
template std::size_t EmitterPool::set_plain_positions(std::span<const Emitter>, const Vector*, Position,
                                                      std::size_t) noexcept;

void EmitterPool::set_velocity(Row row, const Vector& new_velocity) noexcept {
    velocity.at(row) = new_velocity;
    set_flag(row, kMoving, new_velocity != Vector{});
}

void EmitterPool::set_direction(Row row, const std::optional<Vector>& new_direction) noexcept {
    const Vector axis = new_direction.value_or(Vector{});
    if (axis != Vector{}) direction.at(row) = scalar::pack_direction({axis.x, axis.y, axis.z});
    set_flag(row, kDirected, axis != Vector{});
}

void EmitterPool::validate(Validation& check) const noexcept {
    std::uint32_t rows = 0;
    for (std::uint32_t page = 0; page < pages_; ++page) {
        rows += page_count[page];
        const bool last = members_[page_sound[page]].last_page == page;
        check.expect(page_count[page] % kLanes == 0 || last, "only a sound's last page is part empty");
        check.expect(page_count[page] > 0 || page_traits[page] == kPageSkipped, "an empty page is skipped");
        for (Row row = page * kLanes + page_count[page]; row < (page + 1) * kLanes; ++row)
            check.expect(peak_gain(row) == 0 && flags[row] == 0 && !occluded(row), "an unused row is silent");
    }
    check.expect(rows == live_ && live_ <= capacity_, "the pages hold the live emitters");
    for_each_row([&](Row row) {
        check.expect(slots_[slot[row]].row == slot_entry(row), "a row's slot leads back to it");
        check.expect((traits(row) & ~page_traits[row / kLanes]) == 0, "a page has the traits that its rows need");
    });
}

}  // namespace earful::detail
