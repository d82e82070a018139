// Rooms and doors in 3D: describe the building, and sound finds its way through it and rings in it.
// Metres, with +Y up. Bad arguments throw std::invalid_argument, which names the cause, and change nothing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "earful/handles.hpp"
#include "earful/rolloff.hpp"
#include "earful/space.hpp"

namespace earful {
class Scene;
}

namespace earful::rooms {

namespace detail {
struct Model;
}  // namespace detail

namespace limits {
inline constexpr double kCoordinate = 1e7;  ///< Either side of zero.
inline constexpr std::size_t kRooms = 100'000;
inline constexpr std::size_t kPortals = 400'000;
inline constexpr std::size_t kFloorVertices = 128;
inline constexpr double kTouching = 0.01;      ///< Rooms may overlap by this much, and a point miss one.
inline constexpr double kSmallest = 0.05;      ///< Of a room or a portal, each way.
inline constexpr double kWallThickness = 0.5;  ///< The widest gap between two rooms that counts as one wall.
inline constexpr double kLossDb = 120;
inline constexpr double kMinAbsorption = 0.001;
inline constexpr double kDecay = 20;           ///< Seconds, of an override.
inline constexpr double kWet = 10;             ///< Of an override.
inline constexpr std::uint32_t kWays = 8'192;  ///< Ways to an opening that one search may keep.
inline constexpr std::uint32_t kReverbs = 32;
}  // namespace limits

using Room = Handle<struct RoomTag>;  ///< Null is the outdoors.
using Portal = Handle<struct PortalTag>;

/// Below 250 Hz, between, and above 4 kHz.
struct Bands {
    double low, mid, high;

    constexpr Bands(double all = 0) noexcept : low(all), mid(all), high(all) {}
    constexpr Bands(double in_low, double in_mid, double in_high) noexcept : low(in_low), mid(in_mid), high(in_high) {}
    friend bool operator==(const Bands&, const Bands&) = default;
};

/// The absorption of "concrete", "carpet" and so on. An unknown name throws, listing the known ones.
[[nodiscard]] Bands material(std::string_view name);
/// Each is followed by a zero byte, and lives for ever.
[[nodiscard]] std::vector<std::string_view> material_names();

struct FloorPoint {
    double x = 0, z = 0;
    friend bool operator==(const FloorPoint&, const FloorPoint&) = default;
};

/// An upright prism.
struct Shape {
    std::vector<FloorPoint> floor{};  ///< Any simple polygon, in either winding.
    double bottom = 0;
    double top = 0;
};

/// A shape along the axes, from two opposite corners.
[[nodiscard]] Shape box(const Position& corner, const Position& opposite);

struct RoomDef {
    std::string name{};  ///< For messages and plots.
    Shape shape{};
    Bands absorption = 0.2;  ///< The share of energy that a reflection loses, 0.001 to 1.
    std::optional<Bands> floor_absorption{};
    std::optional<Bands> ceiling_absorption{};
    double wall_loss_db = 35;  ///< Floor and ceiling too. Between two rooms the larger counts.

