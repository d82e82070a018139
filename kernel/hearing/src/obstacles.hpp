// The walls and closed doors near one sound, laid out for many tests of a line of sight.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "index.hpp"
#include "lanes.hpp"

namespace earful::hearing::detail {

/// Counted and not timed, so that a scene renders the same on every machine. One is about a nanosecond on a desktop.
using Work = std::int64_t;

struct ClosedDoor {
    std::shared_ptr<const Shape> shape;
    Segment line;  ///< Longer by a skin at each end, to reach into the walls that it touches.
    double loss;
};

/// Shares the shapes, so later changes to the level leave it as it is. Its memory is reused.
class Obstacles {
public:
    /// Only what is inside `range` may be asked about afterwards.
    void gather(std::span<const Entry* const> entries, const Box& range);
    void drop_doors_under(Point point);

    /// The point itself, or just off the face that it is on; nothing if it is inside a wall.
    [[nodiscard]] std::optional<Point> free_spot(Point point) const noexcept;
    [[nodiscard]] bool in_wall(Point point) const noexcept;
    /// Whether no wall is in the way.
    [[nodiscard]] bool in_view(const Segment& sight) const noexcept;
    /// What `in_view` and `door_loss` take between them, in the units of Work.
    [[nodiscard]] Work sight_work() const noexcept;
    /// Summed over the doors crossed, save any within `spared` of the end.
    [[nodiscard]] double door_loss(const Segment& sight, double spared = 0) const noexcept;

    [[nodiscard]] std::span<const std::shared_ptr<const Shape>> walls() const noexcept { return walls_; }
    [[nodiscard]] std::span<const Stretch* const> stretches() const noexcept { return stretches_; }
    [[nodiscard]] std::span<const ClosedDoor> doors() const noexcept { return doors_; }

private:
    // The stretches' bounds, measured from `centre_`.
    struct Lanes {
        Floats x, y, half_width, half_height;
    };

    void add_stretch(const Stretch& stretch, const Box& range);
    void put_box(std::vector<Lanes>& boxes, std::size_t index, const Box& box) const;

    Point centre_;
    std::vector<std::shared_ptr<const Shape>> walls_;
    std::vector<const Stretch*> stretches_;
    std::vector<Lanes> lanes_;
    std::vector<Box> group_bounds_;  // of each of `lanes_`
    std::vector<Lanes> groups_;      // the same, in lanes; empty where there are too few to be worth it
    std::vector<ClosedDoor> doors_;
};

}  // namespace earful::hearing::detail
