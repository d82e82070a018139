// The region that hears, cut out with Boost.Polygon: a surround less the walls and fronts, keeping the origin's piece.
#pragma once

#include <vector>

#include "field.hpp"

namespace earful::hearing::detail {

std::vector<Polygon> region_outlines(const Field& field);
std::vector<Triangle> region_triangles(const Field& field);

}  // namespace earful::hearing::detail
