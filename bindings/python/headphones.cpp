#include <algorithm>
#include <cmath>
#include <filesystem>
#include <numbers>

#include "earful/hrtf.hpp"
#include "handles.hpp"

#if EARFUL_HAS_SOFA
#include "earful/sofa.hpp"
#endif

namespace earful::python {
namespace {

constexpr double kDegreesPerRadian = 180 / std::numbers::pi;

Hrtf make_hrtf(const py::object& directions, const py::object& responses, std::int64_t sample_rate,
               const py::object& delays) {
    const auto angles = to_array<double>(directions, "directions");
    require_rows(angles, 2, "directions");
    const py::ssize_t count = angles.size() / 2;
    std::vector<Vector> vectors;
    for (py::ssize_t i = 0; i < count; ++i) {
        if (std::abs(angles.at(i, 1)) > 90) throw py::value_error("directions: elevations must be from -90 to 90");
        const double turn = angles.at(i, 0) / kDegreesPerRadian;
        const double rise = angles.at(i, 1) / kDegreesPerRadian;
        vectors.push_back(
            {float(std::sin(turn) * std::cos(rise)), float(std::sin(rise)), float(-std::cos(turn) * std::cos(rise))});
    }
    const py::array pairs = to_numbers(responses, "responses");
    if (pairs.ndim() != 3 || pairs.shape(0) != count || pairs.shape(2) != 2)
        throw py::value_error("responses must have shape (directions, frames, 2), not " + shape_text(pairs));
    const Array<float> by_ear(pairs.attr("transpose")(0, 2, 1));
    const auto lateness = to_array<float>(delays.is_none() ? py::list() : delays, "delays");
    require_rows(lateness, 2, "delays");
    const HrtfDef def{to_uint32(sample_rate, "sample_rate"), vectors, elements(by_ear), elements(lateness)};
    const WithoutGil unlocked;
    return Hrtf(def);
}

Array<double> hrtf_directions(const Hrtf& self) {
    Array<double> angles({py::ssize_t(self.directions().size()), py::ssize_t{2}});
    double* out = angles.mutable_data();
    for (const Vector& v : self.directions()) {
        *out++ = std::atan2(double{v.x}, double{-v.z}) * kDegreesPerRadian;
        *out++ = std::atan2(double{v.y}, std::hypot(double{v.x}, double{v.z})) * kDegreesPerRadian;
    }
    return angles;
}

Array<float> hrtf_response(const Hrtf& self, double azimuth, double elevation, std::int64_t sample_rate) {
    const std::vector<float> pair = self.response(azimuth, elevation, to_uint32(sample_rate, "sample_rate"));
    return Array<float>({py::ssize_t(pair.size() / 2), py::ssize_t{2}}, pair.data());
}

#if EARFUL_HAS_SOFA
Hrtf load_sofa_file(const py::object& file) {
    if (PyObject_CheckBuffer(file.ptr()) != 0) {
        const py::bytes copy = py::module_::import("builtins").attr("bytes")(file);
        const std::string_view contents = copy;
        const WithoutGil unlocked;
        return load_hrtf(std::as_bytes(std::span(contents)));
    }
    const auto path = py::module_::import("os").attr("fsencode")(file).cast<std::string>();
    const WithoutGil unlocked;
    return load_hrtf(std::u8string(path.begin(), path.end()));
}
#else
class SofaError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

Hrtf load_sofa_file(const py::object& /*file*/) { throw SofaError("earful was built with EARFUL_SOFA off"); }
#endif

}  // namespace

void bind_hrtf(py::module_& module) {
    public_class<Hrtf>(module, "Hrtf", py::is_final(), R"(A head, for `Engine(headphones=True, hrtf=...)`.

Take one from `Hrtf.builtin()` or `load_hrtf`, or give measurements of your own, which are levelled in the same way.

directions: (n, 2), degrees clockwise from ahead and degrees up.
responses: (n, frames, 2), the left ear first.
delays: (n, 2), frames by which each response is late; None if they hold their own delays.

>>> left, right = earful.Hrtf.builtin().response(90, 0).T  # from the right
>>> bool(abs(right).max() > 3 * abs(left).max())
True)")
        .def(py::init(&make_hrtf), "directions"_a, "responses"_a, "sample_rate"_a, py::kw_only(),
             "delays"_a = py::none())
        .def_static("builtin", &Hrtf::builtin,
                    "KEMAR, measured by Bill Gardner and Keith Martin, MIT Media Lab, 1994, whom a game must credit.")
        .def_property_readonly("sample_rate", &Hrtf::sample_rate, "Of the measurements. An engine may have any other.")
        .def_property_readonly("directions", &hrtf_directions,
                               "Those that were measured: (n, 2), degrees clockwise from ahead and degrees up.")
        .def("response", &hrtf_response, "azimuth"_a, "elevation"_a, "sample_rate"_a = 48'000,
             R"(The pair measured nearest to a direction, levelled as the engine levels it: float32, (frames, 2).

`azimuth` is in degrees clockwise from ahead, and `elevation` in degrees up.)")
        .def("__repr__", [](const Hrtf& self) {
            return py::str("<Hrtf: {} directions at {} Hz>").format(self.directions().size(), self.sample_rate());
        });
}

void bind_headphones_switch(py::class_<PyScene>& type) {
    type.def_property(
        "headphones", [](const PyScene& self) { return self.scene()->headphones(); },
        [](const PyScene& self, bool on) { checked(self, [&](Scene& scene) { return scene.set_headphones(on); }); },
        "Whether sound is binaural. It glides, on an engine that was made with `headphones` or `hrtf`.");
}

void bind_sofa(py::module_& module) {
    const py::object error = py::register_exception<SofaError>(module, "SofaError", module.attr("SoundFileError"));
    error.attr("__module__") = "earful";
    error.attr("__doc__") = "A SOFA file cannot be used as a head. The message names the file and the cause.";
    module.def("load_hrtf", &load_sofa_file, "file"_a,
               R"(An Hrtf from a SOFA file's path or bytes, levelled as the built-in head is. Raises SofaError.

libmysofa reads it, and is no hardened parser: load only files that you trust.)");
}

}  // namespace earful::python
