#include "scene/routing/bus_control.hpp"

#include <utility>

namespace earful::detail {

BusControl::BusControl(const EmitterPool& pool, SoundTable& sounds, const GroupTable& groups, Overrides& overrides,
                       Buses& buses, const Routing& routing, Timelines& timelines)
    : pool_(pool),
      sounds_(sounds),
      groups_(groups),
      overrides_(overrides),
      buses_(buses),
      routing_(routing),
      timelines_(timelines) {}

void BusControl::remove(std::uint32_t bus) noexcept {
    for_each_part_on(bus, [&](Row row) { timelines_.stop(row, EndReason::removed); });
    for (std::uint32_t sound = 0; sound < sounds_.slots(); ++sound) {
        if (buses_.contains(bus, sounds_.ranks()[sound].bus)) sounds_.set_bus(sound, buses_.parent(bus));
    }
    buses_.remove(bus);
}

void BusControl::update(double dt) noexcept {
    buses_.advance_fades(dt);
    const Buses::Changes changes = buses_.resolve();
    if (changes.pitch) {
        prepare_for_pitches();
        buses_.apply_pitches();
    }
    if (changes.pause) pool_.for_each_row([&](Row row) { follow_bus(row); });
    const bool layers_changed = timelines_.take_layer_endings();
    if (std::exchange(recheck_, false) || layers_changed) pause_groups();
}

void BusControl::prepare_for_pitches() noexcept {
    for (std::uint32_t page = 0; page < pool_.pages(); ++page) {
        const std::uint8_t traits = pool_.page_traits[page];
        const bool changes = buses_.pitch_changes(sounds_.ranks()[pool_.page_sound[page]].bus);
        if (pool_.page_sound[page] == kGroupSound || (!changes && (traits & kPageOverridden) == 0)) continue;
        pool_.for_each_in_page(page, [&](Row row) {
            if (buses_.pitch_changes(routing_.bus_index(row))) timelines_.before_change_of_speed(row);
        });
    }
}

void BusControl::follow_bus(Row row) noexcept {
    const bool paused = routing_.bus(row).paused;
    if (paused == pool_.timeline[row].paused_by_bus || pool_.has(row, kGroup)) return;
    timelines_.set_paused_by_bus(row, paused);
    recheck_ = recheck_ || pool_.has(row, kLayer);
}

/// A group's fade is its own row's, and stands still when all its layers do.
void BusControl::pause_groups() noexcept {
    for (const GroupIndex group : groups_.playing()) {
        bool paused = true;
        groups_.for_each_layer(group, [&](Row row, std::uint32_t) {
            paused = paused && (pool_.timeline[row].paused_by_bus || timelines_.played_out(row));
        });
        const Row owner = groups_.row_of(group);
        if (paused != pool_.timeline[owner].paused_by_bus) timelines_.set_paused_by_bus(owner, paused);
    }
}

bool BusControl::move_to(Row row, std::uint32_t bus) noexcept {
    groups_.for_each_part(row, [&](Row part) { timelines_.before_change_of_speed(part); });
    if (!overrides_.set(row, &EmitterOverrides::bus, bus)) return false;
    groups_.for_each_part(row, [&](Row part) { follow_bus(part); });
    return true;
}

bool BusControl::plays_through(Row row, std::uint32_t bus) const noexcept {
    bool found = false;
    groups_.for_each_part(row, [&](Row part) {
        found = found || (!pool_.has(part, kGroup) && buses_.contains(bus, routing_.bus_index(part)));
    });
    return found;
}

}  // namespace earful::detail
