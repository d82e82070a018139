// Buildings, with their rooms and portals.
#include "binding.hpp"

namespace earful::web {
namespace {

using rooms::Bands;
using rooms::Building;
using rooms::Portal;
using rooms::Room;

Building& building_of(const Call& call) { return call.held<Building>(); }
Scene& scene_argument(const Call& call) { return unbox<WebEngine>(call["scene"], "Scene").engine.scene(); }
const rooms::RoomDef& room_def(const Call& call) { return building_of(call).definition({call.id}); }
rooms::Acoustics room_acoustics(const Call& call) { return building_of(call).acoustics({call.id}); }
rooms::PortalInfo portal_info(const Call& call) { return building_of(call).info(Portal{call.id}); }

Value bands_to_js(const Bands& bands) { return to_js(std::array{bands.low, bands.mid, bands.high}); }

std::optional<Bands> read_bands(Value value) {
    if (value.none()) return std::nullopt;
    if (!value.is("list")) return as<double>(value);
    const auto [low, mid, high] = as<Position>(value);
    return Bands(low, mid, high);
}

std::optional<Bands> read_absorption(Value value) {
    return value.is("string") ? rooms::material(read_text(value)) : read_bands(value);
}

rooms::Shape read_shape(const Call& call) {
    const bool by_corners = !call["corner"].none() || !call["opposite"].none();
    const bool by_floor = !call["floor"].none() || !call["bottom"].none() || !call["top"].none();
    if (by_corners == by_floor) throw WrongType("a room needs either two opposite corners, or floor, bottom and top");
    if (by_corners) return rooms::box(as<Position>(call["corner"]), as<Position>(call["opposite"]));
    return {read_numbers<rooms::FloorPoint, double>(call["floor"]), as<double>(call["bottom"]),
            as<double>(call["top"])};
}

Room add_room(const Call& call) {
    rooms::RoomDef def{.name = read_text(call["name"]), .shape = read_shape(call)};
    def.absorption = read_absorption(call["absorption"]).value_or(def.absorption);
    def.floor_absorption = read_absorption(call["floor_absorption"]);
    def.ceiling_absorption = read_absorption(call["ceiling_absorption"]);
    def.decay = read_bands(call["decay"]);
    read(call["wall_loss_db"], def.wall_loss_db);
    read(call["wet"], def.wet);
    return building_of(call).add_room(def);
}

Portal add_portal(const Call& call) {
    rooms::PortalDef def{as<Position>(call["corner"]), as<Position>(call["opposite"])};
    read(call["closed_loss_db"], def.closed_loss_db);
    read(call["openness"], def.openness);
    read(call["walkable"], def.walkable);
    return building_of(call).add_portal(def);
}

const Rolloff* rolloff_argument(const Call& call) {
    return call["rolloff"].none() ? nullptr : &unbox<Rolloff>(call["rolloff"]);
}

Value find_arrival(const Call& call) {
    const rooms::Arrival found =
        building_of(call).arrival(as<Position>(call["source"]), as<Position>(call["listener"]), rolloff_argument(call));
    return record({{"gain", found.gain},
                   {"length", found.length},
                   {"apparent_position", found.apparent_position},
                   {"portals", found.portals},
                   {"transmission", found.transmission},
                   {"cutoff_hz", found.cutoff_hz},
                   {"route", found.route},
                   {"walls", found.walls},
                   {"complete", found.complete}});
}

Value attach_info(const Call& call) {
    const std::optional<rooms::AttachInfo> info = building_of(call).attach_info(scene_argument(call));
    if (!info) return {kNull};
    const Ref reverbs = js::make_map();
    for (const rooms::Lease& lease : info->reverbs) js::insert(reverbs, to_js(lease.bus).ref, to_js(lease.room).ref);
    return record({{"reverbs", Value{reverbs}}, {"horizon", info->horizon}});
}

void bind_room() {
    const Class type("Room");
    type.property("name", [](const Call& call) { return room_def(call).name; });
    type.property("floor", [](const Call& call) {
        return list_of(room_def(call).shape.floor, [](rooms::FloorPoint point) {
            return std::array{point.x, point.z};
        });
    });
    type.property("bottom", [](const Call& call) { return room_def(call).shape.bottom; });
    type.property("top", [](const Call& call) { return room_def(call).shape.top; });
    type.property("absorption", [](const Call& call) { return bands_to_js(room_def(call).absorption); });
    type.property("wall_loss_db", [](const Call& call) { return room_def(call).wall_loss_db; });
    type.property("volume", [](const Call& call) { return room_acoustics(call).volume; });
    type.property("surface", [](const Call& call) { return room_acoustics(call).surface; });
    type.property(
        "decay", [](const Call& call) { return bands_to_js(room_acoustics(call).decay); },
        [](const Call& call, Value value) { building_of(call).set_decay({call.id}, read_bands(value)); });
    type.property(
        "wet", [](const Call& call) { return room_acoustics(call).wet; },
        [](const Call& call, Value value) { building_of(call).set_wet({call.id}, as<std::optional<double>>(value)); });
}

void set_openness(const Call& call, Value value) {
    if (building_of(call).set_openness({call.id}, as<double>(value))) return;
    portal_info(call);  // throws if it was removed
    throw std::invalid_argument("openness must be from 0 to 1");
}

void bind_portal() {
    const Class type("Portal");
    type.property("corners", [](const Call& call) {
        const rooms::PortalDef def = portal_info(call).def;
        return std::array{def.corner, def.opposite};
    });
    type.property("rooms", [](const Call& call) {
        const rooms::PortalInfo info = portal_info(call);
        return std::array{info.first, info.second};
    });
    type.property("closed_loss_db", [](const Call& call) { return portal_info(call).def.closed_loss_db; });
    type.property("walkable", [](const Call& call) { return portal_info(call).def.walkable; });
    type.property(
        "openness", [](const Call& call) { return portal_info(call).def.openness; },
        [](const Call& call, Value value) { set_openness(call, value); });
}

}  // namespace

void bind_rooms() {
    bind_room();
    bind_portal();
    const Class module("rooms");
    module.function("materials()", [](const Call& /*call*/) {
        const Ref materials = js::make_record();
        for (const std::string_view name : rooms::material_names()) {
            js::put(materials, name.data(), bands_to_js(rooms::material(name)).ref);
        }
        return Value{materials};
    });

    const Class type("Building");
    type.constructor(
        "()", [](const Call& /*call*/) { return Value{js::make_owner("Building", new Boxed<Building>, nullptr)}; });
    type.method(
        "add_room(name, corner, opposite, *, floor, bottom, top, absorption, floor_absorption, ceiling_absorption, "
        "wall_loss_db, decay, wet)",
        [](const Call& call) { return add_room(call); });
    type.method("add_portal(corner, opposite, *, closed_loss_db, openness, walkable)",
                [](const Call& call) { return add_portal(call); });
    type.method("remove_room(room)",
                [](const Call& call) { return building_of(call).remove_room(as<Room>(call["room"])); });
    type.method("remove_portal(portal)",
                [](const Call& call) { return building_of(call).remove_portal(as<Portal>(call["portal"])); });
    type.property("rooms", [](const Call& call) { return building_of(call).rooms(); });
    type.property("portals", [](const Call& call) { return building_of(call).portals(); });
    type.method("room_at(point)",
                [](const Call& call) { return building_of(call).room_at(as<Position>(call["point"])); });
    type.method("arrival(source, listener, rolloff)", [](const Call& call) { return find_arrival(call); });
    type.method("gains(source, listeners, rolloff)", [](const Call& call) {
        const auto source = as<Position>(call["source"]);
        const Rolloff* const rolloff = rolloff_argument(call);
        return list_of(read_numbers<Position, double>(call["listeners"]), [&](const Position& listener) {
            return building_of(call).arrival(source, listener, rolloff).gain;
        });
    });
    type.method("attach(scene, reverbs, bus, ways)", [](const Call& call) {
        Scene& scene = scene_argument(call);
        rooms::AttachDef def;
        read(call["reverbs"], def.reverbs);
        read(call["bus"], def.bus);
        read(call["ways"], def.ways);
        building_of(call).attach(scene, def);
    });
    type.method("detach(scene)", [](const Call& call) { return building_of(call).detach(scene_argument(call)); });
    type.method("attach_info(scene)", [](const Call& call) { return attach_info(call); });
}

}  // namespace earful::web
