#include "region.hpp"

#include <boost/polygon/polygon.hpp>
#include <cstdint>
#include <numbers>

#include "frontier.hpp"

namespace earful::hearing::detail {
namespace {

namespace bp = boost::polygon;
using GridPoint = bp::point_data<std::int32_t>;
using GridSet = bp::polygon_set_data<std::int32_t>;
using GridPiece = bp::polygon_with_holes_data<std::int32_t>;

// Boost.Polygon works in integers. A step is under a third of a skin, so rounding opens no seam between walls.
constexpr double kStepsPerUnit = 32'768;
constexpr double kFence = 6 * kSkin;  // a front's thickness; it overshoots each end by twice this, to seal the joint
constexpr double kClearance = 0.1;    // between the circle and the square round it
constexpr double kSmallestDrawn = 10 * kFence;
static_assert(kSkin * kStepsPerUnit > 3 && (limits::kRadius + 2 * kClearance) * kStepsPerUnit < (1 << 29));

// Keeps the part of a ring where dot(p, outward) <= bound, to bring far vertices within the integers' range.
Polygon trimmed(const Polygon& ring, Point outward, double bound) {
    Polygon kept;
    for (std::size_t i = 0; i < ring.size(); ++i) {
        const Point from = ring[i];
        const Point to = ring[(i + 1) % ring.size()];
        const double from_over = dot(from, outward) - bound;
        const double to_over = dot(to, outward) - bound;
        if (from_over <= 0) kept.push_back(from);
        if ((from_over <= 0) != (to_over <= 0))
            kept.push_back(from + (to - from) * (from_over / (from_over - to_over)));
    }
    return kept;
}

// A thin polygon along the right of a front. Its ends reach to the left too: a corner that lies on the circle sends no
// sound on, yet the front may end a skin or two beyond it, and the region would leak out between them.
Polygon fence(const Front& front) {
    Front line{front[0]};
    for (const Point point : front) {
        if (length(point - line.back()) > kFence) line.push_back(point);  // shorter edges would twist the far side
    }
    if (line.size() == 1) line.push_back(front[0] + unit(front[1] - front[0]) * kFence);
    const std::size_t count = line.size();
    const auto heading = [&](std::size_t edge) { return unit(line[edge + 1] - line[edge]); };

    Polygon ring(2 * count);
    for (std::size_t i = 0; i < count; ++i) {
        const Point onward = unit(heading(i == 0 ? 0 : i - 1) + heading(std::min(i, count - 2)));
        Point point = line[i];
        if (i == 0) point = point - onward * (2 * kFence);
        if (i == count - 1) point = point + onward * (2 * kFence);
        ring[i] = point + right_of(onward) * kFence;
        const bool is_end = i == 0 || i == count - 1;
        ring[2 * count - 1 - i] = is_end ? point - right_of(onward) * kFence : point;
    }
    return ring;
}

// Sums windings, so that the union of the obstacles and the subtraction take one sweep between them.
class Cutter {
public:
    explicit Cutter(const Field& field) : origin_(field.origin()), half_(field.radius() + 2 * kClearance) {}

    void add(const Polygon& ring) { insert(ring, false); }
    void subtract(const Polygon& ring) { insert(ring, true); }

    [[nodiscard]] std::vector<GridPiece> pieces() const {
        std::vector<GridPiece> all;
        set_.get(all);
        return all;
    }

private:
    void insert(Polygon ring, bool is_hole) {
        for (Point& point : ring) point = point - origin_;
        if (!std::ranges::all_of(ring, [&](Point point) { return within(point, half_); })) {
            for (const Point side : kAxes) ring = trimmed(ring, side, half_);
        }
        steps_.clear();
        for (const Point point : ring) {
            const GridPoint step(static_cast<std::int32_t>(std::lround(point.x * kStepsPerUnit)),
                                 static_cast<std::int32_t>(std::lround(point.y * kStepsPerUnit)));
            if (steps_.empty() || step != steps_.back()) steps_.push_back(step);
        }
        if (steps_.size() >= 3)
            set_.insert_vertex_sequence(steps_.begin(), steps_.end(), bp::COUNTERCLOCKWISE, is_hole);
    }

