#include <cmath>

#include "listing.hpp"

#if EARFUL_HAS_ROOMS
#include "earful/rooms.hpp"
#endif

using namespace earful;
using namespace earful::c;

// A test holds these to the C++ defaults, whose header a build without rooms does not have.
void earful_room_def_init(earful_room_def* def, size_t size) {
    write_struct(def, size, {0, "", {}, {}, nullptr, 0, {0.2, 0.2, 0.2}, nullptr, nullptr, 35, nullptr, nullptr});
}
void earful_portal_def_init(earful_portal_def* def, size_t size) { write_struct(def, size, {0, {}, {}, 20, 1, true}); }
void earful_building_attach_def_init(earful_building_attach_def* def, size_t size) {
    write_struct(def, size, {0, {}, 4, 192});
}

#if EARFUL_HAS_ROOMS

struct earful_building {
    rooms::Building building;
};

namespace {

auto& building_of(auto* building) { return required(building, "building")->building; }

earful_bands bands_to_c(const rooms::Bands& bands) noexcept { return {bands.low, bands.mid, bands.high}; }

std::optional<rooms::Bands> bands_of(const earful_bands* bands) noexcept {
    if (bands == nullptr) return std::nullopt;
    return rooms::Bands{bands->low, bands->mid, bands->high};
}

std::optional<double> wet_of(const double* wet) noexcept { return wet != nullptr ? std::optional(*wet) : std::nullopt; }

rooms::RoomDef room_def_of(const earful_room_def& def) {
    rooms::Shape shape = rooms::box(to_cpp(def.corner), to_cpp(def.opposite));
    if (def.floor != nullptr) {
        if (def.floor_count > rooms::limits::kFloorVertices)
            throw std::invalid_argument("floor_count is more than " + std::to_string(rooms::limits::kFloorVertices));
        shape.floor.clear();
        for (const auto [x, z] : std::span(def.floor, def.floor_count)) shape.floor.push_back({x, z});
    }
    return {def.name != nullptr ? def.name : "",
            std::move(shape),
            *bands_of(&def.absorption),
            bands_of(def.floor_absorption),
            bands_of(def.ceiling_absorption),
            def.wall_loss_db,
            bands_of(def.decay),
            wet_of(def.wet)};
}

bool both_finite(earful_position a, earful_position b) noexcept {
    return std::isfinite(a.x + a.y + a.z + b.x + b.y + b.z);
}

earful_arrival arrival_to_c(const rooms::Arrival& heard) noexcept {
    return {0,
            heard.gain,
            heard.transmission,
            heard.length,
            to_c<earful_position>(heard.apparent_position),
            heard.cutoff_hz,
            reinterpret_cast<const earful_portal*>(heard.portals.data()),
            heard.portals.size(),
            reinterpret_cast<const earful_position*>(heard.route.data()),
            heard.route.size(),
            heard.walls,
            heard.complete};
}

template <class Use>
earful_status with_attach_info(const earful_building* building, const earful_engine* engine, const Use& use) noexcept {
    return guarded([&] {
        const auto info = building_of(building).attach_info(required(engine, "engine")->engine.scene());
        if (info) use(*info);
        return info ? EARFUL_OK : EARFUL_STALE;
    });
}

}  // namespace

earful_status earful_material(const char* name, earful_bands* absorption) {
    return guarded([&] { *required(absorption, "absorption") = bands_to_c(rooms::material(required(name, "name"))); });
}

earful_status earful_material_names(const char** names, size_t capacity, size_t* count) {
    return guarded([&] {
        std::vector<const char*> all;
        for (const std::string_view name : rooms::material_names()) all.push_back(name.data());
        copy_list(all, names, capacity, count);
    });
}

earful_status earful_building_create(earful_building** building) {
    return guarded([&] {
        auto& made = result(building, "building");
        made = new earful_building;
    });
}

void earful_building_destroy(earful_building* building) { delete building; }

earful_status earful_building_add_room(earful_building* building, const earful_room_def* def, earful_room* room) {
    return guarded([&] {
        auto& made = result(room, "room");
        made.id = building_of(building).add_room(room_def_of(read(def, earful_room_def_init))).id;
    });
}

