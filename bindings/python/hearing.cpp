// The native half of earful.hearing. python/earful/hearing.py wraps it, and is all that users see.
#include "earful/hearing.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "bindings.hpp"

namespace earful::python {
namespace {

using hearing::Level;
using hearing::Point;
using hearing::Ripple;
using Pair = std::array<double, 2>;

constexpr py::ssize_t kPointsBetweenSignals = 4'096;

Point to_point(const Pair& pair) { return {pair[0], pair[1]}; }
Pair to_pair(Point point) { return {point.x, point.y}; }

Array<double> to_array(std::span<const Point> points) {
    Array<double> array({static_cast<py::ssize_t>(points.size()), py::ssize_t{2}});
    double* out = array.mutable_data();
    for (const Point point : points) out = std::ranges::copy(to_pair(point), out).out;
    return array;
}

std::uint64_t add_wall(Level& level, const Array<double>& polygon) {
    const auto rows = polygon.unchecked<2>();
    if (rows.shape(1) != 2) throw py::value_error("polygon must have shape (n, 2), not " + shape_text(polygon));
    std::vector<Point> points;
    for (py::ssize_t i = 0; i < rows.shape(0); ++i) points.push_back({rows(i, 0), rows(i, 1)});
    return level.add_wall(points).id;
}

// A row for each point: path length, loudness, and the apparent x and y.
Array<double> arrivals(const Ripple& ripple, const Array<double>& points) {
    const py::ssize_t count = points.size() / 2;
    const double* in = points.data();
    Array<double> rows({count, py::ssize_t{4}});
    double* out = rows.mutable_data();
    for (py::ssize_t first = 0; first < count; first += kPointsBetweenSignals) {
        check_signals();
        const WithoutGil released;
        for (py::ssize_t i = first; i < std::min(count, first + kPointsBetweenSignals); ++i) {
            const hearing::Arrival arrival = ripple.arrival({in[2 * i], in[2 * i + 1]});
            const auto [x, y] = arrival.apparent_position;
            out = std::ranges::copy(std::array{arrival.path_length, arrival.loudness, x, y}, out).out;
        }
    }
    return rows;
}

template <class Result>
Result without_gil(const Ripple& ripple, Result (Ripple::*method)() const) {
    const WithoutGil released;
    return (ripple.*method)();
}

py::list outlines(const Ripple& ripple) {
    py::list rings;
    for (const hearing::Polygon& ring : without_gil(ripple, &Ripple::outlines)) rings.append(to_array(ring));
    return rings;
}

Array<double> triangle_corners(const Ripple& ripple) {
    std::vector<Point> corners;
    for (const hearing::Triangle& triangle : without_gil(ripple, &Ripple::triangles)) {
        corners.insert(corners.end(), triangle.begin(), triangle.end());
    }
    return to_array(corners);
}

template <class Id>
std::vector<std::uint64_t> ids(const std::vector<Id>& handles) {
    std::vector<std::uint64_t> all(handles.size());
    std::ranges::transform(handles, all.begin(), &Id::id);
    return all;
}

// `keeper` owns the level, and the engine owns the provider.
void attach_level(const Level& level, const PyScene& scene, double radius, bool through_walls, double bend_loss,
                  py::object keeper) {
    auto warn_once = [&level, &engine = scene.owner(), before = level.attach_stats().over_limit, warned = false,
                      answer = level.batch_provider(*scene.scene(), {radius, through_walls, bend_loss})](
                         std::span<const OcclusionQuery> queries) mutable {
        answer(queries);
        if (warned || level.attach_stats().over_limit == before) return;
        warned = true;
        const int failed = PyErr_WarnFormat(PyExc_RuntimeWarning, 1,
                                            "more than %zu corners are within the attached level's radius, so sounds "
                                            "with a long way round count as having none: make the radius smaller",
                                            hearing::limits::kCornersInRange);
        if (failed == 0) return;
        const py::error_already_set error;
        if (!engine.callback_error) engine.callback_error = std::make_exception_ptr(error);
    };
    set_batch_provider(scene.owner(), std::move(warn_once), std::move(keeper));
}

}  // namespace

// A level is only ever touched with the GIL held, by its own methods and by Scene::update. Ripples never change.
void bind_hearing(py::module_& module) {
    py::class_<Ripple>(module, "_Ripple")
        .def("arrivals", &arrivals, "points"_a)
        .def(
            "route", [](const Ripple& ripple, const Pair& point) { return to_array(ripple.route(to_point(point))); },
            "point"_a)
        .def("outlines", &outlines)
        .def("triangle_corners", &triangle_corners);

    py::class_<Level>(module, "_Level")
        .def(py::init<>())
        .def("add_wall", &add_wall, "polygon"_a)
        .def(
            "add_rectangle",
            [](Level& level, const Pair& corner, const Pair& opposite) {
                return level.add_rectangle(to_point(corner), to_point(opposite)).id;
            },
            "corner"_a, "opposite"_a)
        .def(
            "add_door",
            [](Level& level, const Pair& start, const Pair& end, double loss, bool open) {
                return level.add_door({to_point(start), to_point(end), loss, open}).id;
            },
            "start"_a, "end"_a, "loss"_a, "open"_a)
        .def(
            "remove_wall", [](Level& level, std::uint64_t id) { return level.remove_wall({id}); }, "id"_a)
        .def(
            "remove_door", [](Level& level, std::uint64_t id) { return level.remove_door({id}); }, "id"_a)
        .def(
            "set_open", [](Level& level, std::uint64_t id, bool open) { return level.set_open({id}, open); }, "id"_a,
            "open"_a)
        .def("wall_count", &Level::wall_count)
        .def("door_count", &Level::door_count)
        .def("walls", [](const Level& level) { return ids(level.walls()); })
        .def("doors", [](const Level& level) { return ids(level.doors()); })
        .def(
            "polygon", [](const Level& level, std::uint64_t id) { return to_array(level.polygon({id})); }, "id"_a)
        .def(
            "door",
            [](const Level& level, std::uint64_t id) {
                const hearing::DoorDef door = level.door({id});
                return py::make_tuple(py::make_tuple(door.start.x, door.start.y),
                                      py::make_tuple(door.end.x, door.end.y), door.loss, door.open);
            },
            "id"_a)
        .def(
            "ripple",
            [](const Level& level, const Pair& origin, double radius, bool connected) {
                return level.ripple(to_point(origin), radius,
                                    connected ? hearing::Mode::connected : hearing::Mode::path);
            },
            "origin"_a, "radius"_a, "connected"_a)
        .def("attach", &attach_level, "scene"_a, "radius"_a, "through_walls"_a, "bend_loss"_a, "keeper"_a)
        .def("attach_stats", [](const Level& level) {
            const hearing::AttachStats stats = level.attach_stats();
            return std::pair{stats.deferred, stats.over_limit};
        });
}

}  // namespace earful::python
