// What every part of the C API shares: the objects behind its handles, and the ways across the border.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory_resource>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>

#include "earful/earful.h"
#include "earful/engine.hpp"

struct earful_engine {
    earful::Engine engine;
    mutable const char* refusal = "";
};

struct earful_clip {
    earful::Clip clip;
};

struct earful_stream {
    std::shared_ptr<earful::Stream> stream;
    bool from_file = false;
};

struct earful_streamed_file {
    std::shared_ptr<earful::StreamSource> file;
};

struct earful_swarm_grid {
    earful::SwarmGrid grid;
};

namespace earful::c {

// ---- Types that have the same layout on both sides

template <class C>
struct Twin;
#define EARFUL_TWIN(c_type, cpp_type)                                                          \
    static_assert(sizeof(c_type) == sizeof(cpp_type) && alignof(c_type) == alignof(cpp_type)); \
    template <>                                                                                \
    struct Twin<c_type> {                                                                      \
        using Type = cpp_type;                                                                 \
    }
EARFUL_TWIN(earful_sound, Sound);
EARFUL_TWIN(earful_emitter, Emitter);
EARFUL_TWIN(earful_bus, Bus);
EARFUL_TWIN(earful_parameter, Parameter);
EARFUL_TWIN(earful_parameter_value, ParameterValue);
EARFUL_TWIN(earful_position, Position);
EARFUL_TWIN(earful_vector, Vector);
EARFUL_TWIN(earful_loop_region, LoopRegion);
EARFUL_TWIN(earful_curve_point, Curve::Point);
EARFUL_TWIN(earful_crossfade, Crossfade);
EARFUL_TWIN(earful_sound_path, SoundPath);
EARFUL_TWIN(earful_occlusion_query, OcclusionQuery);
EARFUL_TWIN(float, float);
EARFUL_TWIN(double, double);
EARFUL_TWIN(std::uint64_t, std::uint64_t);
#undef EARFUL_TWIN

template <class C>
typename Twin<C>::Type to_cpp(const C& value) noexcept {
    return std::bit_cast<typename Twin<C>::Type>(value);
}

template <class C>
std::optional<typename Twin<C>::Type> optional_of(const C* value) noexcept {
    if (value == nullptr) return std::nullopt;
    return to_cpp(*value);
}

/// Empty for null.
template <class C>
std::span<const typename Twin<C>::Type> span_of(const C* values, std::size_t count) noexcept {
    return {reinterpret_cast<const typename Twin<C>::Type*>(values), values != nullptr ? count : 0};
}

template <class C>
C to_c(const typename Twin<C>::Type& value) noexcept {
    return std::bit_cast<C>(value);
}

earful_voice voice_to_c(const Voice& voice) noexcept;
/// Throws std::invalid_argument.
Rolloff rolloff_to_cpp(const earful_rolloff& rolloff);
std::pmr::memory_resource* resource_of(earful_memory* memory) noexcept;

// ---- Structs that can grow
//
// A new field goes at or past its struct's released sizeof, never into the padding at the end, which many of them have:
// there `size` could not show whether the caller has it.

// A size outside these was never set.
inline constexpr std::size_t kSmallestStruct = sizeof(std::size_t);
inline constexpr std::size_t kLargestStruct = 4'096;
inline constexpr const char* kBadStruct =
    "a struct is null, has no `size`, or sets a field that this release of earful does not know";

/// Fills as much of the caller's struct as `size` covers, with zeros past what this release knows.
template <class T>
bool write_struct(T* to, std::size_t size, const T& from) noexcept {
    if (to == nullptr || size < kSmallestStruct || size > kLargestStruct) return false;
    std::memset(to, 0, size);
    std::memcpy(to, &from, std::min(size, sizeof(T)));
    std::memcpy(to, &size, sizeof size);
    return true;
}

template <class T>
bool fill(T* to, const T& from) noexcept {
    return to != nullptr && write_struct(to, to->size, from);
}

template <class T>
using Init = void (*)(T*, std::size_t);

/// The caller's fields over the defaults.
template <class T>
std::optional<T> try_read(const T* from, Init<T> init) noexcept {
    T whole;
    init(&whole, sizeof whole);
    if (from == nullptr) return whole;
    const std::size_t size = from->size;
    const std::size_t known = std::min(size, sizeof(T));
    if (size < kSmallestStruct || size > kLargestStruct) return std::nullopt;
    const auto* bytes = reinterpret_cast<const unsigned char*>(from);
    if (std::any_of(bytes + known, bytes + size, [](unsigned char byte) { return byte != 0; })) return std::nullopt;
    std::memcpy(&whole, from, known);
    return whole;
}

// ---- Set-up calls

template <class T>
T read(const T* from, Init<T> init) {
    if (const auto whole = try_read(from, init)) return *whole;
    throw std::invalid_argument(kBadStruct);
}

template <class T>
T* required(T* pointer, const char* name) {
    if (pointer == nullptr) throw std::invalid_argument(std::string(name) + " is null");
    return pointer;
}

/// Where a new handle goes. It is null until the call succeeds.
template <class T>
T& result(T* pointer, const char* name) {
    return *required(pointer, name) = T{};
}

template <class Enum>
Enum enum_of(std::int32_t value, Enum last, const char* name) {
    if (value < 0 || value > static_cast<std::int32_t>(last)) {
        throw std::invalid_argument(std::string(name) + " is " + std::to_string(value) +
                                    ", which is none of its constants");
    }
    return static_cast<Enum>(value);
}

template <class Float>
std::span<Float> samples_of(Float* interleaved, std::size_t frames, std::uint32_t channels) {
    if (channels != 0 && frames > PTRDIFF_MAX / sizeof(float) / channels) {
        throw std::invalid_argument("frames is more than memory could hold");
    }
    return {frames != 0 ? required(interleaved, "interleaved") : interleaved, frames * channels};
}

/// Keeps the text for earful_last_error.
earful_status fail(earful_status status, const char* message) noexcept;
/// From inside a catch block. `runtime_status` is what a std::runtime_error means to this call.
earful_status fail_with_exception(earful_status runtime_status) noexcept;

template <class Body>
earful_status guarded(const Body& body, earful_status runtime_status = EARFUL_SYSTEM_ERROR) noexcept {
    try {
        if constexpr (std::is_void_v<decltype(body())>) {
            body();
            return EARFUL_OK;
        } else {
            return body();
        }
    } catch (...) {
        return fail_with_exception(runtime_status);
    }
}

// ---- Per-frame calls. Their text is kept in the engine, because a thread's first use of a thread_local may allocate.

inline earful_status refuse(const earful_engine* engine, const char* message) noexcept {
    if (engine != nullptr) engine->refusal = message;
    return EARFUL_BAD_VALUE;
}

inline std::optional<FadeShape> fade_shape_of(std::int32_t shape) noexcept {
    if (shape == EARFUL_FADE_LINEAR) return FadeShape::linear;
    if (shape == EARFUL_FADE_EQUAL_POWER) return FadeShape::equal_power;
    return std::nullopt;
}

/// The status of the scene's last refusal.
earful_status refusal_status(const earful_engine& engine) noexcept;

/// The scene answers false both to a stale handle and to a bad value, but counts only the second.
template <class Call>
earful_status on_scene(earful_engine* engine, const Call& call) noexcept {
    if (engine == nullptr) return EARFUL_BAD_VALUE;
    Scene& scene = engine->engine.scene();
    const std::uint64_t refused = scene.stats().refused;
    const bool done = call(scene);
    if (scene.stats().refused != refused) return refusal_status(*engine);
    return done ? EARFUL_OK : EARFUL_STALE;
}

}  // namespace earful::c
