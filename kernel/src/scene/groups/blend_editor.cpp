#include "scene/groups/blend_editor.hpp"

#include <algorithm>
#include <utility>

namespace earful::detail {

LayerSlots BlendEditor::match(GroupIndex group, const CompiledSound& blend) const noexcept {
    LayerSlots slots;
    slots.fill(kNone);
    groups.for_each_layer(group, [&](Row row, std::uint32_t) {
        for (std::size_t layer = 0; layer < blend.layers.size(); ++layer) {
            if (slots[layer] != kNone || sounds.find(blend.layers[layer].sound) != pool.sound_of(row)) continue;
            slots[layer] = pool.slot[row];
            return;
        }
    });
    return slots;
}

void BlendEditor::rebuild(GroupIndex group, const CompiledSound& blend) const noexcept {
    // New layers take their time from the longest that still plays, since a short loop has lost count of its passes.
    Row model = kNone;
    double longest = -1;
    groups.for_each_layer(group, [&](Row row, std::uint32_t) {
        timelines.before_change_of_speed(row);
        const bool spent = timelines.played_out(row) || timelines.life(row) == Life::stopped;
        const Clip& clip = *timelines.clip(row);
        const double seconds = spent ? 0 : double(clip.frames()) / clip.sample_rate();
        if (seconds <= longest) return;
        longest = seconds;
        model = row;
    });
    const LayerSlots old = groups[group].layer_slots;
    LayerSlots slots = match(group, blend);
    for (std::size_t layer = 0; layer < blend.layers.size(); ++layer) {
        if (slots[layer] != kNone) continue;
        const Row row = pool.add_like(model, sounds.find(blend.layers[layer].sound));
        timelines.redefine(row, sounds[pool.sound_of(model)], 1, 1);
        bus_control.follow_bus(row);
        slots[layer] = pool.slot[row];
    }
    groups.set_layers(group, slots, std::uint32_t(blend.layers.size()));
    groups.note_clip_rate(pool.row_of(slots[0]), timelines.clip(pool.row_of(slots[0]))->sample_rate());
    for (const std::uint32_t slot : old) {
        if (slot != kNone && std::find(slots.begin(), slots.end(), slot) == slots.end())
            voices.remove_row(pool.row_of(slot));
    }
    timelines.note_layers_changed();
}

void BlendEditor::replace(std::uint32_t index, std::shared_ptr<const CompiledSound> blend) const {
    std::size_t needed = 0;
    groups.for_each_group(index, [&](Row row) {
        const LayerSlots slots = match(groups.index_of(row), *blend);
        needed += std::size_t(std::count(slots.begin(), slots.begin() + std::ptrdiff_t(blend->layers.size()), kNone));
    });
    if (needed > pool.room())
        reject("layers", "the pool of max_emitters has no room for the new ones of each playback");
    sound_editor.reserve_features(*blend, sounds.slots());

    const Clock::Freeze freeze(clock);
    const CompiledSound& old = sounds[index];  // it lives on, retired
    sounds.replace(index, std::move(blend));
    groups.for_each_group(index, [&](Row row) {
        layers.redefine(groups.index_of(row), old);
        rebuild(groups.index_of(row), sounds[index]);
    });
}

}  // namespace earful::detail
