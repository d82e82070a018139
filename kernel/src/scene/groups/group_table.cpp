#include "scene/groups/group_table.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

namespace earful::detail {

GroupTable::GroupTable(const EngineConfig& config, const EmitterPool& pool)
    : pool_(pool),
      capacity_(std::min(config.max_blends, config.max_emitters / 2)),
      groups_(config.memory),
      by_sound_(config.memory),
      playing_(config.memory),
      free_(config.memory) {}

void GroupTable::reserve(std::uint32_t sounds) {
    by_sound_.grow(std::bit_ceil(sounds));
    if (groups_.size() >= capacity_) return;
    playing_.reserve(capacity_);
    free_.reserve(capacity_);
    groups_.grow(capacity_);
    for (std::uint32_t index = capacity_; index > 0; --index) free_.push(GroupIndex(index - 1));
}

GroupIndex GroupTable::open(Sound sound, std::uint32_t layers, std::uint32_t swarm, std::uint16_t draw) noexcept {
    assert(!full());
    const GroupIndex index = free_.pop();
    groups_[index] = {.sound = sound,
                      .swarm = swarm,
                      .layers = layers,
                      .playing_index = std::uint32_t(playing_.size()),
                      .draw = draw};
    groups_[index].layer_slots.fill(kNone);
    playing_.push(index);
    SoundList& list = by_sound_[std::uint32_t(sound.id)];
    groups_[index].next = std::exchange(list.first, index);
    if (list.count++ > 0) groups_[groups_[index].next].previous = index;
    return index;
}

void GroupTable::attach_layer(Row row, std::uint32_t layer, std::uint32_t clip_rate) noexcept {
    Group& group = groups_[index_of(row)];
    assert(group.layer_slots[layer] == kNone);
    group.layer_slots[layer] = pool_.slot[row];
    if (group.clip_rate == 0) group.clip_rate = clip_rate;
    ++group.live_layers;
    ++layer_rows_;
}

void GroupTable::set_layers(GroupIndex index, const LayerSlots& slots, std::uint32_t count) noexcept {
    Group& group = groups_[index];
    layer_rows_ += count - group.live_layers;
    group.layer_slots = slots;
    group.layers = group.live_layers = count;
}

bool GroupTable::detach_layer(Row row) noexcept {
    Group& group = groups_[index_of(row)];
    group.layer_slots[layer_of(row)] = kNone;
    --layer_rows_;
    return --group.live_layers == 0;
}

void GroupTable::close(GroupIndex index) noexcept {
    const GroupIndex last = playing_.pop();
    const std::uint32_t gap = groups_[index].playing_index;
    if (last != index) playing_[gap] = last;
    groups_[last].playing_index = gap;
    free_.push(index);

    const Group& group = groups_[index];
    SoundList& list = by_sound_[std::uint32_t(group.sound.id)];
    (group.previous != kNoGroup ? groups_[group.previous].next : list.first) = group.next;
    if (group.next != kNoGroup) groups_[group.next].previous = group.previous;
    --list.count;
}

void GroupTable::note_clip_rate(Row row, std::uint32_t clip_rate) noexcept {
    if (layer_of(row) == 0) groups_[index_of(row)].clip_rate = clip_rate;
}

std::uint32_t GroupTable::layer_of(Row row) const noexcept {
    const auto& slots = of(row).layer_slots;
    return std::uint32_t(std::find(slots.begin(), slots.end(), pool_.slot[row]) - slots.begin());
}

std::uint64_t GroupTable::own_frame(Row row, std::uint64_t frame, const Clip* clip) const noexcept {
    if (!pool_.has(row, kLayer) || of(row).clip_rate == clip->sample_rate()) return frame;
    return std::uint64_t(
        std::min(std::round(double(frame) * clip->sample_rate() / of(row).clip_rate), double(kLastFrame)));
}

void GroupTable::validate(Validation& check) const noexcept {
    std::uint32_t layer_rows = 0;
    for (const GroupIndex index : playing()) {
        const Group& group = groups_[index];
        const Row owner = row_of(index);
        check.expect(playing_[group.playing_index] == index, "a group knows where it is listed");
        check.expect(pool_.has(owner, kGroup) && pool_.tag[owner] == index, "a group's row names the group");
        std::uint32_t layers = 0;
        for_each_layer(index, [&](Row row, std::uint32_t) {
            ++layers;
            check.expect(pool_.has(row, kLayer) && pool_.tag[row] == index, "a layer names its group");
            constexpr std::uint32_t kShared = kNoPosition | kRelative | kDirected | kMoving | kOnPath;
            check.expect(pool_.position(row) == pool_.position(owner) && pool_.velocity[row] == pool_.velocity[owner] &&
                             ((pool_.flags[row] ^ pool_.flags[owner]) & kShared) == 0 &&
                             pool_.blocked_target[row] == pool_.blocked_target[owner] &&
                             pool_.timeline[row].paused_by_game == pool_.timeline[owner].paused_by_game,
                         "every edit of a group has reached its layers");
        });
        check.expect(layers == group.live_layers && layers > 0, "a group lives as long as one of its layers");
        layer_rows += layers;
    }
    check.expect(layer_rows == layer_rows_, "the layers are counted");
}

}  // namespace earful::detail
