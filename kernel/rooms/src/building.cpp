#include "acoustics.hpp"
#include "earful/limits.hpp"
#include "portals.hpp"
#include "tracer.hpp"
#include "walls.hpp"
#include "words.hpp"

namespace earful::rooms {

using namespace detail;

struct Building::Scratch {
    Scratch() {
        portals.reserve(limits::kWays + 1);
        route.reserve(limits::kWays + 3);
    }

    Search search{limits::kWays};
    Tracer tracer{limits::kWays};
    std::vector<Portal> portals;
    std::vector<Position> route;
};

namespace {

void require_coordinates(std::initializer_list<double> values) {
    for (const double value : values) require_range("coordinates", value, -limits::kCoordinate, limits::kCoordinate);
}

RoomRecord checked_room(const RoomDef& def) {
    const Shape& shape = def.shape;
    require_coordinates({shape.bottom, shape.top});
    for (const auto [x, z] : shape.floor) require_coordinates({x, z});
    if (shape.top - shape.bottom < 0.999 * limits::kSmallest)
        throw std::invalid_argument("it has no volume: its top must be at least 0.05 above its bottom");
    require_range("wall_loss_db", def.wall_loss_db, 0, limits::kLossDb);
    Outline outline = checked_outline(shape.floor);
    RoomRecord room{{next_id()}, def, {}, acoustics_of(def, outline), {}, {}};
    room.def.shape.floor.clear();
    for (const Point& vertex : outline) room.def.shape.floor.push_back({vertex.x, vertex.z});
    room.outline = std::move(outline);
    return room;
}

Site checked_site(const Model& model, const PortalDef& def) {
    require_coordinates({def.corner.x, def.corner.y, def.corner.z, def.opposite.x, def.opposite.y, def.opposite.z});
    require_range("closed_loss_db", def.closed_loss_db, 0, limits::kLossDb);
    require_range("openness", def.openness, 0, 1);
    if (const std::optional<Site> site = find_site(model, def)) return *site;
    const Point size = Point::of(def.opposite) - Point::of(def.corner);
    const auto spans = [](double extent) { return std::abs(extent) >= limits::kSmallest; };
    const bool has_area = spans(size.y) ? spans(length(on_ground(size))) : spans(size.x) && spans(size.z);
    throw std::invalid_argument(has_area ? "it is in no wall: it must lie wholly within one wall, floor or ceiling"
                                         : "it has no area: give opposite corners, at least 0.05 apart each way");
}

auto& record_of(auto& records, std::uint64_t id, const char* kind) {
    const auto found = records.find(id);
    if (found == records.end()) throw std::invalid_argument(text_of("the ", kind, " is not in this building"));
    return found->second;
}

template <class Id>
std::vector<Id> handles_of(const auto& records) {
    std::vector<Id> all;
    all.reserve(records.size());
    for (const auto& record : records) all.push_back({record.first});
    return all;
}

void change_room(Model& model, Room handle, const auto& change) {
    RoomRecord& room = record_of(model.rooms, handle.id, "room");
    RoomDef def = room.def;
    change(def);
    room.acoustics = about([&] { return room_text(def.name); }, [&] { return acoustics_of(def, room.outline); });
    room.def.decay = def.decay;
    room.def.wet = def.wet;
}

}  // namespace

Shape box(const Position& corner, const Position& opposite) {
    const bool rising = corner.y < opposite.y;  // no std::min, which could drop a NaN
    return {{{corner.x, corner.z}, {opposite.x, corner.z}, {opposite.x, opposite.z}, {corner.x, opposite.z}},
            rising ? corner.y : opposite.y,
            rising ? opposite.y : corner.y};
}

Building::Building() : model_(std::make_shared<Model>()), scratch_(std::make_unique<Scratch>()) {}
Building::Building(Building&&) noexcept = default;
Building& Building::operator=(Building&&) noexcept = default;
Building::~Building() = default;

Room Building::add_room(const RoomDef& def) {
    Model& model = *model_;
    RoomRecord coming;
    std::vector<Outline> pieces;
    std::vector<std::uint64_t> portals;
    about([&] { return room_text(def.name); },
          [&] {
              if (model.rooms.size() == limits::kRooms)
                  throw std::invalid_argument(text_of("a building has at most ", limits::kRooms, " rooms"));
              coming = checked_room(def);
              pieces = convex_pieces(coming.outline);
              require_clear(model, coming, pieces);
              for (const std::uint64_t id : model.portal_tree.meeting(room_bounds(coming))) {
                  const PortalDef& portal = model.portals.at(id).given;
                  const auto site =
                      about([&] { return portal_text(portal); }, [&] { return find_site(model, portal, &coming); });
                  if (site && (site->first == &coming || site->second == &coming)) portals.push_back(id);
              }
          });

    RoomRecord& room = model.rooms.emplace(coming.handle.id, coming).first->second;
    raise_walls(model, room, pieces);
    for (const std::uint64_t id : portals) {
        PortalRecord& portal = model.portals.at(id);
        unlink_portal(model, portal);
        link_portal(model, {id}, portal, *find_site(model, portal.given));
    }
    return room.handle;
}

Portal Building::add_portal(const PortalDef& def) {
    Model& model = *model_;
    if (model.portals.size() == limits::kPortals)
        throw std::invalid_argument(text_of("a building has at most ", limits::kPortals, " portals"));
    const Site site = about([&] { return portal_text(def); }, [&] { return checked_site(model, def); });
    const Portal handle{next_id()};
    PortalRecord& portal = model.portals[handle.id];
    portal.given = def;
    portal.leaf = model.portal_tree.insert(portal_reach(def), handle.id);
    link_portal(model, handle, portal, site);
    return handle;
}

bool Building::remove_room(Room handle) {
    Model& model = *model_;
    const auto found = model.rooms.find(handle.id);
    if (found == model.rooms.end()) return false;
    std::vector<std::pair<Portal, Site>> kept;
    for (const std::uint64_t id : model.portal_tree.meeting(room_bounds(found->second))) {
        PortalRecord& portal = model.portals.at(id);
        const auto [def, first, second] = portal.info;
        if (first != handle && second != handle) continue;
        if (!second || first == second) {
            remove_portal({id});
            continue;
        }
        // It stays in the other room's face, and is looked for there from now on.
        Site site = portal.site;
        if (first == handle) site = turned_round(site);
        site.second = nullptr;
        site.gap = 0;
        portal.given.corner = site.shape.corner(0).position();
        portal.given.opposite = site.shape.corner(3).position();
        unlink_portal(model, portal);
        kept.emplace_back(Portal{id}, site);
    }
    pull_down_walls(model, found->second);
    model.rooms.erase(found);
    for (const auto& [portal, site] : kept) link_portal(model, portal, model.portals.at(portal.id), site);
    return true;
}

bool Building::remove_portal(Portal portal) {
    const auto found = model_->portals.find(portal.id);
    if (found == model_->portals.end()) return false;
    unlink_portal(*model_, found->second);
    model_->portal_tree.remove(found->second.leaf);
    model_->portals.erase(found);
    return true;
}

void Building::set_decay(Room room, const std::optional<Bands>& decay) {
    change_room(*model_, room, [&](RoomDef& def) { def.decay = decay; });
}

void Building::set_wet(Room room, std::optional<double> wet) {
    change_room(*model_, room, [&](RoomDef& def) { def.wet = wet; });
}

bool Building::set_openness(Portal portal, double openness) noexcept {
    const auto found = model_->portals.find(portal.id);
    if (found == model_->portals.end() || !(openness >= 0 && openness <= 1)) return false;
    if (openness != found->second.given.openness) apply_openness(*model_, found->second, openness);
    return true;
}

Room Building::room_at(const Position& point) const noexcept {
    if (!within(Point::of(point), earful::limits::kCoordinate)) return {};
    const RoomRecord* room = model_->cells[model_->cell_at(Point::of(point))].room;
    return room != nullptr ? room->handle : Room{};
}

Arrival Building::arrival(const Position& source, const Position& listener, const Rolloff* rolloff) noexcept {
    const Point from = Point::of(source);
    const Point to = Point::of(listener);
    Arrival arrival{.apparent_position = source};
    if (!within(from, earful::limits::kCoordinate) || !within(to, earful::limits::kCoordinate)) return arrival;

    auto& [search, tracer, portals, route] = *scratch_;
    search.spread(*model_, to, from);
    DistanceGain gain{.context = rolloff};
    if (rolloff != nullptr) {
        gain.function = [](const void* context, float distance) noexcept {
            return static_cast<const Rolloff*>(context)->gain(
                std::min<float>(distance, earful::limits::kCoordinate / 2));
        };
    }
    const Trace trace = tracer.trace(search, from, model_->cell_at(from), gain, kInfinity);
    arrival.complete = search.horizon() == kInfinity;
    if (trace.way == kNone) return arrival;

    portals.clear();
    for (const Way* way = &search.ways()[trace.way]; way->opening != nullptr; way = &search.ways()[way->parent]) {
        if (way->opening->kind == Opening::Kind::portal) portals.push_back(way->opening->portal);
        if (way->opening->kind == Opening::Kind::wall) ++arrival.walls;
    }
    route.clear();
    for (const Point& point : tracer.route(search, from, trace.way)) route.push_back(point.position());
    arrival.gain = trace.gain;
    arrival.transmission = trace.transmission;
    arrival.length = trace.length;
    if (trace.way != 0) arrival.apparent_position = (to + unit(trace.heading) * trace.range).position();
    if (trace.octaves > kNoMuffling) arrival.cutoff_hz = earful::limits::kOpenCutoffHz * std::exp2(-trace.octaves);
    arrival.portals = portals;
    arrival.route = route;
    return arrival;
}

bool Building::contains(Room room) const noexcept { return model_->rooms.contains(room.id); }
bool Building::contains(Portal portal) const noexcept { return model_->portals.contains(portal.id); }
std::size_t Building::room_count() const noexcept { return model_->rooms.size(); }
std::size_t Building::portal_count() const noexcept { return model_->portals.size(); }
std::vector<Room> Building::rooms() const { return handles_of<Room>(model_->rooms); }
std::vector<Portal> Building::portals() const { return handles_of<Portal>(model_->portals); }
const RoomDef& Building::definition(Room room) const { return record_of(model_->rooms, room.id, "room").def; }
Acoustics Building::acoustics(Room room) const { return record_of(model_->rooms, room.id, "room").acoustics; }
PortalInfo Building::info(Portal portal) const { return record_of(model_->portals, portal.id, "portal").info; }

}  // namespace earful::rooms
