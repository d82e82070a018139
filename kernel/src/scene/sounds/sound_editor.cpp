#include "scene/sounds/sound_editor.hpp"

#include <utility>

namespace earful::detail {

void SoundEditor::reserve_features(const CompiledSound& sound, std::uint32_t slots) const {
    limiter.reserve(sound, slots);
    cooldowns.reserve(sound, slots);
    expiry.reserve(sound);
}

std::uint32_t SoundEditor::add(std::shared_ptr<const CompiledSound> sound) const {
    const std::uint32_t slots = sounds.slots_after_add();
    streams.reserve(*sound);
    reserve_features(*sound, slots);
    pool.reserve_sounds(slots, streams.files_without_a_stream());
    const std::uint32_t index = sounds.add(std::move(sound));
    streams.add(index);
    return index;
}

void SoundEditor::replace(std::uint32_t index, std::shared_ptr<const CompiledSound> sound) const {
    reserve_features(*sound, sounds.slots());
    const Clock::Freeze freeze(clock);
    pool.for_each_row(index, [&](Row row) { timelines.before_change_of_speed(row); });
    const CompiledSound& old = sounds[index];  // it lives on, retired
    sounds.replace(index, std::move(sound));
    pool.for_each_row(index, [&](Row row) {
        const Variation before = variations.of(row, old);
        const Variation after = variations.of(row);
        timelines.redefine(row, old, after.gain / before.gain, after.pitch / before.pitch);
        if (pool.has(row, kLayer)) groups.note_clip_rate(row, timelines.clip(row)->sample_rate());
        bus_control.follow_bus(row);
    });
    streams.redefine(index, old);
}

void SoundEditor::remove(std::uint32_t index) const {
    sounds.remove(index);
    streams.remove(index);
    const auto stop = [&](Row row) { timelines.stop(row, EndReason::removed); };
    pool.for_each_row(index, stop);
    groups.for_each_group(index, [&](Row row) { groups.for_each_part(row, stop); });
}

}  // namespace earful::detail
