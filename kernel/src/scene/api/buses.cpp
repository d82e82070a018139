// Buses and ducking.
#include "scene/api/arguments.hpp"
#include "scene/scene_state.hpp"

namespace earful {

using namespace detail;

namespace {

template <class Value>
bool change_bus(Refusals& refusals, Buses& buses, Bus bus, Value BusSettings::*field, Value value) {
    const std::uint32_t index = buses.find(bus);
    if (!refusals.idle() || index == kNone) return false;
    buses.edit(index).*field = value;
    return true;
}

}  // namespace

Bus Scene::add_bus(std::string_view name, Bus parent) {
    state_.refusals.require_idle();
    return state_.buses.handle(state_.buses.add(name, state_.buses.find(parent)));
}

Bus Scene::add_bus(std::string_view name, Bus parent, const Effects& effects) {
    const Bus bus = add_bus(name, parent);
    try {
        set_effects(bus, effects);
    } catch (...) {
        state_.buses.remove(state_.buses.find(bus));
        throw;
    }
    return bus;
}

bool Scene::remove_bus(Bus bus) {
    SceneState& s = state_;
    s.refusals.require_idle();
    const std::uint32_t index = s.buses.find(bus);
    if (index == kNone) return false;
    if (index == 0) reject("bus", "the master cannot be removed");
    if (!s.graph.empty()) {
        AudioGraph::Edit edit(s.graph, "bus");
        edit.remove_bus(index);
        edit.apply();
    }
    s.bus_control.remove(index);
    s.ducking.forget_removed_buses();
    return true;
}

void Scene::duck(Bus target, const DuckDef& def) {
    state_.refusals.require_idle();
    state_.ducking.add(target, def);
}

bool Scene::remove_duck(Bus target, Bus by) {
    state_.refusals.require_idle();
    return state_.ducking.remove(target, by);
}

std::optional<DuckDef> Scene::find_duck(Bus target, Bus by) const noexcept { return state_.ducking.find(target, by); }

bool Scene::fade_to(Bus bus, float gain, double seconds) noexcept {
    SceneState& s = state_;
    if (!valid_gain(gain)) return s.refusals.bad_value(kBadGain);
    if (!valid_fade(seconds)) return s.refusals.bad_value(kBadSeconds);
    const std::uint32_t index = s.buses.find(bus);
    if (!s.refusals.idle() || index == kNone) return false;
    s.buses.fade_to(index, gain, seconds);
    return true;
}

bool Scene::set_gain(Bus bus, float gain) noexcept { return fade_to(bus, gain, 0); }

bool Scene::set_pitch(Bus bus, float pitch) noexcept {
    if (!valid_pitch(pitch)) return state_.refusals.bad_value(kBadPitch);
    return change_bus(state_.refusals, state_.buses, bus, &BusSettings::pitch, pitch);
}

bool Scene::stop(Bus bus, double fade) noexcept {
    SceneState& s = state_;
    if (!valid_fade(fade)) return s.refusals.bad_value(kBadFade);
    const std::uint32_t index = s.buses.find(bus);
    if (!s.refusals.idle() || index == kNone) return false;
    const auto frames = std::uint32_t(s.context.format.pace.frames(fade));
    const Clock::Freeze freeze(s.clock);
    s.bus_control.for_each_part_on(index, [&](Row row) {
        if (frames == 0) {
            s.timelines.stop(row, EndReason::stopped);
        } else {
            s.timelines.fade_out(row, frames);
        }
    });
    return true;
}

bool Scene::set_cutoff_hz(Bus bus, float cutoff_hz) noexcept {
    if (!valid_cutoff(cutoff_hz)) return state_.refusals.bad_value(kBadCutoff);
    return change_bus(state_.refusals, state_.buses, bus, &BusSettings::cutoff_hz, cutoff_hz);
}

bool Scene::set_muted(Bus bus, bool muted) noexcept {
    return change_bus(state_.refusals, state_.buses, bus, &BusSettings::muted, muted);
}

bool Scene::pause(Bus bus) noexcept {
    return change_bus(state_.refusals, state_.buses, bus, &BusSettings::paused, true);
}

bool Scene::resume(Bus bus) noexcept {
    return change_bus(state_.refusals, state_.buses, bus, &BusSettings::paused, false);
}

Bus Scene::master_bus() const noexcept { return state_.buses.handle(0); }

std::optional<BusInfo> Scene::info(Bus bus) const noexcept {
    const std::uint32_t index = state_.buses.find(bus);
    if (index == kNone) return std::nullopt;
    BusInfo info = state_.buses.info(index);
    if (const GraphLayout::Node* const node = state_.graph.node_of(index)) {
        info.buffered = true;
        info.metered = node->meter != nullptr;
        info.position = node->position;
        info.spread = node->spread;
    }
    return info;
}

}  // namespace earful
