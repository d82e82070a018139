#include "earful/hearing.hpp"
#include "field.hpp"
#include "region.hpp"

namespace earful::hearing {

Ripple::Ripple(std::shared_ptr<const detail::Field> field) noexcept : field_(std::move(field)) {}

Point Ripple::origin() const noexcept { return field_->origin(); }
double Ripple::radius() const noexcept { return field_->radius(); }
Mode Ripple::mode() const noexcept { return field_->mode(); }

Arrival Ripple::arrival(Point point) const noexcept {
    const std::optional<detail::Way> way = field_->way_to(point);
    if (!way) return {};
    const double travelled = mode() == Mode::path ? way->length : detail::length(point - origin());
    return {.heard = true,
            .path_length = way->length,
            .loudness = std::max(0.0, 1 - travelled / radius() - way->loss),
            .apparent_position = way->last->given};
}

std::vector<Point> Ripple::route(Point point) const {
    const std::optional<detail::Way> way = field_->way_to(point);
    if (!way) return {};
    std::vector<Point> points{point};
    for (const detail::Relay* relay = way->last; relay != nullptr; relay = relay->before) {
        if (relay->given != points.back()) points.push_back(relay->given);
    }
    std::ranges::reverse(points);
    return points;
}

std::vector<Polygon> Ripple::outlines() const { return detail::region_outlines(*field_); }
std::vector<Triangle> Ripple::triangles() const { return detail::region_triangles(*field_); }

}  // namespace earful::hearing
