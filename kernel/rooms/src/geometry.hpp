// Points, boxes, and the rectangles that sound passes through.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "earful/rooms.hpp"

namespace earful::rooms::detail {

/// Position's twin, so that its operators stay out of the public namespace.
struct Point {
    double x = 0, y = 0, z = 0;

    static Point of(const Position& p) noexcept { return {p.x, p.y, p.z}; }
    [[nodiscard]] Position position() const noexcept { return {x, y, z}; }
};

inline Point operator+(const Point& a, const Point& b) noexcept { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
inline Point operator-(const Point& a, const Point& b) noexcept { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
inline Point operator*(const Point& a, double factor) noexcept { return {a.x * factor, a.y * factor, a.z * factor}; }
inline double dot(const Point& a, const Point& b) noexcept { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline double length(const Point& a) noexcept { return std::sqrt(dot(a, a)); }
inline double distance(const Point& a, const Point& b) noexcept { return length(a - b); }
/// Zero stays zero.
inline Point unit(const Point& a) noexcept { return a * (1 / std::max(length(a), 1e-12)); }
inline double square(double value) noexcept { return value * value; }
/// False for NaN too.
inline bool within(const Point& p, double bound) noexcept {
    return std::abs(p.x) <= bound && std::abs(p.y) <= bound && std::abs(p.z) <= bound;
}

inline constexpr Point kUp{0, 1, 0};

struct Box {
    Point low, high;

    static Box at(const Point& p) noexcept { return {p, p}; }

    [[nodiscard]] Box with(const Box& b) const noexcept {
        return {{std::min(low.x, b.low.x), std::min(low.y, b.low.y), std::min(low.z, b.low.z)},
                {std::max(high.x, b.high.x), std::max(high.y, b.high.y), std::max(high.z, b.high.z)}};
    }
    [[nodiscard]] Box grown(double by) const noexcept { return {low - Point{by, by, by}, high + Point{by, by, by}}; }
    [[nodiscard]] Point centre() const noexcept { return (low + high) * 0.5; }
    /// By how much they lie apart along each axis; negative where they overlap.
    [[nodiscard]] Point gaps(const Box& b) const noexcept {
        return {std::max(low.x - b.high.x, b.low.x - high.x), std::max(low.y - b.high.y, b.low.y - high.y),
                std::max(low.z - b.high.z, b.low.z - high.z)};
    }
    [[nodiscard]] bool meets(const Box& b) const noexcept {
        const Point gap = gaps(b);
        return std::max(std::max(gap.x, gap.y), gap.z) <= 0;
    }
    [[nodiscard]] double distance_to(const Box& b) const noexcept {
        const Point gap = gaps(b);
        return length({std::max(gap.x, 0.0), std::max(gap.y, 0.0), std::max(gap.z, 0.0)});
    }
};

/// Upright, or level and along the axes.
struct Rectangle {
    Point centre;
    Point across, along, normal;  ///< Unit vectors. If it is upright, `along` is up.
    double half_across = 0, half_along = 0;

    /// From one end of its lower edge to the other end of its upper edge.
    static Rectangle upright(const Point& low, const Point& high) noexcept {
        const Point edge{high.x - low.x, 0, high.z - low.z};
        const Point across = unit(edge);
        return {(low + high) * 0.5, across, kUp, {across.z, 0, -across.x}, length(edge) / 2, (high.y - low.y) / 2};
    }
    /// The box's outline, at a height.
    static Rectangle level(const Box& box, double y) noexcept {
        const Point half = (box.high - box.low) * 0.5;
        return {{box.low.x + half.x, y, box.low.z + half.z}, {1, 0, 0}, {0, 0, 1}, kUp, half.x, half.z};
    }

    [[nodiscard]] Point at(double u, double v) const noexcept { return centre + across * u + along * v; }
    /// 0 and 3 are opposite.
    [[nodiscard]] Point corner(int index) const noexcept {
        return at((index & 1) != 0 ? half_across : -half_across, (index & 2) != 0 ? half_along : -half_along);
    }
    [[nodiscard]] Box bounds() const noexcept { return Box::at(corner(0)).with(Box::at(corner(3))); }
    [[nodiscard]] double area() const noexcept { return 4 * half_across * half_along; }

    [[nodiscard]] Point nearest(const Point& p) const noexcept {
        const Point offset = p - centre;
        return at(std::clamp(dot(offset, across), -half_across, half_across),
                  std::clamp(dot(offset, along), -half_along, half_along));
    }
    [[nodiscard]] double distance_to(const Point& p) const noexcept { return distance(p, nearest(p)); }

    /// Where the shortest line from `a` to `b` that touches the rectangle does so.
    [[nodiscard]] Point crossing(const Point& a, const Point& b) const noexcept;
};

inline Point Rectangle::crossing(const Point& a, const Point& b) const noexcept {
    constexpr double kTiny = 1e-12;  // keeps a share defined where both ends lie on the rectangle
    const auto local = [&](const Point& p) {
        const Point offset = p - centre;
        return Point{dot(offset, across), dot(offset, along), std::abs(dot(offset, normal)) + kTiny};
    };
    const Point from = local(a);
    const Point to = local(b);
    const Point straight = from + (to - from) * (from.z / (from.z + to.z));
    const bool past_side = std::abs(straight.x) > half_across;
    const bool past_end = std::abs(straight.y) > half_along;
    if (!past_side && !past_end) return at(straight.x, straight.y);

    // Unfolded about an edge, the line is straight, so it meets the edge in proportion to the ends' distances from it.
    const auto share = [&](double from_edge, double to_edge) {
        const double before = std::sqrt(square(from_edge) + square(from.z));
        return before / (before + std::sqrt(square(to_edge) + square(to.z)));
    };
    Point on_side{std::copysign(half_across, straight.x), 0, 0};
    Point on_end{0, std::copysign(half_along, straight.y), 0};
    if (past_side) {
        const double v = from.y + (to.y - from.y) * share(from.x - on_side.x, to.x - on_side.x);
        on_side.y = std::clamp(v, -half_along, half_along);
        if (!past_end || on_side.y != on_end.y) return at(on_side.x, on_side.y);
    }
    const double u = from.x + (to.x - from.x) * share(from.y - on_end.y, to.y - on_end.y);
    on_end.x = std::clamp(u, -half_across, half_across);
    return at(on_end.x, on_end.y);
}

}  // namespace earful::rooms::detail