    std::optional<Bands> decay{};  ///< In place of Eyring's. The wet level follows it.
    std::optional<double> wet{};   ///< In place of the computed one.
};

struct Acoustics {
    double volume = 0;
    double surface = 0;
    Bands decay{};   ///< Seconds to fall by 60 dB.
    double wet = 0;  ///< The reverb's gain, where the direct sound's is 1 at one metre.
};

/// A door, a window or a stairwell: a rectangle in a wall, or along the axes in a floor.
struct PortalDef {
    Position corner{};
    Position opposite{};
    double closed_loss_db = 20;
    double openness = 1;  ///< 0 to 1. The loss falls evenly in decibels as it opens.
    /// People pass through it, so its loss sets in over the first steps beyond it. False keeps the whole loss right up
    /// to its face, as for a window or a door that is never walked through while it is shut.
    bool walkable = true;
};

struct PortalInfo {
    PortalDef def{};  ///< With its corners moved on to the wall.
    Room first{};
    Room second{};  ///< Null if it leads outdoors.
};

/// What reaches a listener. The defaults are those of one who hears nothing.
struct Arrival {
    double gain = 0;          ///< `transmission` times the rolloff's gain at `length`.
    double transmission = 0;  ///< What doors, walls and bends leave.
    double length = kInfinity;
    /// Where a guard would look: the opening that the sound bends round last, or the source if it comes straight.
    Position apparent_position{};
    double cutoff_hz = kInfinity;
    /// Those on the loudest way, from the source on. Like `route`, it is valid until the next `arrival`.
    std::span<const Portal> portals{};
    std::span<const Position> route{};  ///< The source, each bend and the listener.
    std::uint32_t walls = 0;            ///< How many it leaks through.
    bool complete = true;               ///< False if the search stopped at limits::kWays, and may have missed a way.
};

struct AttachDef {
    std::uint32_t reverbs = 4;  ///< Up to 32. An engine with a Backend can have none.
    Bus bus{};                  ///< Only its sounds, and those of the buses below it. The reverbs are put below it.
    /// How many ways into the rooms round each listener are kept, from 16 up. An update's time grows with it.
    std::uint32_t ways = 192;
};

/// One of the pool's reverbs.
struct Lease {
    Bus bus{};
    Room room{};  ///< Null while it is free.
};

struct AttachInfo {
    std::vector<Lease> reverbs{};
    /// Ways fade out toward this many metres, where a decibel of loss counts as half a metre. It is infinite unless
    /// there were more than `ways` at the last update.
    double horizon = kInfinity;
};

/// Use it from one thread at a time: once it is attached, the one that updates the scene.
class Building {
public:
    Building();
    Building(Building&&) noexcept;  ///< What was moved from may only be assigned to or destroyed.
    Building& operator=(Building&&) noexcept;
    ~Building();

    // ---- Set-up, which may be done while sound plays

    /// A portal that led outdoors there now leads into it.
    Room add_room(const RoomDef& def);
    /// It finds the room on each side, or the outdoors.
    Portal add_portal(const PortalDef& def);
    /// Its portals now lead outdoors, and those that already did are removed. False for a stale handle.
    bool remove_room(Room room);
    bool remove_portal(Portal portal);
    /// None goes back to what the room's surfaces give. Both throw for a stale handle.
    void set_decay(Room room, const std::optional<Bands>& decay);
    void set_wet(Room room, std::optional<double> wet);

    /// Makes this the scene's Propagation, in place of any other. The scene sees later changes, and keeps the rooms
    /// alive. The game's own occlusion, paths, gains and sends still apply. A relative emitter has nothing in its way,
    /// and rings where the first listener is. One with no position is left dry.
    void attach(Scene& scene, const AttachDef& def = {}) const;
    /// Removes its reverbs too. False if it is not attached to this scene.
    bool detach(Scene& scene) const;
    [[nodiscard]] std::optional<AttachInfo> attach_info(const Scene& scene) const;

    // ---- Each frame: these never allocate

    /// False for a stale handle, or a value that is not from 0 to 1.
    bool set_openness(Portal portal, double openness) noexcept;
    /// A point on a floor is in the room above it.
    [[nodiscard]] Room room_at(const Position& point) const noexcept;
    /// The loudest way from one point to another. The default rolloff is a sound's: 1 / length, from one metre.
    /// A custom one allocates. Nothing is heard at or from a point that is not finite.
    [[nodiscard]] Arrival arrival(const Position& source, const Position& listener,
                                  const Rolloff* rolloff = nullptr) noexcept;

    // ---- Questions. Those that take a handle throw if it is stale.

    [[nodiscard]] bool contains(Room room) const noexcept;
    [[nodiscard]] bool contains(Portal portal) const noexcept;
    [[nodiscard]] std::size_t room_count() const noexcept;
    [[nodiscard]] std::size_t portal_count() const noexcept;
    /// In the order they were added.
    [[nodiscard]] std::vector<Room> rooms() const;
    [[nodiscard]] std::vector<Portal> portals() const;
    /// Valid until the room is removed. Its floor has no vertex that repeats or lies on a straight edge.
    [[nodiscard]] const RoomDef& definition(Room room) const;
    [[nodiscard]] Acoustics acoustics(Room room) const;
    [[nodiscard]] PortalInfo info(Portal portal) const;

private:
    struct Scratch;
    std::shared_ptr<detail::Model> model_;
    std::unique_ptr<Scratch> scratch_;
};

}  // namespace earful::rooms
