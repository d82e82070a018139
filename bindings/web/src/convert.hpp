// Between JavaScript's values and earful's types.
#pragma once

#include <array>
#include <initializer_list>
#include <limits>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "earful/earful.hpp"
#include "earful/rooms.hpp"
#include "value.hpp"

namespace earful::web {

/// The JavaScript class of a handle, or of what a box holds.
template <class T>
inline constexpr const char* kClass = nullptr;
template <>
inline constexpr const char* kClass<Sound> = "Sound";
template <>
inline constexpr const char* kClass<Emitter> = "Emitter";
template <>
inline constexpr const char* kClass<Bus> = "Bus";
template <>
inline constexpr const char* kClass<Snapshot> = "Snapshot";
template <>
inline constexpr const char* kClass<rooms::Room> = "Room";
template <>
inline constexpr const char* kClass<rooms::Portal> = "Portal";
template <>
inline constexpr const char* kClass<Clip> = "Clip";
template <>
inline constexpr const char* kClass<Curve> = "Curve";
template <>
inline constexpr const char* kClass<Rolloff> = "Rolloff";
template <>
inline constexpr const char* kClass<Cone> = "Cone";
template <>
inline constexpr const char* kClass<Screen> = "Screen";
template <>
inline constexpr const char* kClass<Hrtf> = "Hrtf";

/// An enum's names, in its order.
template <class Enum>
inline constexpr std::array<const char*, 0> kNames{};
template <>
inline constexpr std::array kNames<Isa>{"scalar", "sse2", "avx2", "neon", "wasm"};
template <>
inline constexpr std::array kNames<Layout>{"mono", "stereo", "quad", "5.1", "7.1"};
template <>
inline constexpr std::array kNames<Resampler>{"linear", "cubic", "sinc"};
template <>
inline constexpr std::array kNames<ClipStorage>{"float32", "int16"};
template <>
inline constexpr std::array kNames<FadeShape>{"linear", "equal_power"};
template <>
inline constexpr std::array kNames<Steal>{"quietest", "oldest", "newest"};
template <>
inline constexpr std::array kNames<WhenVirtual>{"keep_time", "end"};
template <>
inline constexpr std::array kNames<Pick>{"random", "shuffle", "sequence"};
template <>
inline constexpr std::array kNames<Rolloff::Model>{"inverse", "linear", "exponential", "custom", "none"};
template <>
inline constexpr std::array kNames<Band::Kind>{"peak", "low_shelf", "high_shelf", "low_pass", "high_pass"};
template <>
inline constexpr std::array kNames<State>{"mixed", "virtual", "paused", "ended"};
template <>
inline constexpr std::array kNames<Reason>{"none",      "out_of_range", "blocked", "instance_limit",
                                           "outranked", "muted",        "paused",  "scheduled"};
template <>
inline constexpr std::array kNames<EndReason>{"finished", "stopped", "no_voice", "expired", "removed", "failed"};
template <>
inline constexpr std::array kNames<Refusal::Kind>{"none",        "bad_value",  "no_room", "cooldown",
                                                  "orientation", "bad_answer", "reentry", "removed"};

template <class T>
inline constexpr bool kIsHandle = false;
template <class Tag>
inline constexpr bool kIsHandle<Handle<Tag>> = true;
template <class T>
inline constexpr bool kIsOptional = false;
template <class T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <class T>
struct Boxed : Box {
    template <class... Arguments>
    explicit Boxed(Arguments&&... arguments) : value(std::forward<Arguments>(arguments)...) {}
    T value;
};

template <class T>
T& unbox(Value value, const char* type = kClass<T>) {
    return static_cast<Boxed<T>*>(js::read_box(value.ref, value.name, type))->value;
}

/// JavaScript gets it as a TypeError.
struct WrongType : std::invalid_argument {
    using std::invalid_argument::invalid_argument;
};

std::string read_text(Value value);
std::size_t read_choice(Value value, std::span<const char* const> names);
/// From a Map of bus to gain.
std::vector<Send> read_sends(Value value);

/// A flat array, or a list of rows, as items of `Width` numbers.
template <class Item, class Number = Item, std::size_t Width = sizeof(Item) / sizeof(Number)>
std::vector<Item> read_numbers(Value value) {
    const Value flat{js::flatten(value.ref, value.name, Width), value.name};
    std::vector<Item> items(flat.size() / Width);
    js::copy_numbers(flat.ref, 0, items.size() * Width, items.data(), sizeof(Number));
    return items;
}

template <class T>
T as(Value value) {
    if constexpr (kIsOptional<T>) {
        return value.none() ? T() : T(as<typename T::value_type>(value));
    } else if constexpr (std::is_same_v<T, bool>) {
        return js::read_boolean(value.ref, value.name);
    } else if constexpr (std::is_floating_point_v<T>) {
        return T(js::read_number(value.ref, value.name));
    } else if constexpr (std::is_integral_v<T>) {
        using Limits = std::numeric_limits<T>;
        return T(js::read_integer(value.ref, value.name, double(Limits::min()), double(Limits::max())));
    } else if constexpr (std::is_enum_v<T>) {
        return T(read_choice(value, kNames<T>));
    } else if constexpr (std::is_same_v<T, std::string>) {
        return read_text(value);
    } else if constexpr (std::is_same_v<T, Position> || std::is_same_v<T, Vector>) {
        std::array<double, 3> xyz{};
        js::read_tuple(value.ref, value.name, xyz.data(), xyz.size());
        using Number = decltype(T::x);
        return {Number(xyz[0]), Number(xyz[1]), Number(xyz[2])};
    } else if constexpr (std::is_same_v<T, Range> || std::is_same_v<T, Crossfade>) {
        std::array<double, 2> ends{};
        js::read_tuple(value.ref, value.name, ends.data(), ends.size());
        using Number = std::conditional_t<std::is_same_v<T, Range>, double, float>;
        return {Number(ends[0]), Number(ends[1])};
    } else if constexpr (std::is_same_v<T, SoundPath>) {
        const Value path = value.with_keys("apparent_position, length");
        return {as<Position>(path["apparent_position"]), as<float>(path["length"])};
    } else if constexpr (kIsHandle<T>) {
        return T{js::read_id(value.ref, value.name, kClass<T>)};
    } else {
        return unbox<T>(value);
    }
}

/// Leaves the default alone if the value was left out. A handle that may be left out may also be null.
template <class T>
void read(Value value, T& out) {
    if constexpr (kIsHandle<T>) {
        if (value.given()) out = value.none() ? T{} : as<T>(value);
    } else if (value.given()) {
        out = as<T>(value);
    }
}

template <class T>
T as(Value value, T otherwise) {
    read(value, otherwise);
    return otherwise;
}

template <class T>
Value to_js(const T& value) {
    if constexpr (std::is_same_v<T, Value>) {
        return value;
    } else if constexpr (kIsOptional<T>) {
        return value ? to_js(*value) : Value{kNull};
    } else if constexpr (std::is_same_v<T, bool>) {
        return {value ? kTrue : kFalse};
    } else if constexpr (std::is_arithmetic_v<T>) {
        return {js::make_number(double(value))};
    } else if constexpr (std::is_enum_v<T>) {
        return to_js(kNames<T>.at(std::size_t(value)));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
        const std::string_view text = value;
        return {js::make_text(text.data(), text.size())};
    } else if constexpr (std::is_same_v<T, Position> || std::is_same_v<T, Vector>) {
        return {js::make_point(value.x, value.y, value.z)};
    } else if constexpr (kIsHandle<T>) {
        return {value ? js::make_handle(kClass<T>, value.id) : kNull};
    } else if constexpr (kClass<T> != nullptr) {
        return {js::make_owner(kClass<T>, new Boxed<T>(value), nullptr)};
    } else {
        const Ref list = js::make_list();
        for (const auto& item : value) js::push(list, to_js(item).ref);
        return {list};
    }
}

template <class Items, class Convert>
Value list_of(const Items& items, const Convert& convert) {
    const Ref list = js::make_list();
    for (const auto& item : items) js::push(list, to_js(convert(item)).ref);
    return {list};
}

struct Field {
    template <class T>
    Field(const char* field_key, const T& field_value) : key(field_key), value(to_js(field_value).ref) {}
    const char* key;
    Ref value;
};

Value record(std::initializer_list<Field> fields);
Value map_of(std::span<const Send> sends);

}  // namespace earful::web
