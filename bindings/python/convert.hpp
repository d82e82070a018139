// The kernel's values, to and from Python's.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "bindings.hpp"

namespace earful::python {

/// Three numbers. It takes any object, so that a bad one gets an error with the argument's name.
class AnyPoint : public py::object {
public:
    using py::object::object;
    static bool check_(py::handle /*value*/) { return true; }
};

Position to_position(py::handle point, const char* name);
Vector to_vector(py::handle point, const char* name);
std::optional<Vector> to_optional_vector(py::handle point, const char* name);
std::optional<SoundPath> to_sound_path(py::handle path);

using Region = std::optional<std::pair<std::int64_t, std::int64_t>>;
std::optional<LoopRegion> to_loop_region(const Region& region);
py::object from_loop_region(const std::optional<LoopRegion>& region);

template <class T>
py::tuple from_point(const T& point) {
    return py::make_tuple(point.x, point.y, point.z);
}

template <class T>
py::object from_point(const std::optional<T>& point) {
    return point ? py::object(from_point(*point)) : py::none();
}

template <class T>
Array<T> to_array(py::handle value, const char* name) {
    return Array<T>(to_numbers(value, name));
}

template <class T>
std::span<const T> elements(const Array<T>& array) {
    return {array.data(), static_cast<std::size_t>(array.size())};
}

inline std::span<float> writable_elements(Array<float>& array) {
    return {array.mutable_data(), static_cast<std::size_t>(array.size())};
}

/// Raises ValueError unless the array is (n, columns), or empty.
void require_rows(const py::array& array, py::ssize_t columns, const char* name);

/// Calls `use` with an (n, 3) array as a span of Vector if it is float32, or else of Position.
template <class Use>
auto with_points(py::handle value, const Use& use) {
    static_assert(sizeof(Vector) == 3 * sizeof(float) && sizeof(Position) == 3 * sizeof(double));
    const py::array numbers = to_numbers(value, "positions");
    require_rows(numbers, 3, "positions");
    const auto count = static_cast<std::size_t>(numbers.size() / 3);
    if (numbers.dtype().is(py::dtype::of<float>())) {
        const Array<float> floats(numbers);
        return use(std::span(static_cast<const Vector*>(floats.py::array::data()), count));
    }
    const Array<double> doubles(numbers);
    return use(std::span(static_cast<const Position*>(doubles.py::array::data()), count));
}

/// One of the dataclasses in earful._records.
py::object record_type(const char* name);
/// A name in earful._helpers.
py::object helper(const char* name);

// ---- Enums are strings. Each list is in the order of its enum.

inline constexpr std::array kIsaNames{"scalar", "sse2", "avx2", "neon"};
inline constexpr std::array kStorageNames{"float32", "int16"};
inline constexpr std::array kFadeShapeNames{"linear", "equal_power"};
inline constexpr std::array kLayoutNames{"mono", "stereo", "quad", "5.1", "7.1"};

/// Raises ValueError, listing the choices.
std::size_t find_choice(std::span<const char* const> choices, const std::string& text, const char* name);

template <class Enum>
Enum to_enum(std::span<const char* const> choices, const std::string& text, const char* name) {
    return static_cast<Enum>(find_choice(choices, text, name));
}

template <class Enum>
const char* from_enum(std::span<const char* const> choices, Enum value) {
    return choices[static_cast<std::size_t>(value)];
}

std::optional<Isa> to_isa(const std::optional<std::string>& isa);

}  // namespace earful::python

template <>
struct pybind11::detail::handle_type_name<earful::python::AnyPoint> {
    static constexpr auto name = const_name("tuple[float, float, float]");
};
