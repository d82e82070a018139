// Which bus each emitter plays through, and what that does to it.
#pragma once

#include "scene/emitters/timelines.hpp"
#include "scene/routing/buses.hpp"

namespace earful::detail {

class Routing {
public:
    Routing(const EmitterPool& pool, const SoundTable& sounds, const GroupTable& groups, Buses& buses,
            Timelines& timelines)
        : pool_(pool), sounds_(sounds), groups_(groups), buses_(buses), timelines_(timelines) {}

    /// Takes the game's changes to buses, and passes their pauses on to their emitters.
    void update() noexcept;
    /// Has the next update see which groups have all their layers on paused buses.
    void recheck_pauses() noexcept { recheck_ = true; }

    [[nodiscard]] const EffectiveBus* buses() const noexcept { return buses_.effective(); }
    [[nodiscard]] std::uint32_t bus_index(Row row) const noexcept { return sounds_.ranks()[pool_.sound_of(row)].bus; }
    [[nodiscard]] const EffectiveBus& bus(Row row) const noexcept { return buses_.effective()[bus_index(row)]; }
    /// The gain of a sound and its buses, which the measured loudness leaves out.
    [[nodiscard]] float sound_gain(std::uint32_t sound) const noexcept {
        const SoundRank& rank = sounds_.ranks()[sound];
        return rank.gain * buses_.effective()[rank.bus].gain;
    }
    /// The same for one row.
    [[nodiscard]] float gain(Row row) const noexcept { return sound_gain(pool_.sound_of(row)); }

private:
    void pause_rows() noexcept;
    void pause_groups() noexcept;

    const EmitterPool& pool_;
    const SoundTable& sounds_;
    const GroupTable& groups_;
    Buses& buses_;
    Timelines& timelines_;
    bool recheck_ = false;
};

}  // namespace earful::detail
