// Floor plans: polygons on the ground, as points with a y of 0.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "geometry.hpp"

namespace earful::rooms::detail {

/// Wound to a positive area, so that `outward` of each edge points out.
using Outline = std::vector<Point>;

inline Point on_ground(const Point& p) noexcept { return {p.x, 0, p.z}; }
inline Point outward(const Point& from, const Point& to) noexcept { return unit({to.z - from.z, 0, from.x - to.x}); }
inline const Point& after(const Outline& outline, std::size_t i) noexcept { return outline[(i + 1) % outline.size()]; }

/// Without repeated or straight vertices. Throws std::invalid_argument unless it is simple and has an area.
Outline checked_outline(std::span<const FloorPoint> floor);
/// Convex pieces that share whole edges, and have no vertices but the outline's.
std::vector<Outline> convex_pieces(const Outline& outline);

double area(const Outline& outline) noexcept;
double perimeter(const Outline& outline) noexcept;
/// At a y of 0.
Box bounds(const Outline& outline) noexcept;
Outline outline_of(const Box& box);
/// What lies in both; `convex` must be so.
Outline clipped(Outline outline, const Outline& convex);
/// How far one convex outline must move to clear another; negative if they lie apart.
double penetration(const Outline& a, const Outline& b) noexcept;

}  // namespace earful::rooms::detail
