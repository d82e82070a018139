// Gives a blend a new definition while it plays. A layer whose sound is in both plays on, one that has gone fades out,
// and a new one fades in at the same time as the others.
#pragma once

#include "scene/groups/layers.hpp"
#include "scene/sounds/sound_editor.hpp"

namespace earful::detail {

struct BlendEditor {
    /// Set-up. If it throws, nothing has changed.
    void replace(std::uint32_t index, std::shared_ptr<const CompiledSound> blend) const;

    /// The slots of the rows that can play on as its layers; kNone where a new one is needed.
    [[nodiscard]] LayerSlots match(GroupIndex group, const CompiledSound& blend) const noexcept;
    void rebuild(GroupIndex group, const CompiledSound& blend) const noexcept;

    const SoundEditor& sound_editor;
    Clock& clock;
    EmitterPool& pool;
    SoundTable& sounds;
    GroupTable& groups;
    VoiceTable& voices;
    Timelines& timelines;
    BusControl& bus_control;
    Layers& layers;
};

}  // namespace earful::detail
