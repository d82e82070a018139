#include "earful/curve.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "assets/curve_table.hpp"
#include "base/checks.hpp"

namespace earful {

Curve::Curve(std::initializer_list<Point> points) : Curve(std::vector<Point>(points)) {}

Curve::Curve(std::vector<Point> points) : points_(std::move(points)) {
    if (points_.empty()) detail::reject("points", "a curve needs at least one, and this is empty");
    detail::require_within("the number of points", double(points_.size()), 1, limits::kCurvePoints);
    for (std::size_t i = 0; i < points_.size(); ++i) {
        const auto fail = [&](const char* problem) {
            detail::reject("points", "point " + std::to_string(i) + problem);
        };
        if (!detail::valid(points_[i].x) || !detail::valid(points_[i].y)) fail(" must be finite, and within 1e15");
        if (i > 0 && points_[i].x <= points_[i - 1].x)
            fail(" must have a larger x than the one before: a curve is sorted");
    }
}

float Curve::operator()(float x) const noexcept {
    const auto next = std::find_if(points_.begin(), points_.end(), [&](const Point& point) { return point.x > x; });
    if (next == points_.begin()) return next->y;
    const Point& last = *(next - 1);
    if (next == points_.end()) return std::isnan(x) ? x : last.y;
    return std::lerp(last.y, next->y, (x - last.x) / (next->x - last.x));
}

namespace detail {

float octaves_below_open(float cutoff_hz) noexcept { return std::log2(limits::kOpenCutoffHz / cutoff_hz); }

void CurveTable::assign(std::string_view name, std::span<const Curve::Point> points, float low, float high) {
    segments_.clear();
    segments_.reserve(points.size());
    for (const Curve::Point& point : points) {
        require_within(name, point.y, low, high);
        segments_.push_back({point.x, point.y, 0});
    }
    fit_slopes();
}

void CurveTable::assign_cutoff(std::string_view name, std::span<const Curve::Point> points) {
    assign(name, points, limits::kMinCutoffHz, float(limits::kCoordinate));
    for (Segment& segment : segments_) segment.y = octaves_below_open(segment.y);
    fit_slopes();
}

void CurveTable::fit_slopes() noexcept {
    for (std::size_t i = 0; i + 1 < segments_.size(); ++i) {
        const Segment& from = segments_[i];
        const Segment& to = segments_[i + 1];
        // Bounded, so that a near-vertical segment stays finite where the vector kernel extends it.
        segments_[i].slope = float(std::clamp((double(to.y) - from.y) / (double(to.x) - from.x), -1e20, 1e20));
    }
}

}  // namespace detail
}  // namespace earful
