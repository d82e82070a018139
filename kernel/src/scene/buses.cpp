#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "scene/stages.hpp"

namespace earful {

using namespace detail;

namespace {

Bus handle_of(std::size_t index) { return {index + 1}; }

void work_out_effects(Buses& buses) {
    for (std::size_t index = 0; index < buses.settings.size(); ++index) {
        const BusSettings& bus = buses.settings[index];
        const BusEffect above = index == 0 ? BusEffect{} : buses.effects[bus.parent];
        buses.effects[index] = {std::min(bus.muted ? 0 : above.gain * bus.gain * bus.duck_gain, limits::kGain),
                                bus.cutoff_hz < limits::kOpenCutoffHz
                                    ? std::max(above.closed, octaves_below_open(bus.cutoff_hz))
                                    : above.closed,
                                above.paused || bus.paused};
    }
}

template <class Value>
bool change(SceneState& s, Bus bus, Value BusSettings::*field, Value value) {
    const std::uint32_t index = bus_index(s, bus);
    if (!s.idle() || index == kNone) return false;
    s.buses.settings[index].*field = value;
    s.buses.changed = true;
    return true;
}

bool set_paused(SceneState& s, Bus bus, bool paused) {
    if (!change(s, bus, &BusSettings::paused, paused)) return false;
    return s.buses.pause_changed = true;
}

}  // namespace

std::uint32_t detail::bus_index(const SceneState& s, Bus bus) noexcept {
    return bus.id > s.buses.settings.size() ? kNone : bus ? std::uint32_t(bus.id - 1) : 0;
}

void detail::apply_buses(SceneState& s) noexcept {
    if (s.buses.changed) work_out_effects(s.buses);
    for (std::uint32_t index = 1; s.buses.pause_changed && index < s.sounds.records.size(); ++index) {
        const bool paused = s.buses.effects[s.sounds.ranks[index].bus].paused;
        if (paused == s.sounds.records[index].bus_paused) continue;
        s.sounds.records[index].bus_paused = paused;
        s.pool.for_each_row(index, [&](Row row) { s.pool.set_flag(row, kBusPaused, paused), s.pool.wake(row); });
    }
    // A group's fade is its own row's, and stands still when all its layers do.
    for (std::size_t i = 0; s.buses.pause_changed && i < s.groups.playing.size(); ++i) {
        const Group& group = s.groups.all[s.groups.playing[i]];
        bool paused = true;
        s.for_each_layer(group, [&](Row row, std::uint32_t) { paused = paused && s.pool.has(row, kBusPaused); });
        s.pool.set_flag(s.pool.row_of(group.slot), kBusPaused, paused), s.pool.wake(s.pool.row_of(group.slot));
    }
    s.buses.changed = s.buses.pause_changed = false;
}

void detail::duck_buses(SceneState& s, double dt) noexcept {
    Buses& buses = s.buses;
    if (buses.ducks.empty()) return;
    for (BusSettings& bus : buses.settings) bus.voiced = false, bus.duck_gain = 1;
    for (const Seat& seat : s.seats) {
        if (!s.pool.has(seat.row, kWaiting)) buses.settings[s.sounds.ranks[seat.sound].bus].voiced = true;
    }
    for (std::size_t index = buses.settings.size() - 1; index > 0; --index) {
        if (buses.settings[index].voiced) buses.settings[buses.settings[index].parent].voiced = true;
    }
    for (Duck& duck : buses.ducks) {
        const bool down = buses.settings[duck.by].voiced;
        const double seconds = down ? duck.attack : duck.release, step = dt < seconds ? dt / seconds : 1;
        if (!buses.effects[duck.target].paused) duck.amount = std::clamp(duck.amount + (down ? step : -step), 0.0, 1.0);
        if (duck.amount > 0)
            buses.settings[duck.target].duck_gain *= std::pow(10.0f, float(duck.amount) * duck.depth_db / 20);
    }
    work_out_effects(buses);
}

Bus Scene::add_bus(std::string_view name, Bus parent) {
    state_.require_idle();
    Buses& buses = state_.buses;
    const std::uint32_t above = bus_index(state_, parent);
    if (above == kNone) reject("parent", "not a bus of this scene");
    if (name.empty()) reject("name", "a bus needs one");
    if (std::find(buses.names.begin(), buses.names.end(), name) != buses.names.end()) {
        reject("name", "there is already a bus called '" + std::string(name) + "'");
    }
    const std::size_t index = buses.settings.size();
    if (index == limits::kBuses) reject("bus", "a scene holds at most 4096");
    if (index == buses.settings.capacity()) buses.effects.reserve(2 * index), buses.settings.reserve(2 * index);
    buses.names.emplace_back(name);
    buses.settings.push_back({.parent = above});
    buses.effects.push_back(buses.effects[above]);
    return handle_of(index);
}

void Scene::duck(Bus target, const DuckDef& def) {
    state_.require_idle();
    const Duck duck{bus_index(state_, target), bus_index(state_, def.by), def.depth_db, def.attack, def.release};
    if (duck.target == kNone) reject("target", "not a bus of this scene");
    if (duck.by == kNone) reject("by", "not a bus of this scene");
    const auto holds = [&](std::uint32_t upper, std::uint32_t bus) {
        while (bus > upper) bus = state_.buses.settings[bus].parent;
        return bus == upper;
    };
    if (holds(duck.by, duck.target) || holds(duck.target, duck.by))
        reject("by", "a bus cannot duck itself, or one above or below it");
    require_within("depth_db", def.depth_db, -120, 0);
    require_within("attack", def.attack, 0, limits::kFadeSeconds);
    require_within("release", def.release, 0, limits::kFadeSeconds);

    for (Duck& old : state_.buses.ducks) {
        if (old.target != duck.target || old.by != duck.by) continue;
        old.depth_db = duck.depth_db, old.attack = duck.attack, old.release = duck.release;
        return;
    }
    state_.buses.ducks.push_back(duck);
}

bool Scene::set_gain(Bus bus, float gain) noexcept {
    if (!within(gain, 0, limits::kGain)) return state_.refuse("gain must be from 0 to 10000");
    return change(state_, bus, &BusSettings::gain, gain);
}

bool Scene::set_cutoff_hz(Bus bus, float cutoff_hz) noexcept {
    if (!(cutoff_hz >= limits::kMinCutoffHz)) return state_.refuse("cutoff_hz must be 10 or more");
    return change(state_, bus, &BusSettings::cutoff_hz, cutoff_hz);
}

bool Scene::set_muted(Bus bus, bool muted) noexcept { return change(state_, bus, &BusSettings::muted, muted); }
bool Scene::pause(Bus bus) noexcept { return set_paused(state_, bus, true); }
bool Scene::resume(Bus bus) noexcept { return set_paused(state_, bus, false); }
Bus Scene::master_bus() const noexcept { return handle_of(0); }

std::optional<BusInfo> Scene::info(Bus bus) const noexcept {
    const std::uint32_t index = bus_index(state_, bus);
    if (index == kNone) return std::nullopt;
    const BusSettings& own = state_.buses.settings[index];
    return BusInfo{state_.buses.names[index],
                   index == 0 ? Bus{} : handle_of(own.parent),
                   own.gain,
                   own.muted,
                   own.paused,
                   own.cutoff_hz,
                   own.duck_gain};
}

}  // namespace earful