earful_status earful_building_add_portal(earful_building* building, const earful_portal_def* def,
                                         earful_portal* portal) {
    return guarded([&] {
        auto& made = result(portal, "portal");
        const auto d = read(def, earful_portal_def_init);
        const rooms::PortalDef whole{to_cpp(d.corner), to_cpp(d.opposite), d.closed_loss_db, d.openness, d.walkable};
        made.id = building_of(building).add_portal(whole).id;
    });
}

earful_status earful_building_remove_room(earful_building* building, earful_room room) {
    return guarded([&] { return building_of(building).remove_room({room.id}) ? EARFUL_OK : EARFUL_STALE; });
}

earful_status earful_building_remove_portal(earful_building* building, earful_portal portal) {
    return guarded([&] { return building_of(building).remove_portal({portal.id}) ? EARFUL_OK : EARFUL_STALE; });
}

earful_status earful_building_set_decay(earful_building* building, earful_room room, const earful_bands* decay) {
    return guarded([&] { building_of(building).set_decay({room.id}, bands_of(decay)); });
}

earful_status earful_building_set_wet(earful_building* building, earful_room room, const double* wet) {
    return guarded([&] { building_of(building).set_wet({room.id}, wet_of(wet)); });
}

earful_status earful_building_attach(const earful_building* building, earful_engine* engine,
                                     const earful_building_attach_def* def) {
    return guarded([&] {
        const auto d = read(def, earful_building_attach_def_init);
        building_of(building).attach(required(engine, "engine")->engine.scene(), {d.reverbs, to_cpp(d.bus), d.ways});
    });
}

earful_status earful_building_detach(const earful_building* building, earful_engine* engine) {
    return guarded([&] {
        return building_of(building).detach(required(engine, "engine")->engine.scene()) ? EARFUL_OK : EARFUL_STALE;
    });
}

earful_status earful_building_reverbs(const earful_building* building, const earful_engine* engine,
                                      earful_lease* reverbs, size_t capacity, size_t* count) {
    return with_attach_info(building, engine,
                            [&](const auto& info) { copy_list(info.reverbs, reverbs, capacity, count); });
}

earful_status earful_building_horizon(const earful_building* building, const earful_engine* engine, double* horizon) {
    return with_attach_info(building, engine, [&](const auto& info) { *required(horizon, "horizon") = info.horizon; });
}

earful_status earful_building_set_openness(earful_building* building, earful_portal portal, double openness) {
    if (building == nullptr || !(openness >= 0 && openness <= 1)) return EARFUL_BAD_VALUE;
    return building->building.set_openness({portal.id}, openness) ? EARFUL_OK : EARFUL_STALE;
}

earful_room earful_building_room_at(const earful_building* building, earful_position point) {
    return {building != nullptr ? building->building.room_at(to_cpp(point)).id : 0};
}

earful_status earful_building_arrival(earful_building* building, earful_position source, earful_position listener,
                                      earful_arrival* arrival) {
    if (building == nullptr || !both_finite(source, listener)) return EARFUL_BAD_VALUE;
    const rooms::Arrival heard = building->building.arrival(to_cpp(source), to_cpp(listener));
    return fill(arrival, arrival_to_c(heard)) ? EARFUL_OK : EARFUL_BAD_VALUE;
}

earful_status earful_building_arrival_with(earful_building* building, earful_position source, earful_position listener,
                                           const earful_rolloff* rolloff, earful_arrival* arrival) {
    return guarded([&] {
        if (!both_finite(source, listener)) throw std::invalid_argument("source and listener must be finite");
        const Rolloff own = rolloff_to_cpp(*required(rolloff, "rolloff"));
        fill_or_throw(arrival, arrival_to_c(building_of(building).arrival(to_cpp(source), to_cpp(listener), &own)));
    });
}

earful_status earful_building_rooms(const earful_building* building, earful_room* rooms, size_t capacity,
                                    size_t* count) {
    return guarded([&] { copy_list(building_of(building).rooms(), rooms, capacity, count); });
}

