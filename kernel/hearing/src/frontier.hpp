// Where a ripple dies in the open. With the walls, these lines fence in the region that hears.
#pragma once

#include <vector>

#include "field.hpp"

namespace earful::hearing::detail {

/// A polyline with the region on its left.
using Front = std::vector<Point>;

/// Path mode: arcs round the origin and the corners, and the parts of doors that the sound does not get through.
std::vector<Front> path_fronts(const Field& field);
/// Connected mode: the circle, as a polygon that leaves out no corner inside it, and so closes no gap.
Polygon rim(const Field& field);

}  // namespace earful::hearing::detail
