// The native half of earful.rooms. python/earful/rooms.py wraps it, and is all that users see.
#include "earful/rooms.hpp"

#include <array>
#include <vector>

#include "handles.hpp"

namespace earful::python {
namespace {

using rooms::Bands;
using rooms::Building;
using ThreeBands = std::array<double, 3>;

Bands to_bands(const ThreeBands& bands) { return {bands[0], bands[1], bands[2]}; }
ThreeBands from_bands(const Bands& bands) { return {bands.low, bands.mid, bands.high}; }

std::optional<Bands> to_optional_bands(const std::optional<ThreeBands>& bands) {
    return bands ? std::optional(to_bands(*bands)) : std::nullopt;
}

Position to_finite_position(py::handle point, const char* name) {
    const Position p = to_position(point, name);
    if (!std::isfinite(p.x + p.y + p.z)) throw py::value_error(std::string(name) + " must be finite");
    return p;
}

template <class Handles>
py::list id_list(const Handles& handles) {
    py::list all;
    for (const auto handle : handles) all.append(handle.id);
    return all;
}

using FloorPlan = std::tuple<std::vector<std::array<double, 2>>, double, double>;

FloorPlan from_shape(const rooms::Shape& shape) {
    std::vector<std::array<double, 2>> floor;
    for (const auto [x, z] : shape.floor) floor.push_back({x, z});
    return {floor, shape.bottom, shape.top};
}

std::uint64_t add_room(Building& building, const std::string& name, const FloorPlan& plan, const ThreeBands& absorption,
                       const std::optional<ThreeBands>& floor_absorption,
                       const std::optional<ThreeBands>& ceiling_absorption, double wall_loss_db,
                       const std::optional<ThreeBands>& decay, std::optional<double> wet) {
    rooms::Shape shape{{}, std::get<1>(plan), std::get<2>(plan)};
    for (const auto [x, z] : std::get<0>(plan)) shape.floor.push_back({x, z});
    return building
        .add_room({name, std::move(shape), to_bands(absorption), to_optional_bands(floor_absorption),
                   to_optional_bands(ceiling_absorption), wall_loss_db, to_optional_bands(decay), wet})
        .id;
}

py::dict describe_room(const Building& building, std::uint64_t id) {
    const rooms::RoomDef& def = building.definition({id});
    const rooms::Acoustics acoustics = building.acoustics({id});
    return py::dict("name"_a = def.name, "shape"_a = from_shape(def.shape), "absorption"_a = from_bands(def.absorption),
                    "wall_loss_db"_a = def.wall_loss_db, "volume"_a = acoustics.volume, "surface"_a = acoustics.surface,
                    "decay"_a = from_bands(acoustics.decay), "wet"_a = acoustics.wet);
}

py::dict describe_portal(const Building& building, std::uint64_t id) {
    const auto [def, first, second] = building.info({id});
    return py::dict("corners"_a = py::make_tuple(from_point(def.corner), from_point(def.opposite)),
                    "closed_loss_db"_a = def.closed_loss_db, "openness"_a = def.openness, "walkable"_a = def.walkable,
                    "rooms"_a = py::make_tuple(first.id, second.id));
}

py::dict describe_arrival(Building& building, const AnyPoint& source, const AnyPoint& listener,
                          const Rolloff* rolloff) {
    const rooms::Arrival arrival =
        building.arrival(to_finite_position(source, "source"), to_finite_position(listener, "listener"), rolloff);
    // Copied first: making a Python object may run a finaliser that asks again.
    const std::vector portals(arrival.portals.begin(), arrival.portals.end());
    const std::vector points(arrival.route.begin(), arrival.route.end());
    py::list route;
    for (const Position& point : points) route.append(from_point(point));
    return py::dict("gain"_a = arrival.gain, "length"_a = arrival.length,
                    "apparent_position"_a = from_point(arrival.apparent_position), "portals"_a = id_list(portals),
                    "transmission"_a = arrival.transmission, "cutoff_hz"_a = arrival.cutoff_hz,
                    "route"_a = py::tuple(route), "walls"_a = arrival.walls, "complete"_a = arrival.complete);
}

Array<double> arrival_gains(Building& building, const AnyPoint& source, const Array<double>& listeners,
                            const Rolloff* rolloff) {
    const Position from = to_finite_position(source, "source");
    Array<double> gains(listeners.size() / 3);
    for (py::ssize_t i = 0; i < gains.size(); ++i) {
        check_signals();
        const double* at = listeners.data() + 3 * i;
        gains.mutable_data()[i] = building.arrival(from, {at[0], at[1], at[2]}, rolloff).gain;
    }
    return gains;
}

void attach_building(const Building& building, const PyScene& scene, std::int64_t reverbs, const py::object& bus,
                     std::int64_t ways) {
    const Bus parent = bus.is_none() ? Bus{} : to_handle<Bus>(bus, scene, "bus");
    building.attach(*scene.scene(), {to_uint32(reverbs, "reverbs"), parent, to_uint32(ways, "ways")});
}

py::object describe_attachment(const Building& building, const PyScene& scene) {
    const std::optional<rooms::AttachInfo> info = building.attach_info(*scene.scene());
    if (!info) return py::none();
    py::list reverbs;
    for (const auto [bus, room] : info->reverbs) reverbs.append(py::make_tuple(PyBus(scene, bus), room.id));
    return py::make_tuple(reverbs, info->horizon);
}

}  // namespace

// A building is only ever touched with the GIL held, by its own methods and by Scene::update.
void bind_rooms(py::module_& module) {
    module.def(
        "_material", [](const std::string& name) { return from_bands(rooms::material(name)); }, "name"_a);
    module.def("_material_names", &rooms::material_names);
    module.def(
        "_box",
        [](const AnyPoint& corner, const AnyPoint& opposite) {
            return from_shape(rooms::box(to_position(corner, "corner"), to_position(opposite, "opposite")));
        },
        "corner"_a, "opposite"_a);

    py::class_<Building>(module, "_Building")
        .def(py::init<>())
        .def("add_room", &add_room, "name"_a, "shape"_a, "absorption"_a, "floor_absorption"_a, "ceiling_absorption"_a,
             "wall_loss_db"_a, "decay"_a, "wet"_a)
        .def(
            "add_portal",
            [](Building& building, const AnyPoint& corner, const AnyPoint& opposite, double closed_loss_db,
               double openness, bool walkable) {
                const rooms::PortalDef def{to_position(corner, "corner"), to_position(opposite, "opposite"),
                                           closed_loss_db, openness, walkable};
                return building.add_portal(def).id;
            },
            "corner"_a, "opposite"_a, "closed_loss_db"_a, "openness"_a, "walkable"_a)
        .def(
            "remove_room", [](Building& building, std::uint64_t id) { return building.remove_room({id}); }, "id"_a)
        .def(
            "remove_portal", [](Building& building, std::uint64_t id) { return building.remove_portal({id}); }, "id"_a)
        .def(
            "set_decay",
            [](Building& building, std::uint64_t id, const std::optional<ThreeBands>& decay) {
                building.set_decay({id}, to_optional_bands(decay));
            },
            "id"_a, "decay"_a)
        .def(
            "set_wet",
            [](Building& building, std::uint64_t id, std::optional<double> wet) { building.set_wet({id}, wet); },
            "id"_a, "wet"_a)
        .def(
            "set_openness",
            [](Building& building, std::uint64_t id, double openness) { return building.set_openness({id}, openness); },
            "id"_a, "openness"_a)
        .def(
            "room_at",
            [](const Building& building, const AnyPoint& point) {
                return building.room_at(to_finite_position(point, "point")).id;
            },
            "point"_a)
        .def("arrival", &describe_arrival, "source"_a, "listener"_a, "rolloff"_a)
        .def("gains", &arrival_gains, "source"_a, "listeners"_a, "rolloff"_a)
        .def("attach", &attach_building, "scene"_a, "reverbs"_a, "bus"_a, "ways"_a)
        .def(
            "detach", [](const Building& building, const PyScene& scene) { return building.detach(*scene.scene()); },
            "scene"_a)
        .def("attach_info", &describe_attachment, "scene"_a)
        .def("room_count", &Building::room_count)
        .def("portal_count", &Building::portal_count)
        .def("rooms", [](const Building& building) { return id_list(building.rooms()); })
        .def("portals", [](const Building& building) { return id_list(building.portals()); })
        .def("room", &describe_room, "id"_a)
        .def("portal", &describe_portal, "id"_a);
}

}  // namespace earful::python
