// Adds, replaces and removes sounds: makes room in each part that needs it, and carries playing emitters over.
#pragma once

#include "scene/emitters/expiry.hpp"
#include "scene/routing/bus_control.hpp"
#include "scene/sounds/cooldowns.hpp"
#include "scene/sounds/variations.hpp"
#include "scene/streams/streams.hpp"
#include "scene/voices/voice_limiter.hpp"

namespace earful::detail {

/// Set-up only. A call that throws changes nothing.
struct SoundEditor {
    std::uint32_t add(std::shared_ptr<const CompiledSound> sound) const;
    void replace(std::uint32_t index, std::shared_ptr<const CompiledSound> sound) const;
    void remove(std::uint32_t index) const;
    void reserve_features(const CompiledSound& sound, std::uint32_t slots) const;

    Clock& clock;
    EmitterPool& pool;
    SoundTable& sounds;
    GroupTable& groups;
    const Variations& variations;
    Timelines& timelines;
    BusControl& bus_control;
    Streams& streams;
    Cooldowns& cooldowns;
    Expiry& expiry;
    VoiceLimiter& limiter;
};

}  // namespace earful::detail
