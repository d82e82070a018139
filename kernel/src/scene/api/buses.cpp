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

void Scene::duck(Bus target, const DuckDef& def) {
    state_.refusals.require_idle();
    state_.ducking.add(target, def);
}

bool Scene::set_gain(Bus bus, float gain) noexcept {
    if (!valid_gain(gain)) return state_.refusals.bad_value(kBadGain);
    return change_bus(state_.refusals, state_.buses, bus, &BusSettings::gain, gain);
}

bool Scene::set_cutoff_hz(Bus bus, float cutoff_hz) noexcept {
    if (!(cutoff_hz >= limits::kMinCutoffHz)) return state_.refusals.bad_value("cutoff_hz must be 10 or more");
    return change_bus(state_.refusals, state_.buses, bus, &BusSettings::cutoff_hz, cutoff_hz);
}

bool Scene::set_muted(Bus bus, bool muted) noexcept {
    return change_bus(state_.refusals, state_.buses, bus, &BusSettings::muted, muted);
}

bool Scene::pause(Bus bus) noexcept {
    state_.routing.recheck_pauses();

    return change_bus(state_.refusals, state_.buses, bus, &BusSettings::paused, true);
}

bool Scene::resume(Bus bus) noexcept {
    state_.routing.recheck_pauses();

    return change_bus(state_.refusals, state_.buses, bus, &BusSettings::paused, false);
}

Bus Scene::master_bus() const noexcept { return state_.buses.handle(0); }

std::optional<BusInfo> Scene::info(Bus bus) const noexcept {
    const std::uint32_t index = state_.buses.find(bus);
    return index != kNone ? std::optional(state_.buses.info(index)) : std::nullopt;
}

}  // namespace earful
