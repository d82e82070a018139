// A wall or a door, checked and prepared once, so that a ripple only has to point at it.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "geometry.hpp"

namespace earful::hearing::detail {

/// A convex vertex: the only kind of place where a shortest path bends.
struct Corner {
    Point given;
    Point bend;                  ///< Just outside the skin.
    Point to_previous, to_next;  ///< Unit vectors along the two edges.
};

/// A few edges in a row, so that a ripple sees only the near part of a long outline.
struct Stretch {
    Box bounds;
    std::span<const Point> points;  ///< Into Shape::skin.
};

/// Never changes once made, and is never copied, because its stretches point into it.
struct Shape {
    Shape() = default;
    Shape(const Shape&) = delete;
    Shape& operator=(const Shape&) = delete;

    Box bounds{};
    Polygon given;  ///< With positive area; for a door, its two ends.
    Polygon skin;   ///< Closed: the first point is also the last.
    std::vector<Corner> corners;
    std::vector<Stretch> stretches;
};

// These throw std::invalid_argument.
void check_coordinates(Point point, const char* what);
void check_radius(double radius);
std::shared_ptr<const Shape> make_wall(std::span<const Point> polygon);
std::shared_ptr<const Shape> make_door(Point start, Point end);

}  // namespace earful::hearing::detail