    Point origin_;
    double half_;
    GridSet set_;
    std::vector<GridPoint> steps_;
};

Polygon from_grid(const auto& ring, Point origin) {
    Polygon polygon;
    for (const GridPoint& step : ring)
        polygon.push_back(origin + Point{1.0 * step.x(), 1.0 * step.y()} * (1 / kStepsPerUnit));
    if (polygon.size() > 1 && polygon.front() == polygon.back()) polygon.pop_back();
    return polygon;
}

// Points that are surely in the region. The origin alone will not do: a fence may reach it through a thin wall.
Polygon seeds_of(const Field& field) {
    const Point origin = field.relays().front().bend;
    Polygon seeds{origin};
    for (int eighth = 0; eighth < 8 && field.radius() > 2 * kSmallestDrawn; ++eighth) {
        const Point seed = origin + turned({kSmallestDrawn, 0}, (eighth + 0.5) * std::numbers::pi / 4);
        if (field.obstacles().in_view({origin, seed}) && field.obstacles().door_loss({origin, seed}) == 0)
            seeds.push_back(seed);
    }
    return seeds;
}

std::optional<GridPiece> heard_piece(const Field& field) {
    if (field.relays().empty() || field.radius() < kSmallestDrawn) return std::nullopt;
    Cutter cutter(field);
    for (const auto& wall : field.obstacles().walls()) cutter.subtract(wall->skin);
    if (field.mode() == Mode::connected) {
        cutter.add(rim(field));
        for (const ClosedDoor& door : field.obstacles().doors()) cutter.subtract(door.shape->skin);
    } else {
        const auto [low, high] = Box::round(field.origin(), field.radius() + kClearance);
        cutter.add({low, {high.x, low.y}, high, {low.x, high.y}});
        for (const Front& front : path_fronts(field)) cutter.subtract(fence(front));
    }

    const Polygon seeds = seeds_of(field);
    std::optional<GridPiece> heard;
    double largest = 0;
    for (GridPiece& piece : cutter.pieces()) {
        const Polygon outer = from_grid(piece, field.origin());
        const auto holds = [&](Point seed) {
            const auto in_hole = [&](const auto& hole) { return encloses(from_grid(hole, field.origin()), seed); };
            return encloses(outer, seed) && std::none_of(piece.begin_holes(), piece.end_holes(), in_hole);
        };
        if (const double area = std::abs(signed_area(outer)); area > largest && std::ranges::any_of(seeds, holds)) {
            largest = area;
            heard = piece;
        }
    }
    return heard;
}

Polygon wound(Polygon ring, bool positive) {
    if ((signed_area(ring) > 0) != positive) std::ranges::reverse(ring);
    return ring;
}

}  // namespace

std::vector<Polygon> region_outlines(const Field& field) {
    const std::optional<GridPiece> piece = heard_piece(field);
    if (!piece) return {};
    std::vector<Polygon> outlines{wound(from_grid(*piece, field.origin()), true)};
    for (auto hole = piece->begin_holes(); hole != piece->end_holes(); ++hole) {
        outlines.push_back(wound(from_grid(*hole, field.origin()), false));
    }
    return outlines;
}

std::vector<Triangle> region_triangles(const Field& field) {
    const std::optional<GridPiece> piece = heard_piece(field);
    if (!piece) return {};
    // A piece's edges do not cross, so a second sweep to clean them, which `insert` would ask for, is left out.
    GridSet edges;
    edges.insert(*piece);
    GridSet set;
    for (const auto& edge : edges) set.insert_clean(edge);
    std::vector<bp::polygon_data<std::int32_t>> trapezoids;
    set.get_trapezoids(trapezoids);

    std::vector<Triangle> triangles;
    for (const auto& trapezoid : trapezoids) {
        const Polygon ring = wound(from_grid(trapezoid, field.origin()), true);
        for (std::size_t i = 2; i < ring.size(); ++i) {
            const Triangle triangle{ring[0], ring[i - 1], ring[i]};
            if (signed_area(triangle) > 0) triangles.push_back(triangle);
        }
    }
    return triangles;
}

}  // namespace earful::hearing::detail