earful_status earful_building_portals(const earful_building* building, earful_portal* portals, size_t capacity,
                                      size_t* count) {
    return guarded([&] { copy_list(building_of(building).portals(), portals, capacity, count); });
}

earful_status earful_building_room_info(const earful_building* building, earful_room room, earful_room_info* info) {
    return guarded([&] {
        if (!building_of(building).contains(rooms::Room{room.id})) return EARFUL_STALE;
        const rooms::RoomDef& def = building->building.definition({room.id});
        const rooms::Acoustics found = building->building.acoustics({room.id});
        fill_or_throw(info, {0, def.name.c_str(), reinterpret_cast<const earful_floor_point*>(def.shape.floor.data()),
                             def.shape.floor.size(), def.shape.bottom, def.shape.top, bands_to_c(def.absorption),
                             def.wall_loss_db, found.volume, found.surface, bands_to_c(found.decay), found.wet});
        return EARFUL_OK;
    });
}

earful_status earful_building_portal_info(const earful_building* building, earful_portal portal,
                                          earful_portal_info* info) {
    return guarded([&] {
        if (!building_of(building).contains(rooms::Portal{portal.id})) return EARFUL_STALE;
        const auto [def, first, second] = building->building.info({portal.id});
        fill_or_throw(info, {0,
                             to_c<earful_position>(def.corner),
                             to_c<earful_position>(def.opposite),
                             def.closed_loss_db,
                             def.openness,
                             {first.id},
                             {second.id},
                             def.walkable});
        return EARFUL_OK;
    });
}

#else

// Every build has every symbol, so that one set of bindings serves them all.
namespace {

template <class T = int>
earful_status no_rooms(T* made = nullptr) noexcept {
    if (made != nullptr) *made = {};
    return fail(EARFUL_NOT_BUILT, "earful was built with EARFUL_ROOMS off");
}

}  // namespace

earful_status earful_material(const char*, earful_bands*) { return no_rooms(); }
earful_status earful_material_names(const char**, size_t, size_t*) { return no_rooms(); }
earful_status earful_building_create(earful_building** building) { return no_rooms(building); }
void earful_building_destroy(earful_building*) {}
earful_status earful_building_add_room(earful_building*, const earful_room_def*, earful_room* room) {
    return no_rooms(room);
}
earful_status earful_building_add_portal(earful_building*, const earful_portal_def*, earful_portal* portal) {
    return no_rooms(portal);
}
earful_status earful_building_remove_room(earful_building*, earful_room) { return no_rooms(); }
earful_status earful_building_remove_portal(earful_building*, earful_portal) { return no_rooms(); }
earful_status earful_building_set_decay(earful_building*, earful_room, const earful_bands*) { return no_rooms(); }
earful_status earful_building_set_wet(earful_building*, earful_room, const double*) { return no_rooms(); }
earful_status earful_building_attach(const earful_building*, earful_engine*, const earful_building_attach_def*) {
    return no_rooms();
}
earful_status earful_building_detach(const earful_building*, earful_engine*) { return no_rooms(); }
earful_status earful_building_reverbs(const earful_building*, const earful_engine*, earful_lease*, size_t, size_t*) {
    return no_rooms();
}
earful_status earful_building_horizon(const earful_building*, const earful_engine*, double*) { return no_rooms(); }
earful_status earful_building_set_openness(earful_building*, earful_portal, double) { return no_rooms(); }
earful_room earful_building_room_at(const earful_building*, earful_position) { return {}; }
earful_status earful_building_arrival(earful_building*, earful_position, earful_position, earful_arrival*) {
    return no_rooms();
}
earful_status earful_building_arrival_with(earful_building*, earful_position, earful_position, const earful_rolloff*,
                                           earful_arrival*) {
    return no_rooms();
}
earful_status earful_building_rooms(const earful_building*, earful_room*, size_t, size_t*) { return no_rooms(); }
earful_status earful_building_portals(const earful_building*, earful_portal*, size_t, size_t*) { return no_rooms(); }
earful_status earful_building_room_info(const earful_building*, earful_room, earful_room_info*) { return no_rooms(); }
earful_status earful_building_portal_info(const earful_building*, earful_portal, earful_portal_info*) {
    return no_rooms();
}

#endif
