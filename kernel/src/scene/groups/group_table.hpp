// A playing blend or swarm is a group: one row that the game's handle names, and a hidden row for each layer, in the
// pages of that layer's sound. Ranking, instance limits, buses and occlusion then need no second path.
#pragma once

#include <array>
#include <span>

#include "scene/emitters/emitter_pool.hpp"

namespace earful::detail {

using GroupIndex = std::uint16_t;
using LayerSlots = std::array<std::uint32_t, limits::kLayers>;
inline constexpr GroupIndex kNoGroup = 0xffff;

struct Group {
    Sound sound;
    std::uint32_t slot = 0;       // of its own row
    std::uint32_t swarm = kNone;  // its index among the swarms
    std::uint32_t layers = 0, live_layers = 0;
    LayerSlots layer_slots{};     // kNone once ended
    std::uint32_t clip_rate = 0;  // of its first layer, in whose frames a seek is counted
    std::uint32_t playing_index = 0;
    GroupIndex previous = kNoGroup;  // among those of its sound
    GroupIndex next = kNoGroup;
    std::uint64_t voiced_plan = 0;  // the last in which a layer had a voice
    std::uint16_t draw = 0;         // its layers vary together, and so stay in step
};

class GroupTable {
public:
    GroupTable(const EngineConfig& config, const EmitterPool& pool);

    /// Set-up, for a scene of so many sounds. Nothing is allocated until the first blend or swarm needs it.
    void reserve(std::uint32_t sounds);
    /// Of the indexes that `open` will give.
    [[nodiscard]] std::uint32_t capacity() const noexcept { return capacity_; }
    [[nodiscard]] bool full() const noexcept { return free_.empty(); }

    /// Needs room. `attach` then gives it its own row, and `attach_layer` those of its layers.
    GroupIndex open(Sound sound, std::uint32_t layers, std::uint32_t swarm, std::uint16_t draw) noexcept;
    void attach(Row row) noexcept { groups_[index_of(row)].slot = pool_.slot[row]; }
    void attach_layer(Row row, std::uint32_t layer, std::uint32_t clip_rate) noexcept;
    /// Replaces all its layers with so many live ones.
    void set_layers(GroupIndex index, const LayerSlots& slots, std::uint32_t count) noexcept;
    /// For a layer whose clip has been replaced.
    void note_clip_rate(Row row, std::uint32_t clip_rate) noexcept;
    /// Says whether that was the group's last layer, in which case the group must be closed.
    bool detach_layer(Row row) noexcept;
    void close(GroupIndex index) noexcept;
    /// For a layer with a voice.
    void note_voiced(Row row, std::uint64_t plan) noexcept { groups_[index_of(row)].voiced_plan = plan; }

    // ---- Questions

    [[nodiscard]] std::span<const GroupIndex> playing() const noexcept { return {playing_.begin(), playing_.size()}; }
    [[nodiscard]] std::uint32_t layer_rows() const noexcept { return layer_rows_; }
    const Group& operator[](GroupIndex index) const noexcept { return groups_[index]; }
    [[nodiscard]] Row row_of(GroupIndex index) const noexcept { return pool_.row_of(groups_[index].slot); }

    /// These two are for a group's row or a layer.
    [[nodiscard]] GroupIndex index_of(Row row) const noexcept {
        assert(pool_.has(row, kGroup | kLayer));
        return pool_.tag[row];
    }
    [[nodiscard]] const Group& of(Row row) const noexcept { return groups_[index_of(row)]; }
    /// Which of its group's layers the row is.
    [[nodiscard]] std::uint32_t layer_of(Row row) const noexcept;

    /// The rest are for any row. This is the one that the game's handle names: a layer's group, or the row itself.
    [[nodiscard]] Row owner(Row row) const noexcept { return pool_.has(row, kLayer) ? row_of(index_of(row)) : row; }
    [[nodiscard]] std::uint16_t draw_of(Row row) const noexcept {
        return pool_.has(row, kGroup | kLayer) ? of(row).draw : pool_.tag[row];
    }
    /// For a row that the game's handle names: whether it, or a layer, had a voice in the plan before this one.
    [[nodiscard]] bool had_voice(Row row, std::uint64_t plan) const noexcept {
        return pool_.has(row, kGroup) ? of(row).voiced_plan + 1 == plan && plan > 1 : pool_.has_voice(row);
    }
    /// The sound or blend that the game played.
    [[nodiscard]] std::uint32_t played_sound(Row row) const noexcept {
        return pool_.has(row, kGroup | kLayer) ? std::uint32_t(of(row).sound.id) : pool_.sound_of(row);
    }
    /// A frame as the game counts it, in the frames of the row's own clip.
    [[nodiscard]] std::uint64_t own_frame(Row row, std::uint64_t frame, const Clip* clip) const noexcept;

    /// Calls visit(row, layer) for the layers that have not ended.
    template <class Visit>
    void for_each_layer(GroupIndex index, Visit visit) const {
        const Group& group = groups_[index];
        for (std::uint32_t layer = 0; layer < group.layers; ++layer) {
            if (group.layer_slots[layer] != kNone) visit(pool_.row_of(group.layer_slots[layer]), layer);
        }
    }
    /// The one way in which a change reaches all of an emitter: the row, and its layers if it has any.
    template <class Visit>
    void for_each_part(Row row, Visit visit) const {
        visit(row);
        if (pool_.has(row, kGroup)) for_each_layer(index_of(row), [&](Row part, std::uint32_t) { visit(part); });
    }

    /// Calls visit(row) for the own row of each group that plays this sound or blend.
    template <class Visit>
    void for_each_group(std::uint32_t sound, Visit visit) const {
        for (GroupIndex index = list_of(sound).first; index != kNoGroup; index = groups_[index].next)
            visit(row_of(index));
    }
    [[nodiscard]] std::uint32_t count(std::uint32_t sound) const noexcept { return list_of(sound).count; }
    /// The same, and its plain emitters: all that the game has started with it.
    template <class Visit>
    void for_each_emitter(std::uint32_t sound, Visit visit) const {
        for_each_group(sound, visit);
        pool_.for_each_row(sound, [&](Row row) {
            if (!pool_.has(row, kLayer)) visit(row);
        });
    }

    void validate(Validation& check) const noexcept;

private:
    struct SoundList {
        GroupIndex first = kNoGroup;
        GroupIndex count = 0;
    };

    [[nodiscard]] SoundList list_of(std::uint32_t sound) const noexcept {
        return sound < by_sound_.size() ? by_sound_[sound] : SoundList{};
    }

    const EmitterPool& pool_;
    const std::uint32_t capacity_;
    Column<Group> groups_;
    Column<SoundList> by_sound_;
    List<GroupIndex> playing_, free_;
    std::uint32_t layer_rows_ = 0;
};

}  // namespace earful::detail
