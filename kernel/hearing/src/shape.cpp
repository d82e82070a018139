#include "shape.hpp"

#include <stdexcept>
#include <string>

namespace earful::hearing::detail {
namespace {

constexpr double kSamePoint = 1e-6;  // a shorter edge has no reliable direction
constexpr std::size_t kStretchEdges = 8;

struct Vertex {
    Point at;
    std::size_t index;  // in the caller's polygon, for messages
};

[[noreturn]] void refuse(const std::string& cause) { throw std::invalid_argument(cause); }

std::vector<Vertex> distinct_vertices(std::span<const Point> polygon) {
    std::vector<Vertex> ring;
    for (std::size_t i = 0; i < polygon.size(); ++i) {
        if (!within(polygon[i], limits::kCoordinate)) {
            check_coordinates(polygon[i], ("vertex " + std::to_string(i) + " of the wall").c_str());
        }
        if (ring.empty() || length(polygon[i] - ring.back().at) > kSamePoint) ring.push_back({polygon[i], i});
    }
    while (ring.size() > 1 && length(ring.front().at - ring.back().at) <= kSamePoint) ring.pop_back();
    return ring;
}

bool on_one_line(const std::vector<Vertex>& ring) {
    const Point first = ring[0].at;
    const auto farthest = std::ranges::max(ring, {}, [&](const Vertex& v) { return squared(v.at - first); });
    const Point along = unit(farthest.at - first);
    return std::ranges::all_of(ring, [&](const Vertex& v) { return std::abs(cross(along, v.at - first)) < kRounding; });
}

bool lies_on(Point p, const Segment& edge) { return squared_distance(p, edge) < kRounding * kRounding; }

void check_simple(const std::vector<Vertex>& ring) {
    const std::size_t count = ring.size();
    const auto edge = [&](std::size_t i) { return Segment{ring[i].at, ring[i + 1 == count ? 0 : i + 1].at}; };
    const auto name = [&](std::size_t i) { return std::to_string(ring[i].index); };
    for (std::size_t i = 0; i < count; ++i) {
        const std::size_t after = (i + 1) % count;
        const Segment mine = edge(i);
        const Box bounds = Box::of(mine.start, mine.end).grown(kRounding);
        for (std::size_t j = 0; j < count; ++j) {
            const Segment other = edge(j);
            if (j == i || j == after || !bounds.meets(Box::of(other.start, other.end))) continue;
            if (lies_on(other.start, mine)) {
                refuse("the wall touches itself: vertex " + name(j) + " lies on the edge from vertex " + name(i));
            }
            if (!lies_on(other.end, mine) && crosses(mine, other)) {
                refuse("the wall crosses itself: the edges from vertices " + name(i) + " and " + name(j) + " cross");
            }
        }
    }
}

// Where a vertex goes when both of its edges move out by one.
Point mitre(Point arriving, Point leaving) {
    const Point normals = right_of(arriving) + right_of(leaving);
    const double size = length(normals);  // twice the sine of half the corner's angle
    if (size * kLongestMitre >= 2) return normals * (2 / (size * size));
    return unit(arriving - leaving) * std::copysign(kLongestMitre, cross(arriving, leaving));
}

// `outward[i]` is where `ring[i]` moves for each skin.
std::shared_ptr<const Shape> grow(Polygon given, const Polygon& ring, const Polygon& outward) {
    auto shape = std::make_shared<Shape>();
    const std::size_t count = ring.size();
    const auto bend = [&](std::size_t i) { return ring[i % count] + outward[i % count] * (kBendSkins * kSkin); };
    shape->given = std::move(given);
    shape->skin.reserve(count + 1);
    shape->corners.reserve(count);
    shape->bounds = {ring[0], ring[0]};
    for (std::size_t i = 0; i < count; ++i) {
        shape->bounds = shape->bounds.with(ring[i]);
        shape->skin.push_back(ring[i] + outward[i] * kSkin);
        const Corner corner{ring[i], bend(i), unit(bend(i + count - 1) - bend(i)), unit(bend(i + 1) - bend(i))};
        if (cross(corner.to_next, corner.to_previous) > 0) shape->corners.push_back(corner);
    }
    shape->bounds = shape->bounds.grown(kMargin);
    shape->skin.push_back(shape->skin.front());

    for (std::size_t first = 0; first < count; first += kStretchEdges) {
        const auto points =
            std::span<const Point>(shape->skin).subspan(first, std::min(kStretchEdges, count - first) + 1);
        Box bounds{points[0], points[0]};
        for (const Point point : points) bounds = bounds.with(point);
        shape->stretches.push_back({bounds, points});
    }
    return shape;
}

}  // namespace

void check_coordinates(Point point, const char* what) {
    if (!std::isfinite(point.x) || !std::isfinite(point.y)) refuse(std::string(what) + " is not finite");
    if (!within(point, limits::kCoordinate)) {
        refuse(std::string(what) + " has a coordinate beyond the limit of " +
               std::to_string(std::lround(limits::kCoordinate)));
    }
}

void check_radius(double radius) {
    if (radius > 0 && radius <= limits::kRadius) return;
    refuse("radius must be above 0 and at most " + std::to_string(std::lround(limits::kRadius)));
}

std::shared_ptr<const Shape> make_wall(std::span<const Point> polygon) {
    const auto check_count = [&](std::size_t count, std::size_t most) {
        if (count <= most) return;
        refuse("the wall has " + std::to_string(polygon.size()) + " vertices; the limit is " +
               std::to_string(limits::kWallVertices));
    };
    check_count(polygon.size(), limits::kWallVertices + 1);  // the first may be repeated
    const std::vector<Vertex> vertices = distinct_vertices(polygon);
    check_count(vertices.size(), limits::kWallVertices);
    if (vertices.size() < 3) refuse("the wall is degenerate: it has fewer than 3 distinct vertices");
    if (on_one_line(vertices)) refuse("the wall is degenerate: its vertices lie on one line, so it has no area");
    check_simple(vertices);

    const std::size_t count = vertices.size();
    Polygon ring(count);
    std::ranges::transform(vertices, ring.begin(), &Vertex::at);
    if (signed_area(ring) < 0) std::reverse(ring.begin() + 1, ring.end());
    Polygon outward(count);
    for (std::size_t i = 0; i < count; ++i) {
        outward[i] = mitre(unit(ring[i] - ring[(i + count - 1) % count]), unit(ring[(i + 1) % count] - ring[i]));
    }
    return grow(ring, ring, outward);
}

std::shared_ptr<const Shape> make_door(Point start, Point end) {
    check_coordinates(start, "the door's start");
    check_coordinates(end, "the door's end");
    if (length(end - start) <= kSamePoint) refuse("the door is degenerate: its start and end are the same point");
    const Point along = unit(end - start);
    const Point right = right_of(along);
    return grow({start, end}, {start, end, end, start},
                {right - along, right + along, along - right, (right + along) * -1});
}

}  // namespace earful::hearing::detail
