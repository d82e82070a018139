// Listing and finding sounds, buses and emitters.
#include <stdexcept>

#include "earful/detail/nearest.hpp"
#include "scene/scene_state.hpp"

namespace earful {

using namespace detail;

namespace {

[[noreturn]] void throw_not_found(std::string_view what, std::string_view name,
                                  std::span<const std::string_view> names) {
    std::string message = std::string("there is no ").append(what).append(" called '").append(name).append("'");
    if (const std::string nearest = nearest_names(name, names); !nearest.empty()) message.append("; ").append(nearest);
    throw std::out_of_range(message);
}

}  // namespace

std::string_view Scene::name(Sound sound) const noexcept {
    const std::uint32_t index = state_.sounds.find(sound);
    return index != kNone ? state_.sounds[index].name : std::string_view{};
}

Sound Scene::find_sound(std::string_view name) const noexcept {
    const std::uint32_t index = state_.sounds.find(name);
    return index != kNone ? state_.sounds.handle(index) : Sound{};
}

Bus Scene::find_bus(std::string_view name) const noexcept {
    const std::uint32_t index = state_.buses.find(name);
    return index != kNone ? state_.buses.handle(index) : Bus{};
}

Sound Scene::sound(std::string_view name) const {
    if (const Sound found = find_sound(name)) return found;
    std::vector<std::string_view> names;
    for (const Sound other : sounds()) {
        if (!this->name(other).empty()) names.push_back(this->name(other));
    }
    throw_not_found("sound", name, names);
}

Bus Scene::bus(std::string_view name) const {
    if (const Bus found = find_bus(name)) return found;
    std::vector<std::string_view> names;
    for (const Bus other : buses()) names.push_back(state_.buses.info(state_.buses.find(other)).name);
    throw_not_found("bus", name, names);
}

std::vector<Sound> Scene::sounds() const {
    std::vector<Sound> all;
    for (std::uint32_t index = 0; index < state_.sounds.slots(); ++index) {
        if (const Sound sound = state_.sounds.handle(index); contains(sound)) all.push_back(sound);
    }
    return all;
}

std::vector<Bus> Scene::buses() const {
    std::vector<Bus> all;
    for (std::uint32_t index = 0; index < state_.buses.size(); ++index) {
        if (state_.buses.live(index)) all.push_back(state_.buses.handle(index));
    }
    return all;
}

std::size_t Scene::emitters(std::span<Emitter> out, const EmitterFilter& filter) const noexcept {
    const SceneState& s = state_;
    const std::uint32_t sound = s.sounds.find(filter.sound);
    const std::uint32_t bus = s.buses.find(filter.bus);
    if (bus == kNone || (filter.sound && sound == kNone)) return 0;
    std::size_t count = 0;
    const auto list = [&](Row row) {
        if (s.pool.has(row, kLayer) || s.timelines.life(row) == Life::stopped) return;
        if (filter.bus && !s.bus_control.plays_through(row, bus)) return;
        if (count < out.size()) out[count] = s.pool.handle(row);
        ++count;
    };
    if (filter.sound) {
        s.groups.for_each_emitter(sound, list);
    } else {
        s.pool.for_each_row(list);
    }
    return count;
}

std::vector<Emitter> Scene::emitters(const EmitterFilter& filter) const {
    std::vector<Emitter> all(emitters({}, filter));
    emitters(all, filter);
    return all;
}

}  // namespace earful
