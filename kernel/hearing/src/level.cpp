#include <atomic>
#include <stdexcept>
#include <string>

#include "earful/hearing.hpp"
#include "field.hpp"

namespace earful::hearing {
namespace {

using detail::Entry;
using detail::LevelState;

// One count for all levels, so that a handle means nothing to any level but its own.
std::uint64_t next_id() noexcept {
    static std::atomic<std::uint64_t> count{0};
    return ++count;
}

std::uint64_t add(LevelState& level, LevelState::Entries& entries, Entry entry) {
    const auto added = entries.emplace_hint(entries.end(), next_id(), std::move(entry));
    level.index.insert(added->second);
    ++level.revision;
    return added->first;
}

bool remove(LevelState& level, LevelState::Entries& entries, std::uint64_t id) {
    const auto found = entries.find(id);
    if (found == entries.end()) return false;
    level.index.remove(found->second);
    entries.erase(found);
    ++level.revision;
    return true;
}

const Entry& look_up(const LevelState::Entries& entries, std::uint64_t id, const char* kind) {
    const auto found = entries.find(id);
    if (found == entries.end()) throw std::invalid_argument(std::string("the ") + kind + " is not in this level");
    return found->second;
}

template <class Id>
std::vector<Id> handles(const LevelState::Entries& entries) {
    std::vector<Id> all;
    all.reserve(entries.size());
    for (const auto& entry : entries) all.push_back({entry.first});
    return all;
}

}  // namespace

Level::Level() : state_(std::make_shared<LevelState>()) {}

Wall Level::add_wall(std::span<const Point> polygon) {
    return {add(*state_, state_->walls, {.shape = detail::make_wall(polygon)})};
}

Wall Level::add_rectangle(Point corner, Point opposite) {
    return add_wall(std::array{corner, Point{opposite.x, corner.y}, opposite, Point{corner.x, opposite.y}});
}

Door Level::add_door(const DoorDef& def) {
    if (std::isnan(def.loss) || def.loss < 0 || def.loss > 1) throw std::invalid_argument("loss must be from 0 to 1");
    return {add(*state_, state_->doors,
                {.shape = detail::make_door(def.start, def.end), .is_door = true, .open = def.open, .loss = def.loss})};
}

bool Level::remove_wall(Wall wall) { return remove(*state_, state_->walls, wall.id); }
bool Level::remove_door(Door door) { return remove(*state_, state_->doors, door.id); }

bool Level::set_open(Door door, bool open) noexcept {
    const auto found = state_->doors.find(door.id);
    if (found == state_->doors.end()) return false;
    if (found->second.open != open) ++state_->revision;
    found->second.open = open;
    return true;
}

std::size_t Level::wall_count() const noexcept { return state_->walls.size(); }
std::size_t Level::door_count() const noexcept { return state_->doors.size(); }
std::vector<Wall> Level::walls() const { return handles<Wall>(state_->walls); }
std::vector<Door> Level::doors() const { return handles<Door>(state_->doors); }

Polygon Level::polygon(Wall wall) const { return look_up(state_->walls, wall.id, "wall").shape->given; }

DoorDef Level::door(Door door) const {
    const Entry& entry = look_up(state_->doors, door.id, "door");
    return {.start = entry.shape->given[0], .end = entry.shape->given[1], .loss = entry.loss, .open = entry.open};
}

Ripple Level::ripple(Point origin, double radius, Mode mode) const {
    detail::check_coordinates(origin, "origin");
    detail::check_radius(radius);
    if (mode != Mode::path && mode != Mode::connected) throw std::invalid_argument("mode must be path or connected");
    auto field = std::make_shared<detail::Field>();
    if (!field->spread(*state_, origin, radius, mode)) {
        throw std::invalid_argument("more than " + std::to_string(limits::kCornersInRange) +
                                    " corners are within the radius: make it smaller, or merge small walls");
    }
    return Ripple(std::move(field));
}

}  // namespace earful::hearing
