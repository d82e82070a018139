// Plane arithmetic, and the small margins that keep touching walls and grazing paths from depending on rounding.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "earful/hearing.hpp"

namespace earful::hearing {

inline Point operator+(Point a, Point b) noexcept { return {a.x + b.x, a.y + b.y}; }
inline Point operator-(Point a, Point b) noexcept { return {a.x - b.x, a.y - b.y}; }
inline Point operator*(Point a, double factor) noexcept { return {a.x * factor, a.y * factor}; }

}  // namespace earful::hearing

namespace earful::hearing::detail {

// Every wall is grown by a skin, so walls that touch overlap. Paths bend a little outside the skin, and points on a
// face are set a little farther out again. Reported lengths and corners are those of the walls as they were given.
inline constexpr double kSkin = limits::kTouching;
inline constexpr double kBendSkins = 1.125;
inline constexpr double kContact = 2 * kSkin;  // nearer than this to a face or a door is on it
inline constexpr double kStandOff = 2.25 * kSkin;
inline constexpr double kLongestMitre = 4;                      // in skins, at a sharp corner
inline constexpr double kMargin = (kLongestMitre + 1) * kSkin;  // holds all of the above
inline constexpr double kRounding = 1e-8;                       // some 100 ulps at limits::kCoordinate
inline constexpr double kNever = Arrival::kNever;

inline constexpr std::array<Point, 4> kAxes{{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};

inline double dot(Point a, Point b) noexcept { return a.x * b.x + a.y * b.y; }
inline double cross(Point a, Point b) noexcept { return a.x * b.y - a.y * b.x; }
inline double squared(Point a) noexcept { return dot(a, a); }
inline double length(Point a) noexcept { return std::sqrt(squared(a)); }
inline Point unit(Point a) noexcept { return a * (1 / length(a)); }
/// A quarter turn clockwise: from an edge of a polygon with positive area, it points out.
inline Point right_of(Point a) noexcept { return {a.y, -a.x}; }
inline Point turned(Point a, double radians) noexcept {
    return a * std::cos(radians) - right_of(a) * std::sin(radians);
}

/// False for NaN too.
inline bool within(Point p, double bound) noexcept { return std::abs(p.x) <= bound && std::abs(p.y) <= bound; }

struct Segment {
    Point start, end;
};

inline double squared_distance(Point p, const Segment& segment) noexcept {
    const Point along = segment.end - segment.start;
    const double share = std::clamp(dot(p - segment.start, along) / squared(along), 0.0, 1.0);
    return squared(p - segment.start - along * share);
}

/// A point on `line` counts as to its right, so a chain of segments crosses it once, even through a joint.
inline bool straddles(const Segment& segment, const Segment& line) noexcept {
    const Point along = line.end - line.start;
    return (cross(along, segment.start - line.start) > 0) != (cross(along, segment.end - line.start) > 0);
}

inline bool crosses(const Segment& a, const Segment& b) noexcept { return straddles(a, b) && straddles(b, a); }

/// How far along `a`, from 0 to 1, `b` crosses it.
inline std::optional<double> crossing(const Segment& a, const Segment& b) noexcept {
    if (!crosses(a, b)) return std::nullopt;
    const double before = cross(b.end - b.start, a.start - b.start);
    return before / (before - cross(b.end - b.start, a.end - b.start));
}

/// The directions anticlockwise from `first` to `last`, under half a turn. With both zero, every direction.
struct Wedge {
    Point first, last;

    /// The offset is from its apex.
    [[nodiscard]] bool holds(Point offset) const noexcept {
        return std::min(cross(first, offset), cross(offset, last)) >= -kRounding;
    }
};

struct Box {
    Point low, high;

    static Box of(Point a, Point b) noexcept {
        return {{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}};
    }
    static Box round(Point centre, double half) noexcept { return Box{centre, centre}.grown(half); }

    [[nodiscard]] Box grown(double by) const noexcept { return {low - Point{by, by}, high + Point{by, by}}; }
    [[nodiscard]] Box with(Point p) const noexcept { return {of(low, p).low, of(high, p).high}; }
    [[nodiscard]] Point nearest(Point p) const noexcept {
        return {std::clamp(p.x, low.x, high.x), std::clamp(p.y, low.y, high.y)};
    }
    [[nodiscard]] bool meets(const Box& other) const noexcept {
        return std::max(std::max(low.x - other.high.x, other.low.x - high.x),
                        std::max(low.y - other.high.y, other.low.y - high.y)) <= 0;
    }
    [[nodiscard]] bool holds(Point p) const noexcept { return meets({p, p}); }
};

/// Even-odd rule.
inline bool encloses(std::span<const Point> ring, Point p) noexcept {
    bool inside = false;
    Point previous = ring.back();
    for (const Point next : ring) {
        if ((previous.y > p.y) != (next.y > p.y) && (cross(next - previous, p - previous) > 0) == (next.y > p.y)) {
            inside = !inside;
        }
        previous = next;
    }
    return inside;
}

inline double signed_area(std::span<const Point> ring) noexcept {
    double twice = 0;
    for (std::size_t i = 2; i < ring.size(); ++i) twice += cross(ring[i - 1] - ring[0], ring[i] - ring[0]);
    return twice / 2;
}

}  // namespace earful::hearing::detail
