#include "scene/routing/buses.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "assets/curve_table.hpp"

namespace earful::detail {

Buses::Buses(std::pmr::memory_resource* memory)
    : names_(1, "master", memory), nodes_(1, memory), effective_(1, memory) {}

std::uint32_t Buses::add(std::string_view name, std::uint32_t parent) {
    if (parent == kNone) reject("parent", "not a bus of this scene");
    if (name.empty()) reject("name", "a bus needs one");
    if (find(name) != kNone) reject("name", "there is already a bus called '" + std::string(name) + "'");
    std::uint32_t index = parent + 1;
    while (index < size() && live(index)) ++index;
    if (index == limits::kBuses) reject("bus", "a scene holds at most 4096");
    if (index == size()) {
        if (index == nodes_.capacity()) {
            effective_.reserve(std::size_t{2} * index);
            nodes_.reserve(std::size_t{2} * index);
        }
        names_.emplace_back();
        nodes_.emplace_back();
        effective_.emplace_back();
    }
    names_[index] = name;
    nodes_[index] = {.parent = parent, .generation = nodes_[index].generation, .next_pitch = effective_[parent].pitch};
    effective_[index] = effective_[parent];
    return index;
}

void Buses::remove(std::uint32_t bus) noexcept {
    for (std::uint32_t index = bus; index < size(); ++index) {
        if (!live(index) || (index != bus && live(parent(index)))) continue;
        names_[index].clear();
        nodes_[index] = {.generation = nodes_[index].generation + 1};
    }
    changed_ = true;
}

void Buses::fade_to(std::uint32_t bus, float gain, double seconds) noexcept {
    Node& node = nodes_[bus];
    node.target_gain = gain;
    node.fade_seconds = seconds;
    if (seconds == 0) node.gain = gain;
    fading_ = fading_ || seconds > 0;
    changed_ = true;
}

void Buses::advance_fades(double dt) noexcept {
    if (!std::exchange(fading_, false)) return;
    changed_ = true;
    for (Node& node : nodes_) {
        if (node.fade_seconds == 0) continue;
        const double step = std::min(dt, node.fade_seconds);
        node.gain = std::lerp(node.gain, node.target_gain, float(step / node.fade_seconds));
        node.fade_seconds -= step;
        fading_ = true;
    }
}

Buses::Changes Buses::resolve() noexcept {
    Changes changes;
    if (!std::exchange(changed_, false)) return changes;
    highest_gain_ = 0;
    for (std::uint32_t index = 0; index < size(); ++index) {
        Node& node = nodes_[index];
        const BusSettings& own = node.settings;
        const EffectiveBus above = index == 0 ? EffectiveBus{} : effective_[node.parent];
        EffectiveBus& bus = effective_[index];
        const bool paused = above.paused || own.paused;
        changes.pause = changes.pause || paused != bus.paused;
        bus.paused = paused;
        bus.gain =
            std::min(own.muted ? 0 : above.gain * node.overlays.gain.over(node.gain) * node.duck_gain, limits::kGain);
        bus.muffling = std::max(above.muffling, own_muffling(index));
        const float pitch_above = index == 0 ? 1 : nodes_[node.parent].next_pitch;
        const Overlay& octaves = node.overlays.pitch_octaves;
        const float pitch = octaves.kept == 1 ? own.pitch : std::exp2(octaves.over(std::log2(own.pitch)));
        node.next_pitch = std::clamp(pitch_above * pitch, limits::kMinPitch, limits::kMaxPitch);
        changes.pitch = changes.pitch || pitch_changes(index);
        highest_gain_ = std::max(highest_gain_, bus.gain);
    }
    return changes;
}

float Buses::own_gain(std::uint32_t bus) const noexcept {
    const Node& node = nodes_[bus];
    return node.settings.muted ? 0 : node.overlays.gain.over(node.gain) * node.duck_gain;
}

float Buses::own_muffling(std::uint32_t bus) const noexcept {
    return nodes_[bus].overlays.muffling.over(muffling_of(nodes_[bus].settings.cutoff_hz));
}

void Buses::apply_pitches() noexcept {
    for (std::uint32_t index = 0; index < size(); ++index) effective_[index].pitch = nodes_[index].next_pitch;
}

std::uint32_t Buses::find(std::string_view name) const noexcept {
    const auto found = std::find(names_.begin(), names_.end(), name);
    return found != names_.end() && !name.empty() ? std::uint32_t(found - names_.begin()) : kNone;
}

bool Buses::contains(std::uint32_t upper, std::uint32_t bus) const noexcept {
    while (bus > upper) bus = parent(bus);
    return bus == upper;
}

BusInfo Buses::info(std::uint32_t bus) const noexcept {
    const Node& node = nodes_[bus];
    return {.name = names_[bus],
            .parent = bus == 0 ? Bus{} : handle(node.parent),
            .gain = node.target_gain,
            .muted = node.settings.muted,
            .paused = node.settings.paused,
            .cutoff_hz = node.settings.cutoff_hz,
            .duck_gain = node.duck_gain,
            .pitch = node.settings.pitch};
}

void Buses::validate(Validation& check) const noexcept {
    for (std::uint32_t bus = 1; bus < size(); ++bus) {
        if (!live(bus)) continue;
        check.expect(parent(bus) < bus && live(parent(bus)), "a parent comes before its children");
        check.expect(effective_[bus].paused || !effective_[parent(bus)].paused, "a pause reaches the buses below");
    }
}

}  // namespace earful::detail
