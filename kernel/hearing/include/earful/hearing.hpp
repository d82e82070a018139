// Sound that goes round walls in a 2D level: who hears a footstep, and where the player hears a radio from.
// Any unit of length will do. Bad arguments throw std::invalid_argument, which names the cause, and change nothing.
#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <memory>
#include <span>
#include <vector>

#include "earful/handles.hpp"
#include "earful/occlusion.hpp"

namespace earful {
class Scene;
}

namespace earful::hearing {

namespace detail {
class Field;
struct LevelState;
}  // namespace detail

namespace limits {
inline constexpr double kCoordinate = 1e6;  ///< Of walls, doors and origins, either side of zero.
inline constexpr double kRadius = 1e4;      ///< Under 0.006 the drawn region is empty.
inline constexpr std::size_t kWallVertices = 4'096;
inline constexpr std::size_t kCornersInRange = 8'192;  ///< Inside one ripple's circle; its cost grows as their square.
inline constexpr std::size_t kDoorArcs = 4'096;  ///< In a drawn region: one for each corner and sum of door losses.
inline constexpr double kTouching = 1e-4;        ///< Things this near touch, and are sealed. From 0.001 a gap is open.
}  // namespace limits

struct Point {
    double x = 0, y = 0;
    friend bool operator==(const Point&, const Point&) = default;
};

using Polygon = std::vector<Point>;
using Triangle = std::array<Point, 3>;
using Wall = Handle<struct WallTag>;
using Door = Handle<struct DoorTag>;

/// A door is a line across a doorway. Its ends should touch the walls or lie inside them.
struct DoorDef {
    Point start{};
    Point end{};
    double loss = 0.5;  ///< 0 to 1: the share of a ripple's radius that passing the closed door uses up.
    bool open = false;
};

enum class Mode {
    path,       ///< A point hears if the shortest way round the walls is within the radius.
    connected,  ///< A point hears if any way inside the circle leads to it. Closed doors are walls, unless lossless.
};

/// What reaches one point. The defaults are those of a point that hears nothing.
struct Arrival {
    static constexpr double kNever = std::numeric_limits<double>::infinity();

    bool heard = false;
    double path_length = kNever;  ///< In connected mode, the shortest inside the circle.
    /// 1 at the origin, 0 at the ripple's edge. Path mode: 1 - path_length / radius - the losses of the doors passed.
    /// Connected mode: 1 - straight distance / radius.
    double loudness = 0;
    /// The last corner that the sound came round, or the origin if it came straight.
    Point apparent_position{kNever, kNever};
};

/// One sound's reach, in the level as it was then. It never changes, may outlive the level, is cheap to copy, and any
/// number of threads may read it. A point on a wall's face counts as just outside; one inside a wall hears nothing.
class Ripple {
public:
    [[nodiscard]] Point origin() const noexcept;
    [[nodiscard]] double radius() const noexcept;
    [[nodiscard]] Mode mode() const noexcept;

    /// Allocates nothing. A point that is not finite hears nothing.
    [[nodiscard]] Arrival arrival(Point point) const noexcept;
    [[nodiscard]] bool hears(Point point) const noexcept { return arrival(point).heard; }
    [[nodiscard]] double path_length(Point point) const noexcept { return arrival(point).path_length; }
    [[nodiscard]] double loudness(Point point) const noexcept { return arrival(point).loudness; }
    [[nodiscard]] Point apparent_position(Point point) const noexcept { return arrival(point).apparent_position; }
    /// The origin, each corner on the way and the point; empty if the point hears nothing.
    [[nodiscard]] std::vector<Point> route(Point point) const;

    // The region that hears, worked out anew by each call. Its edge is within 0.002 plus 0.13% of the radius.
    // In path mode, thousands of corners take seconds.

    /// The outer boundary (positive area), then its holes (negative area); empty if nothing hears.
    [[nodiscard]] std::vector<Polygon> outlines() const;
    /// They cover the region and do not overlap.
    [[nodiscard]] std::vector<Triangle> triangles() const;

private:
    friend class Level;
    explicit Ripple(std::shared_ptr<const detail::Field> field) noexcept;
    std::shared_ptr<const detail::Field> field_;
};

/// How the player hears an attached level.
struct AttachDef {
    double radius = 0;  ///< Must be set.
    /// Sound also comes straight through walls, fully blocked, wherever that is louder than the way round.
    bool through_walls = false;
    double bend_loss = 0;  ///< 0 to 1: what each right angle that a way turns through adds to `blocked`.
};

/// Counts of rays, over all the scenes that a level has been attached to.
struct AttachStats {
    /// Those whose way was not yet found when an update's share of work was spent. They are asked about again.
    std::uint64_t deferred = 0;
    /// Those that counted as having no way round, because more than limits::kCornersInRange corners were in range.
    std::uint64_t over_limit = 0;
};

/// Walls and doors, which may touch and overlap. Threads may share a level while none changes it.
class Level {
public:
    Level();
    Level(Level&&) noexcept = default;  ///< What was moved from may only be assigned to or destroyed.
    Level& operator=(Level&&) noexcept = default;
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() = default;

    /// Any simple polygon, in either winding; the first vertex may be repeated at the end. One that crosses or
    /// touches itself, or has no area, is refused.
    Wall add_wall(std::span<const Point> polygon);
    /// A wall along the axes, from two opposite corners.
    Wall add_rectangle(Point corner, Point opposite);
    Door add_door(const DoorDef& def);

    // False if the handle is not, or is no longer, in this level.
    bool remove_wall(Wall wall);
    bool remove_door(Door door);
    bool set_open(Door door, bool open) noexcept;

    [[nodiscard]] std::size_t wall_count() const noexcept;
    [[nodiscard]] std::size_t door_count() const noexcept;
    /// In the order they were added.
    [[nodiscard]] std::vector<Wall> walls() const;
    [[nodiscard]] std::vector<Door> doors() const;
    /// With positive area and no repeated vertex. Both throw if the handle is not in this level.
    [[nodiscard]] Polygon polygon(Wall wall) const;
    [[nodiscard]] DoorDef door(Door door) const;

    /// An origin on a wall's face sounds on that side, one on a door on both sides, and one inside a wall nowhere.
    /// The seam between two walls is inside them.
    [[nodiscard]] Ripple ripple(Point origin, double radius, Mode mode = Mode::path) const;

    /// Makes this level the scene's occlusion provider, with (x, y) on the scene's X and Z, as Screen lays them.
    /// An emitter in plain view is left alone. One that a path-mode ripple of this radius links to the listener is
    /// heard along that path, blocked by the sum of its doors' losses. Any other is fully blocked and `radius` away,
    /// and a way fades into that over the last fifth of the radius.
    /// Walls are infinitely tall. With several listeners, the one who hears it loudest by these rules counts.
    /// The scene sees later changes, and keeps the walls and doors alive until its provider is replaced.
    void attach(Scene& scene, double radius) const;
    void attach(Scene& scene, const AttachDef& def) const;
    /// What `attach` installs, for a game whose own provider passes on some of the queries. It answers to `scene`.
    [[nodiscard]] Occlusion::BatchProvider batch_provider(Scene& scene, double radius) const;
    [[nodiscard]] Occlusion::BatchProvider batch_provider(Scene& scene, const AttachDef& def) const;
    [[nodiscard]] AttachStats attach_stats() const noexcept;

private:
    std::shared_ptr<detail::LevelState> state_;
};

}  // namespace earful::hearing
