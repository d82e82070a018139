// Which bus each emitter plays through, and what that does to it.
#pragma once

#include "scene/emitters/overrides.hpp"
#include "scene/routing/buses.hpp"
#include "scene/sounds/sound_table.hpp"

namespace earful::detail {

class Routing {
public:
    Routing(const EmitterPool& pool, const SoundTable& sounds, const Overrides& overrides, const Buses& buses)
        : pool_(pool), sounds_(sounds), overrides_(overrides), buses_(buses) {}

    [[nodiscard]] const EffectiveBus* buses() const noexcept { return buses_.effective(); }
    [[nodiscard]] std::uint32_t bus_index(Row row) const noexcept {
        if (pool_.has(row, kOverridden) && overrides_.of(row).bus != kNone) [[unlikely]]
            return overrides_.of(row).bus;
        return sounds_.ranks()[pool_.sound_of(row)].bus;
    }
    [[nodiscard]] const EffectiveBus& bus(Row row) const noexcept { return buses()[bus_index(row)]; }

    /// The gain of a row's sound and buses, which the measured loudness leaves out.
    [[nodiscard]] float gain(Row row) const noexcept {
        return sounds_.ranks()[pool_.sound_of(row)].gain * bus(row).gain;
    }
    /// The same for all the rows of a page of this sound. If some have overrides, the most that it can be.
    [[nodiscard]] float page_gain(const SoundRank& sound, std::uint8_t traits) const noexcept {
        return sound.gain * ((traits & kPageOverridden) != 0 ? buses_.highest_gain() : buses()[sound.bus].gain);
    }

private:
    const EmitterPool& pool_;
    const SoundTable& sounds_;
    const Overrides& overrides_;
    const Buses& buses_;
};

}  // namespace earful::detail
