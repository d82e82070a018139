// Passes what is done to a bus on to the emitters that play through it.
#pragma once

#include "scene/emitters/timelines.hpp"

namespace earful::detail {

class BusControl {
public:
    BusControl(const EmitterPool& pool, SoundTable& sounds, const GroupTable& groups, Overrides& overrides,
               Buses& buses, const Routing& routing, Timelines& timelines);

    /// Set-up. Removes the bus and those below it, and ends their emitters.
    void remove(std::uint32_t bus) noexcept;

    /// Moves the buses' fades on, and takes the game's changes to them.
    void update(double dt) noexcept;

    /// For a row whose bus may have become another.
    void follow_bus(Row row) noexcept;
    /// For a row that the game's handle names; kNone is its sound's. False if there is no room for its overrides.
    bool move_to(Row row, std::uint32_t bus) noexcept;

    /// Whether the emitter, or one of its layers, plays through this bus.
    [[nodiscard]] bool plays_through(Row row, std::uint32_t bus) const noexcept;
    /// Calls visit(row) for each part of each such emitter.
    template <class Visit>
    void for_each_part_on(std::uint32_t bus, Visit visit) const {
        pool_.for_each_row([&](Row row) {
            if (!pool_.has(row, kLayer) && plays_through(row, bus)) groups_.for_each_part(row, visit);
        });
    }

private:
    void prepare_for_pitches() noexcept;
    void pause_groups() noexcept;

    const EmitterPool& pool_;
    SoundTable& sounds_;
    const GroupTable& groups_;
    Overrides& overrides_;
    Buses& buses_;
    const Routing& routing_;
    Timelines& timelines_;
    bool recheck_ = false;  // which groups have all their layers on paused buses
};

}  // namespace earful::detail
