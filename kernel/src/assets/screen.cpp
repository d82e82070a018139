#include <cmath>

#include "base/checks.hpp"
#include "earful/space.hpp"

namespace earful {

Screen::Screen(double listener_height) : listener_height_(listener_height) {
    detail::require_within("listener_height", listener_height, 0, limits::kCoordinate);
}

Position Screen::position(double x, double y) const noexcept { return {x, 0, y}; }
Position Screen::listener_position(double x, double y) const noexcept { return {x, listener_height_, y}; }
Vector Screen::vector(float x, float y) const noexcept { return {x, 0, y}; }
float Screen::distance(double on_screen) const noexcept { return float(std::hypot(on_screen, listener_height_)); }

}  // namespace earful
