#include "outline.hpp"

#include <limits>
#include <stdexcept>
#include <string>

namespace earful::rooms::detail {
namespace {

constexpr double kStraight = 1e-3;  // metres off a line; a game's floats are this coarse 10 km from the origin
constexpr double kOnLine = 1e-7;

/// Twice the triangle's area; positive where a positive outline is convex.
double turn(const Point& a, const Point& b, const Point& c) noexcept {
    return (b.x - a.x) * (c.z - a.z) - (b.z - a.z) * (c.x - a.x);
}

const Point& before(const Outline& outline, std::size_t i) noexcept {
    return outline[(i + outline.size() - 1) % outline.size()];
}

double distance_to_edge(const Point& p, const Point& from, const Point& to) noexcept {
    const Point edge = to - from;
    const double share = std::clamp(dot(p - from, edge) / std::max(dot(edge, edge), 1e-24), 0.0, 1.0);
    return distance(p, from + edge * share);
}

void drop_straight_vertices(Outline& outline) {
    for (std::size_t i = 0; i < outline.size() && outline.size() > 2;) {
        if (distance_to_edge(outline[i], before(outline, i), after(outline, i)) < kStraight) {
            outline.erase(outline.begin() + static_cast<std::ptrdiff_t>(i));
            i = 0;
        } else {
            ++i;
        }
    }
}

bool is_simple(const Outline& outline) noexcept {
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const Point& a = outline[i];
        const Point& b = after(outline, i);
        for (std::size_t step = 2; step < outline.size(); ++step) {
            const Point& c = outline[(i + step) % outline.size()];
            const Point& d = after(outline, i + step);
            if (distance_to_edge(c, a, b) < kStraight) return false;
            const auto apart = [](double one, double other) { return one * other < -square(kOnLine); };
            if (apart(turn(a, b, c), turn(a, b, d)) && apart(turn(c, d, a), turn(c, d, b))) return false;
        }
    }
    return true;
}

bool is_convex(const Outline& outline) noexcept {
    for (std::size_t i = 0; i < outline.size(); ++i) {
        if (turn(before(outline, i), outline[i], after(outline, i)) < -kOnLine) return false;
    }
    return true;
}

/// Whether the line between two vertices runs inside the outline and touches nothing on the way.
bool is_diagonal(const Outline& outline, std::size_t i, std::size_t j) noexcept {
    const Point& a = outline[i];
    const Point& b = outline[j];
    const bool left_of_next = turn(a, after(outline, i), b) > kOnLine;
    const bool left_of_previous = turn(before(outline, i), a, b) > kOnLine;
    const bool convex = turn(before(outline, i), a, after(outline, i)) > 0;
    if (convex ? !(left_of_next && left_of_previous) : !(left_of_next || left_of_previous)) return false;
    for (std::size_t k = 0; k < outline.size(); ++k) {
        if (k == i || k == j) continue;
        const Point& c = outline[k];
        const Point& d = after(outline, k);
        if (distance_to_edge(c, a, b) < kOnLine) return false;
        if (turn(a, b, c) * turn(a, b, d) < 0 && turn(c, d, a) * turn(c, d, b) < 0) return false;
    }
    return true;
}

/// Cuts at a reflex vertex: by a diagonal that leaves it convex on both sides if there is one, and by the shortest.
void cut_up(const Outline& outline, std::vector<Outline>& pieces) {
    if (is_convex(outline)) return pieces.push_back(outline);
    std::size_t reflex = 0;
    while (turn(before(outline, reflex), outline[reflex], after(outline, reflex)) >= -kOnLine) ++reflex;
    Outline ring = outline;
    std::ranges::rotate(ring, ring.begin() + static_cast<std::ptrdiff_t>(reflex));

    std::optional<std::pair<bool, double>> best;
    std::ptrdiff_t end = 0;
    for (std::size_t j = 2; j + 1 < ring.size(); ++j) {
        const bool stays_reflex = std::min(turn(ring[0], ring[1], ring[j]), turn(ring.back(), ring[0], ring[j])) < 0;
        const std::pair merit{stays_reflex, distance(ring[0], ring[j])};
        if ((!best || merit < *best) && is_diagonal(ring, 0, j)) {
            best = merit;
            end = static_cast<std::ptrdiff_t>(j);
        }
    }
    if (!best) throw std::invalid_argument("its floor is too thin in places");
    Outline rest(ring.begin() + end, ring.end());
    rest.push_back(ring[0]);
    cut_up({ring.begin(), ring.begin() + end + 1}, pieces);
    cut_up(rest, pieces);
}

}  // namespace

Outline checked_outline(std::span<const FloorPoint> floor) {
    if (floor.size() < 3 || floor.size() > limits::kFloorVertices) {
        throw std::invalid_argument("its floor must have from 3 to " + std::to_string(limits::kFloorVertices) +
                                    " vertices, not " + std::to_string(floor.size()));
    }
    Outline outline;
    for (const auto [x, z] : floor) outline.push_back({x, 0, z});
    drop_straight_vertices(outline);
    if (outline.size() > 3 && !is_simple(outline)) throw std::invalid_argument("its floor crosses or touches itself");
    if (area(outline) < 0) std::ranges::reverse(outline);
    if (area(outline) <= 0.999 * limits::kSmallest * perimeter(outline) / 4)
        throw std::invalid_argument("it has no volume: its floor has no area, or is under 0.05 wide");
    return outline;
}

std::vector<Outline> convex_pieces(const Outline& outline) {
    std::vector<Outline> pieces;
    cut_up(outline, pieces);
    return pieces;
}

double area(const Outline& outline) noexcept {
    double twice = 0;
    for (std::size_t i = 2; i < outline.size(); ++i) twice += turn(outline[0], outline[i - 1], outline[i]);
    return twice / 2;
}

double perimeter(const Outline& outline) noexcept {
    double sum = 0;
    for (std::size_t i = 0; i < outline.size(); ++i) sum += distance(outline[i], after(outline, i));
    return sum;
}

Box bounds(const Outline& outline) noexcept {
    Box box = Box::at(outline[0]);
    for (const Point& vertex : outline) box = box.with(Box::at(vertex));
    return box;
}

Outline outline_of(const Box& box) {
    return {on_ground(box.low), {box.high.x, 0, box.low.z}, on_ground(box.high), {box.low.x, 0, box.high.z}};
}

Outline clipped(Outline outline, const Outline& convex) {
    for (std::size_t edge = 0; edge < convex.size(); ++edge) {
        Outline kept;
        for (std::size_t i = 0; i < outline.size(); ++i) {
            const double from = turn(convex[edge], after(convex, edge), outline[i]);
            const double to = turn(convex[edge], after(convex, edge), after(outline, i));
            if (from >= 0) kept.push_back(outline[i]);
            if ((from >= 0) != (to >= 0))
                kept.push_back(outline[i] + (after(outline, i) - outline[i]) * (from / (from - to)));
        }
        outline = std::move(kept);
    }
    return outline;
}

double penetration(const Outline& a, const Outline& b) noexcept {
    double least = std::numeric_limits<double>::infinity();
    for (const auto& [one, other] : {std::pair{&a, &b}, std::pair{&b, &a}}) {
        for (std::size_t i = 0; i < one->size(); ++i) {
            const Point normal = outward((*one)[i], after(*one, i));
            double deepest = -std::numeric_limits<double>::infinity();
            for (const Point& vertex : *other) deepest = std::max(deepest, dot((*one)[i] - vertex, normal));
            least = std::min(least, deepest);
        }
    }
    return least;
}

}  // namespace earful::rooms::detail
