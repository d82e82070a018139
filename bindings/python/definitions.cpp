// Immutable values that belong to no engine: they compare, hash and pickle.
#include <algorithm>
#include <vector>

#include "convert.hpp"

namespace earful::python {

namespace {

constexpr std::array kModelNames{"inverse", "linear", "exponential", "custom", "none"};

/// Derives ==, hash, repr and pickling from the keywords that would rebuild a value, and its factory's name, if any.
template <class T>
void define_value(py::class_<T>& type, py::dict (*keywords)(const T&), const char* (*factory)(const T&) = nullptr) {
    const auto recipe = [=](const T& value) {
        const py::tuple items(keywords(value).attr("items")());
        return py::tuple(py::make_tuple(py::type::of<T>(), factory != nullptr ? factory(value) : "", items));
    };
    type.def(
        "__eq__", [=](const T& a, const T& b) { return recipe(a).equal(recipe(b)); }, py::is_operator());
    type.def("__hash__", [=](const T& value) { return py::hash(recipe(value)); });
    type.def("__repr__", [=](const T& value) { return call(helper("describe"), recipe(value)); });
    type.def("__reduce__", [=](const T& value) { return py::make_tuple(helper("rebuild"), recipe(value)); });
}

std::vector<py::ssize_t> shape_of(const py::array& array) { return {array.shape(), array.shape() + array.ndim()}; }

// A number in gives a number out, as with NumPy's own functions.
py::object unwrap_scalar(const py::array& array) { return array.ndim() == 0 ? array[py::tuple()] : py::object(array); }

py::list curve_points(const Curve& curve) {
    py::list points;
    for (const Curve::Point& point : curve.points()) points.append(py::make_tuple(point.x, point.y));
    return points;
}

void bind_curve(py::module_& module) {
    auto type =
        public_class<Curve>(module, "Curve", R"(An authored function: straight between its points and flat outside them.

`points` are 1 to 256 (x, y) pairs with rising x.

>>> float(earful.Curve([(0, 1), (10, 0)])(2.5))
0.75)");
    type.def(py::init([](const py::object& points) {
                 const auto pairs = to_array<float>(points, "points");
                 require_rows(pairs, 2, "points");
                 const std::span<const float> values = elements(pairs);
                 std::vector<Curve::Point> copied;
                 for (std::size_t i = 0; i < values.size(); i += 2) copied.push_back({values[i], values[i + 1]});
                 return Curve(std::move(copied));
             }),
             "points"_a);
    type.def_property_readonly("points", &curve_points, "The (x, y) pairs.");
    type.def(
        "__call__",
        [](const Curve& curve, const py::object& x) {
            const auto inputs = to_array<float>(x, "x");
            Array<float> outputs(shape_of(inputs));
            std::ranges::transform(elements(inputs), outputs.mutable_data(), std::cref(curve));
            return unwrap_scalar(outputs);
        },
        "x"_a, "The curve's value at a number, or at each of an array of them.");
    define_value<Curve>(type, [](const Curve& curve) { return py::dict("points"_a = py::tuple(curve_points(curve))); });
}

py::dict rolloff_keywords(const Rolloff& rolloff) {
    py::dict keywords;
    if (const auto& curve = rolloff.curve()) keywords["curve"] = py::cast(*curve, py::return_value_policy::copy);
    keywords["min_distance"] = rolloff.min_distance();
    if (rolloff.model() == Rolloff::Model::custom || rolloff.model() == Rolloff::Model::none) return keywords;
    keywords["max_distance"] = rolloff.max_distance();
    keywords["factor"] = rolloff.factor();
    if (rolloff.model() != Rolloff::Model::linear) keywords["silent_at"] = rolloff.silent_at();
    return keywords;
}

void bind_rolloff(py::module_& module) {
    auto type = public_class<Rolloff>(module, "Rolloff", py::is_final(), R"(How level falls with distance.

Distances are in metres. The formulas use r = min_distance, M = max_distance, k = factor and x = clamp(distance, r, M).
With `silent_at`, the sound fades to exactly nothing over the last tenth of the way there.

>>> earful.Rolloff.inverse(min_distance=2).gain([1, 4, 8]).tolist()
[1.0, 0.5, 0.25])");
    const auto open_ended = [&](const char* name, Rolloff (*make)(const RolloffDef&), const char* doc) {
        type.def_static(
            name,
            [make](float min_distance, float max_distance, float factor, float silent_at) {
                return make({min_distance, max_distance, factor, silent_at});
            },
            "min_distance"_a = 1, "max_distance"_a = kInfinity, "factor"_a = 1, "silent_at"_a = kInfinity, doc);
    };
    open_ended("inverse", &Rolloff::inverse,
               "r / (r + k(x - r)): with k = 1, 6 dB less each time the distance doubles.");
    open_ended("exponential", &Rolloff::exponential, "(x / r) ** -k");
    type.def_static(
        "linear",
        [](float min_distance, float max_distance, float factor) {
            return Rolloff::linear({min_distance, max_distance, factor});
        },
        "min_distance"_a = 1, "max_distance"_a = 40, "factor"_a = 1, "max(0, 1 - k(x - r) / (M - r))");
    type.def_static("custom", &Rolloff::custom, "curve"_a, "min_distance"_a = 1,
                    "Gain over distance. `min_distance` only sets where the pan starts to close toward the centre.");
    type.def_static("none", &Rolloff::none, "min_distance"_a = 1, "Panned, but not attenuated.");

    const auto model = +[](const Rolloff& rolloff) { return from_enum(kModelNames, rolloff.model()); };
    type.def_property_readonly("model", model, "The name of the factory that made it.");
    type.def_property_readonly("min_distance", &Rolloff::min_distance, "Full level up to here.");
    type.def_property_readonly("max_distance", &Rolloff::max_distance, "The level holds from here on.");
    type.def_property_readonly("factor", &Rolloff::factor, "Steepness; 0 is flat.");
    type.def_property_readonly("silent_at", &Rolloff::silent_at, "Exactly silent from here on.");
    type.def_property_readonly(
        "curve", [](const Rolloff& rolloff) { return rolloff.curve(); }, "Of a custom rolloff.");
    type.def(
        "gain",
        [](const Rolloff& rolloff, const py::object& distances, const std::optional<std::string>& isa) {
            const auto inputs = to_array<float>(distances, "distances");
            Array<float> gains(shape_of(inputs));
            rolloff.gain(elements(inputs), writable_elements(gains), to_isa(isa));
            return unwrap_scalar(gains);
        },
        "distances"_a, py::kw_only(), "isa"_a = py::none(),
        "The linear gain at distances of any shape, from the kernel that the scene uses.");
    define_value<Rolloff>(type, &rolloff_keywords, model);
}

void bind_cone(py::module_& module) {
    auto type = public_class<Cone>(module, "Cone", R"(A directional source.

The gain is 1 inside the inner angle, `outer_gain` outside the outer, and linear in angle between. Angles are full
widths in degrees. A cone applies to emitters that have a direction.)");
    type.def(py::init<float, float, float>(), "inner_angle"_a, "outer_angle"_a, "outer_gain"_a);
    type.def_property_readonly("inner_angle", &Cone::inner_angle, "Full width, in degrees.");
    type.def_property_readonly("outer_angle", &Cone::outer_angle, "Full width, in degrees.");
    type.def_property_readonly("outer_gain", &Cone::outer_gain, "Linear, 0 to 1.");
    define_value<Cone>(type, [](const Cone& cone) {
        return py::dict("inner_angle"_a = cone.inner_angle(), "outer_angle"_a = cone.outer_angle(),
                        "outer_gain"_a = cone.outer_gain());
    });
}

void bind_screen(py::module_& module) {
    auto type =
        public_class<Screen>(module, "Screen", R"(For 2D games: turns screen coordinates (y down) into a scene's.

The listener floats `listener_height` screen units above the plane, so a passing sound sweeps across and does not flip
sides.

>>> earful.Screen(300).distance(400)
500.0)");
    type.def(py::init<double>(), "listener_height"_a);
    type.def_property_readonly("listener_height", &Screen::listener_height, "In screen units.");
    type.def(
        "position", [](const Screen& screen, double x, double y) { return from_point(screen.position(x, y)); }, "x"_a,
        "y"_a, "Where an emitter at this point of the screen goes.");
    type.def(
        "listener_position",
        [](const Screen& screen, double x, double y) { return from_point(screen.listener_position(x, y)); }, "x"_a,
        "y"_a, "Where a listener at this point of the screen goes.");
    type.def(
        "vector", [](const Screen& screen, float x, float y) { return from_point(screen.vector(x, y)); }, "x"_a, "y"_a,
        "A velocity or a direction.");
    type.def("distance", &Screen::distance, "on_screen"_a,
             "The 3D distance of a sound that is this far away on screen: for a Rolloff's distances.");
    define_value<Screen>(type,
                         [](const Screen& screen) { return py::dict("listener_height"_a = screen.listener_height()); });
}

void bind_functions(py::module_& module) {
    module.def(
        "available_isas",
        [] {
            py::list names;
            for (const Isa isa : available_isas()) names.append(name(isa));
            return names;
        },
        "The instruction sets that this build has and this CPU runs, slowest first.");
    module.def(
        "pan_gains",
        [](const py::object& azimuth, const std::string& layout, float spread, const std::optional<std::string>& isa) {
            const PanOptions options{to_enum<Layout>(kLayoutNames, layout, "layout"), spread, to_isa(isa)};
            const auto azimuths = to_array<float>(azimuth, "azimuth");
            std::vector<py::ssize_t> shape = shape_of(azimuths);
            shape.push_back(channel_count(options.layout));
            Array<float> gains(shape);
            pan_gains(elements(azimuths), writable_elements(gains), options);
            return gains;
        },
        "azimuth"_a, py::kw_only(), "layout"_a = "stereo", "spread"_a = 0, "isa"_a = py::none(),
        R"(The speaker gains of distant sources at ear height, with shape (..., channels).

`azimuth` is in degrees clockwise from ahead. `spread` runs from 0 (a point) to 1 (everywhere).

>>> earful.pan_gains([0, 90], layout="5.1").shape
(2, 6))");
}

}  // namespace

void bind_definitions(py::module_& module) {
    bind_curve(module);
    bind_rolloff(module);
    bind_cone(module);
    bind_screen(module);
    bind_functions(module);
}

}  // namespace earful::python
