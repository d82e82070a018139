#include "scene/routing/buses.hpp"

#include <algorithm>
#include <utility>

#include "assets/curve_table.hpp"
#include "base/checks.hpp"

namespace earful::detail {

Buses::Buses(std::pmr::memory_resource* memory)
    : names_(1, "master", memory), nodes_(1, memory), effective_(1, memory) {}

std::uint32_t Buses::add(std::string_view name, std::uint32_t parent) {
    if (parent == kNone) reject("parent", "not a bus of this scene");
    if (name.empty()) reject("name", "a bus needs one");
    if (std::find(names_.begin(), names_.end(), name) != names_.end())
        reject("name", "there is already a bus called '" + std::string(name) + "'");
    const std::uint32_t index = size();
    if (index == limits::kBuses) reject("bus", "a scene holds at most 4096");
    if (index == nodes_.capacity()) {
        effective_.reserve(std::size_t{2} * index);
        nodes_.reserve(std::size_t{2} * index);
    }
    names_.emplace_back(name);
    nodes_.push_back({.parent = parent});
    effective_.push_back(effective_[parent]);
    return index;
}

bool Buses::resolve() noexcept {
    if (!std::exchange(changed_, false)) return false;
    bool pause_changed = false;
    for (std::uint32_t index = 0; index < size(); ++index) {
        const Node& node = nodes_[index];
        const BusSettings& own = node.settings;
        const EffectiveBus above = index == 0 ? EffectiveBus{} : effective_[node.parent];
        const float muffling = own.cutoff_hz < limits::kOpenCutoffHz ? octaves_below_open(own.cutoff_hz) : 0;
        const bool paused = above.paused || own.paused;
        pause_changed = pause_changed || paused != effective_[index].paused;
        effective_[index] = {.gain = std::min(own.muted ? 0 : above.gain * own.gain * node.duck_gain, limits::kGain),
                             .muffling = std::max(above.muffling, muffling),
                             .paused = paused};
    }
    return pause_changed;
}

bool Buses::contains(std::uint32_t upper, std::uint32_t bus) const noexcept {
    while (bus > upper) bus = parent(bus);
    return bus == upper;
}

BusInfo Buses::info(std::uint32_t bus) const noexcept {
    const Node& node = nodes_[bus];
    return {.name = names_[bus],
            .parent = bus == 0 ? Bus{} : handle(node.parent),
            .gain = node.settings.gain,
            .muted = node.settings.muted,
            .paused = node.settings.paused,
            .cutoff_hz = node.settings.cutoff_hz,
            .duck_gain = node.duck_gain};
}

void Buses::validate(Validation& check) const noexcept {
    for (std::uint32_t bus = 1; bus < size(); ++bus) {
        check.expect(parent(bus) < bus, "a parent comes before its children");
        check.expect(effective_[bus].paused || !effective_[parent(bus)].paused, "a pause reaches the buses below");
    }
}

}  // namespace earful::detail
