// For a model of the world that is quick enough to ask about every voice in every update, such as earful::rooms.
// What it answers comes on top of a game's own occlusion, paths, gains and sends, and replaces none of them.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "earful/handles.hpp"
#include "earful/rolloff.hpp"
#include "earful/space.hpp"

namespace earful {

class Scene;

/// Game thread only. Its per-frame methods run inside Scene::update: they may read the scene and set effects'
/// parameters, and should not allocate. Values that they give are clamped to their ranges.
class Propagation {
public:
    struct Query {
        Position source{};
        std::uint32_t listener = 0;  ///< An index into what `begin` was given.
        /// The emitter's gain at a distance. Pass it `context`.
        float (*rolloff)(const void* context, float distance) noexcept = nullptr;
        const void* context = nullptr;
    };

    struct Way {
        float transmission = 1;  ///< 0 to 1: a gain on top of the rolloff's.
        float length = 0;        ///< Replaces the distance in the rolloff, where it is the longer.
        float cutoff_hz = kInfinity;
        /// From the listener, along the world's axes. Under unit length it widens the sound. None is straight.
        std::optional<Vector> direction{};
    };

    /// A gain of 1 sends the voice as loud as it would be one metre away, with nothing between.
    struct Feed {
        Bus bus{};  ///< It must have an effect or a buffer.
        float gain = 0;
    };

    struct Source {
        Position position{};
        std::uint32_t hint = 0;
        float gain = 0;  ///< At one metre, with its buses'.
        std::array<Feed, 3> feeds{};
    };

    /// How a bus that has an effect or a buffer is heard from this update on.
    struct Outlet {
        Bus bus{};
        float gain = 1;
        std::optional<Position> position{};
        float spread = 0;
    };

    virtual ~Propagation() = default;

    virtual void begin(std::span<const Position> listeners) noexcept = 0;
    /// Ranks an emitter that has no voice, by the transmission and the length alone: when it is new, and then in turn
    /// with the others. It should not be louder than `trace`. `hint` is kept for the emitter, and is 0 at first.
    virtual Way estimate(const Query& query, std::uint32_t& hint) noexcept = 0;
    /// For each voice and listener.
    virtual Way trace(const Query& query, std::uint32_t& hint) noexcept = 0;
    /// Once the voices are chosen: fills in their feeds. What it returns must last until the update ends.
    virtual std::span<const Outlet> finish(std::span<Source> voices, double dt) noexcept = 0;

    /// A set-up call, made when the scene lets go of it, but not when the engine is destroyed.
    virtual void detach(Scene& scene) = 0;
};

}  // namespace earful
