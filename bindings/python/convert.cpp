#include "convert.hpp"

namespace earful::python {

namespace {

// What full scale is for PCM of this type, and what silence is. 64-bit integers are Python's, and are not PCM.
struct PcmScale {
    float zero = 0;
    float full = 1;
};

PcmScale pcm_scale(const py::dtype& type) {
    if (type.kind() == 'f' || type.itemsize() == 8) return {};
    const auto full = static_cast<float>(std::uint64_t{1} << (8 * type.itemsize() - 1));
    return {.zero = type.kind() == 'u' ? full : 0, .full = full};
}

}  // namespace

py::array to_numbers(py::handle value, const char* name) {
    const py::array array = py::array::ensure(value);
    if (!array || std::string_view("fiu").find(array.dtype().kind()) == std::string_view::npos) {
        const py::object found =
            array && array.ndim() > 0 ? py::str(array.dtype()) : py::type::handle_of(value).attr("__name__");
        throw py::type_error(py::str("{} must be an array of real numbers, not {}").format(name, found));
    }
    return array;
}

std::string shape_text(const py::array& array) { return py::str(array.attr("shape")); }

void require_rows(const py::array& array, py::ssize_t columns, const char* name) {
    if (array.size() == 0 || (array.ndim() == 2 && array.shape(1) == columns)) return;
    throw py::value_error(py::str("{} must have shape (n, {}), not {}").format(name, columns, shape_text(array)));
}

Samples to_samples(py::handle samples, std::uint64_t max_bytes, ClipStorage storage) {
    const py::array numbers = to_numbers(samples, "samples");
    const py::ssize_t channels = numbers.ndim() == 2 ? numbers.shape(1) : 1;
    if (numbers.ndim() < 1 || numbers.ndim() > 2 || channels < 1 || std::cmp_greater(channels, limits::kChannels)) {
        const bool sideways = numbers.ndim() == 2 && std::cmp_less_equal(numbers.shape(0), limits::kChannels);
        throw py::value_error("samples must have shape (frames,) or (frames, channels) with 1 to 8 channels, not " +
                              shape_text(numbers) + (sideways ? ": transpose it, with samples.T" : ""));
    }
    if (std::cmp_greater(numbers.size(), max_bytes / sample_bytes(storage))) {
        throw py::value_error(py::str("samples of shape {} take more than max_bytes ({}): raise it, or use a stream")
                                  .format(shape_text(numbers), max_bytes));
    }

    Array<float> floats(numbers);
    if (const PcmScale scale = pcm_scale(numbers.dtype()); scale.full != 1) {
        for (float& sample : writable_elements(floats)) sample = (sample - scale.zero) / scale.full;  // our own copy
    }
    return {.array = std::move(floats), .channels = static_cast<std::uint32_t>(channels)};
}

std::uint64_t to_uint64(std::int64_t value, const char* name) {
    if (value < 0) throw py::value_error(py::str("{} must not be negative, but is {}").format(name, value));
    return static_cast<std::uint64_t>(value);
}

std::uint32_t to_uint32(std::int64_t value, const char* name) {
    if (to_uint64(value, name) > UINT32_MAX) throw py::value_error(py::str("{} is too large: {}").format(name, value));
    return static_cast<std::uint32_t>(value);
}

Position to_position(py::handle point, const char* name) {
    py::detail::make_caster<std::array<double, 3>> caster;
    if (py::isinstance<py::sequence>(point) && py::len_hint(point) == 3 && caster.load(point, true)) {
        const std::array<double, 3>& xyz = caster;
        return {xyz[0], xyz[1], xyz[2]};
    }
    const std::string message = py::str("{} must be three numbers (x, y, z), not {:.80}").format(name, py::repr(point));
    if (py::isinstance<py::sequence>(point) && py::len_hint(point) != 3) throw py::value_error(message);
    throw py::type_error(message);
}

Vector to_vector(py::handle point, const char* name) {
    const Position wide = to_position(point, name);
    return {static_cast<float>(wide.x), static_cast<float>(wide.y), static_cast<float>(wide.z)};
}

std::optional<Vector> to_optional_vector(py::handle point, const char* name) {
    if (point.is_none()) return std::nullopt;
    return to_vector(point, name);
}

std::optional<SoundPath> to_sound_path(py::handle path) {
    if (path.is_none()) return std::nullopt;
    if (!py::isinstance(path, record_type("SoundPath"))) throw py::type_error("path must be a SoundPath or None");
    return SoundPath{.apparent_position = to_position(path.attr("apparent_position"), "apparent_position"),
                     .length = py::float_(path.attr("length"))};
}

std::optional<LoopRegion> to_loop_region(const Region& region) {
    if (!region) return std::nullopt;
    return LoopRegion{to_uint64(region->first, "loop_region"), to_uint64(region->second, "loop_region")};
}

py::object from_loop_region(const std::optional<LoopRegion>& region) {
    return region ? py::object(py::make_tuple(region->start, region->end)) : py::none();
}

py::object record_type(const char* name) { return py::module_::import("earful._records").attr(name); }

py::object helper(const char* name) { return py::module_::import("earful._helpers").attr(name); }

std::size_t find_choice(std::span<const char* const> choices, const std::string& text, const char* name) {
    py::list known;
    for (const char* choice : choices) {
        if (text == choice) return known.size();
        known.append(choice);
    }
    throw py::value_error(py::str("{} must be one of {}, not {!r}").format(name, known, text));
}

std::optional<Isa> to_isa(const std::optional<std::string>& isa) {
    if (!isa) return std::nullopt;
    return to_enum<Isa>(kIsaNames, *isa, "isa");
}

}  // namespace earful::python
