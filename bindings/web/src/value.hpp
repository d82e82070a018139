// JavaScript's values as C++ sees them. bridge.js has the other half of each import, and throws a TypeError that names
// the argument when a value is of the wrong type. That unwinds through C++ as any exception does.
#pragma once

#include <cstddef>
#include <cstdint>

#define EARFUL_EXPORT(name) extern "C" [[clang::export_name(#name)]]

namespace earful::web {

/// A place in the bridge's list of values, valid until the call from JavaScript returns.
using Ref = std::uint32_t;
inline constexpr Ref kUndefined = 0;
inline constexpr Ref kNull = 1;
inline constexpr Ref kFalse = 2;
inline constexpr Ref kTrue = 3;

/// What a JavaScript object owns. It is deleted by `close`, or when the object is collected.
struct Box {
    virtual ~Box() = default;
};

/// Keys, names and classes are string literals: the bridge decodes each address once.
namespace js {
#define EARFUL_JS(name) [[clang::import_module("js"), clang::import_name(#name)]]

EARFUL_JS(member) Ref member(Ref object, const char* key);
EARFUL_JS(item) Ref item(Ref list, std::size_t index);
EARFUL_JS(is) bool is(Ref value, const char* type);
EARFUL_JS(length) std::size_t length(Ref list, const char* name);
EARFUL_JS(entries) Ref entries(Ref map, const char* name);
EARFUL_JS(check_keys) void check_keys(Ref object, const char* name, const char* keys);
EARFUL_JS(read_boolean) bool read_boolean(Ref value, const char* name);
EARFUL_JS(read_number) double read_number(Ref value, const char* name);
EARFUL_JS(read_integer) double read_integer(Ref value, const char* name, double low, double high);
/// Returns the length in UTF-8, and writes the text only if it fits.
EARFUL_JS(read_text) std::size_t read_text(Ref value, const char* name, char* out, std::size_t room);
EARFUL_JS(read_tuple) void read_tuple(Ref value, const char* name, double* out, std::size_t count);
/// A typed array of floats with the same numbers. A list of lists must have rows of `width`.
EARFUL_JS(flatten) Ref flatten(Ref value, const char* name, std::size_t width);
EARFUL_JS(copy_numbers) void copy_numbers(Ref flat, std::size_t first, std::size_t count, void* out, std::size_t size);
EARFUL_JS(read_box) Box* read_box(Ref value, const char* name, const char* type);
/// Also throws if the handle belongs to another engine or building than the call does.
EARFUL_JS(read_id) std::uint64_t read_id(Ref value, const char* name, const char* type);

EARFUL_JS(make_number) Ref make_number(double value);
EARFUL_JS(make_id) Ref make_id(std::uint64_t id);
EARFUL_JS(make_text) Ref make_text(const char* text, std::size_t bytes);
EARFUL_JS(make_point) Ref make_point(double x, double y, double z);
EARFUL_JS(make_floats) Ref make_floats(const float* values, std::size_t count);
EARFUL_JS(make_list) Ref make_list();
EARFUL_JS(make_record) Ref make_record();
EARFUL_JS(make_map) Ref make_map();
EARFUL_JS(push) void push(Ref list, Ref value);
EARFUL_JS(put) void put(Ref record, const char* key, Ref value);
EARFUL_JS(freeze) void freeze(Ref list);
EARFUL_JS(insert) void insert(Ref map, Ref key, Ref value);
/// Takes the box. While an object of the same `identity` lives, it is returned instead.
EARFUL_JS(make_owner) Ref make_owner(const char* type, Box* box, const void* identity);
/// The same id gives the same object, so that `===` and Map work.
EARFUL_JS(make_handle) Ref make_handle(const char* type, std::uint64_t id);
/// A record that lives as long as the object, or as the call's engine if that is undefined.
EARFUL_JS(notes) Ref notes(Ref owner);

/// NaN unless it returns a number. What it throws is thrown again when the call from JavaScript ends.
EARFUL_JS(call_back) double call_back(Ref function, Ref first, Ref second);
EARFUL_JS(fail) void fail(const char* type, const char* message);
EARFUL_JS(define) void define(const char* type, const char* kind, const char* signature, const void* function);
/// Whole milliseconds, from any origin.
EARFUL_JS(milliseconds) std::int32_t milliseconds();

#undef EARFUL_JS
}  // namespace js

struct Value {
    Ref ref = kUndefined;
    const char* name = "";  ///< For errors.

    [[nodiscard]] bool given() const noexcept { return ref != kUndefined; }
    [[nodiscard]] bool none() const noexcept { return ref <= kNull; }
    [[nodiscard]] bool is(const char* type) const { return js::is(ref, type); }

    Value operator[](const char* key) const { return {js::member(ref, key), key}; }
    [[nodiscard]] std::size_t size() const { return js::length(ref, name); }
    [[nodiscard]] Value at(std::size_t index) const { return {js::item(ref, index), name}; }
    /// The [key, value] pairs of a Map or a plain object.
    [[nodiscard]] Value entries() const { return {js::entries(ref, name), name}; }
    /// Itself, if it is a plain object with no keys but these, which commas divide.
    [[nodiscard]] Value with_keys(const char* keys) const {
        js::check_keys(ref, name, keys);
        return *this;
    }
    [[nodiscard]] Value named(const char* other) const noexcept { return {ref, other}; }
};

}  // namespace earful::web
