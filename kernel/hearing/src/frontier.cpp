// Each relay's sound dies on a circle. Along that circle, whether it is the last sound there changes only where
// it meets a wall, a door, another circle or the end of another's arc. So it is cut there, and each piece is judged
// by its middle. The union of every relay's field of view is the same region, from many times the edges.
#include "frontier.hpp"

#include <numbers>
#include <stdexcept>
#include <string>

namespace earful::hearing::detail {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;
constexpr double kRimChords = 64;
constexpr double kSag = 0.00121;          // of the radius: 1 - cos(pi / kRimChords)
constexpr double kSampleSag = kSag / 16;  // arcs are traced finely, joined, and only then thinned to kSag
constexpr double kWidestChord = 0.5;      // radians; the formula for a chord's sag holds for small angles
constexpr double kJoint = 2 * kSkin;      // ends this near each other meet

// The part of a relay's circle that is in its shadow. Angles run anticlockwise from `first`.
struct Arc {
    const Relay* relay;
    double radius;
    Point first, last;  // unit vectors
    double sweep;
    Box bounds;

    [[nodiscard]] Point centre() const { return relay->bend; }
    [[nodiscard]] Point at(double angle) const { return centre() + turned(first, angle) * radius; }
    [[nodiscard]] bool faces(Point p) const { return relay->shadow.holds(p - centre()); }
    [[nodiscard]] double angle_of(Point p) const {
        const double angle = std::atan2(cross(first, p - centre()), dot(first, p - centre()));
        return angle < 0 ? angle + kTurn : angle;
    }
};

Arc arc_of(const Relay& relay, double radius) {
    if (relay.before == nullptr)
        return {&relay, radius, {1, 0}, {1, 0}, kTurn, Box::round(relay.bend, radius + kMargin)};
    const auto [first, last] = relay.shadow;
    Box bounds = Box::of(relay.bend + first * radius, relay.bend + last * radius);
    for (const Point axis : kAxes) {
        if (relay.shadow.holds(axis)) bounds = bounds.with(relay.bend + axis * radius);
    }
    return {&relay, radius, first, last, std::atan2(cross(first, last), dot(first, last)), bounds.grown(kMargin)};
}

// Calls `visit` with how far along the segment, from 0 to 1, the arc's circle crosses it.
void for_each_crossing(const Arc& arc, const Segment& segment, const auto& visit) {
    const Point along = segment.end - segment.start;
    const double nearest = dot(arc.centre() - segment.start, along) / squared(along);
    const double left = arc.radius * arc.radius - squared(segment.start + along * nearest - arc.centre());
    if (left < 0) return;
    const double half = std::sqrt(left / squared(along));
    for (const double share : {nearest - half, nearest + half}) {
        if (share >= 0 && share <= 1) visit(share);
    }
}

Point along(const Segment& segment, double share) { return segment.start + (segment.end - segment.start) * share; }

// Calls `visit` for each longest run of the pieces between `cuts` whose middles pass `keep`.
void for_each_run(std::vector<double>& cuts, double shortest, const auto& keep, const auto& visit) {
    std::ranges::sort(cuts);
    const auto repeats = std::ranges::unique(cuts, [&](double a, double b) { return b - a < shortest; });
    cuts.erase(repeats.begin(), repeats.end());
    std::size_t first = 0;
    for (std::size_t i = 0; i < cuts.size(); ++i) {
        if (i + 1 < cuts.size() && keep((cuts[i] + cuts[i + 1]) / 2)) continue;
        if (i > first) visit(cuts[first], cuts[i]);
        first = i + 1;
    }
}

// Whether `next` carries on from the end of `front`, turning by less than a right angle.
bool continues(const Front& front, const Front& next) {
    return !next.empty() && squared(next[0] - front.back()) < kJoint * kJoint &&
           dot(next[1] - next[0], front.back() - front[front.size() - 2]) > 0;
}

// Fewer ends mean fewer edges and crossings for the boolean operation, which is most of the cost of a region.
void join(std::vector<Front>& fronts) {
    for (Front& front : fronts) {
        while (!front.empty()) {
            const auto next = std::ranges::find_if(
                fronts, [&](const Front& other) { return &other != &front && continues(front, other); });
            if (next == fronts.end()) break;
            front.insert(front.end(), next->begin() + 1, next->end());
            next->clear();
        }
    }
    std::erase_if(fronts, [](const Front& front) { return front.empty(); });
}

// Leaves out each point that a chord can pass within the tolerance.
Front thinned(const Front& front, double tolerance) {
    Front kept{front[0]};
    auto skipped = front.begin() + 1;
    for (auto next = skipped; next != front.end(); ++next) {
        const Segment chord{kept.back(), *next};
        if (std::all_of(skipped, next, [&](Point p) { return squared_distance(p, chord) <= tolerance * tolerance; }))
            continue;
        kept.push_back(*(next - 1));
        skipped = next;
    }
    kept.push_back(front.back());
    return kept;
}

class Tracer {
public:
    explicit Tracer(const Field& field) : field_(field), obstacles_(field.obstacles()) {}

    std::vector<Front> trace() {
        list_door_marks();
        for (const Relay& relay : field_.relays()) list_arcs(relay);
        for (const Arc& arc : arcs_) trace_arc(arc);
        join(fronts_);
        for (Front& front : fronts_) front = thinned(front, kSag * field_.radius());
        for (const ClosedDoor& door : obstacles_.doors()) {
            trace_door(door.line);
            trace_door({door.line.end, door.line.start});
        }
        return std::move(fronts_);
    }

private:
    // Between these points, every ray from a relay meets the same doors in the same order.
    void list_door_marks() {
        const auto doors = obstacles_.doors();
        for (std::size_t i = 0; i < doors.size(); ++i) {
            door_marks_.insert(door_marks_.end(), {doors[i].line.start, doors[i].line.end});
            for (const ClosedDoor& other : doors.first(i)) {
                if (const auto share = crossing(doors[i].line, other.line))
                    door_marks_.push_back(along(doors[i].line, *share));
            }
        }
    }

    // One circle for the open, and a smaller one for each sum of losses that a ray from the relay can run up.
    void list_arcs(const Relay& relay) {
        const Arc open = arc_of(relay, field_.radius() - relay.cost);
        if (open.radius <= 0 || open.sweep <= 0) return;
        arcs_.push_back(open);
        if (door_marks_.empty()) return;

        cuts_ = {0, open.sweep};
        for (const Point mark : door_marks_) cut_at(open, mark);
        for (const ClosedDoor& door : obstacles_.doors()) cut_by(open, door.line);
        std::ranges::sort(cuts_);
        std::vector<double> losses;
        for (std::size_t i = 1; i < cuts_.size(); ++i) {
            list_losses({relay.bend, open.at((cuts_[i - 1] + cuts_[i]) / 2)}, losses);
        }
        std::ranges::sort(losses);
        for (const double loss : losses) {
            const double radius = open.radius - loss * field_.radius();
            if (radius > 0 && radius < arcs_.back().radius - kRounding) arcs_.push_back(arc_of(relay, radius));
        }
        if (arcs_.size() > field_.relays().size() + limits::kDoorArcs) {
            throw std::invalid_argument("the region needs more than " + std::to_string(limits::kDoorArcs) +
                                        " arcs behind closed doors, too many to draw: make the radius smaller");
        }
    }

    // Appends the loss so far at each door along the ray, until one that the sound is too weak to pass anywhere.
    void list_losses(const Segment& ray, std::vector<double>& losses) const {
        std::vector<std::pair<double, const ClosedDoor*>> met;
        for (const ClosedDoor& door : obstacles_.doors()) {
            if (const auto share = crossing(ray, door.line)) met.emplace_back(*share, &door);
        }
        std::ranges::sort(met);
        double sum = 0;
        for (const auto& [share, door] : met) {
            sum += door->loss;
            const double nearest = std::sqrt(squared_distance(ray.start, door->line));
            if (nearest + sum * field_.radius() > length(ray.end - ray.start)) return;
            losses.push_back(sum);
        }
    }

    void cut_at(const Arc& arc, Point p) {
        if (!arc.faces(p)) return;
        if (const double angle = arc.angle_of(p); angle < arc.sweep) cuts_.push_back(angle);
    }

    void cut_by(const Arc& arc, const Segment& segment) {
        for_each_crossing(arc, segment, [&](double share) { cut_at(arc, along(segment, share)); });
    }

    void cut_by(const Arc& arc, const Arc& other) {
        // Where a corner starts to hide this arc, that corner's own arc takes over at a tangent.
        for (const Point direction : {other.first, other.last}) {
            const Point end = other.centre() + direction * other.radius;
            if (std::abs(squared(end - arc.centre()) - arc.radius * arc.radius) < 2 * kMargin * arc.radius)
                cut_at(arc, end);
        }
        const Point between = other.centre() - arc.centre();
        const double apart = squared(between);
        if (apart < kRounding * kRounding) return;
        const double share = (1 + (arc.radius * arc.radius - other.radius * other.radius) / apart) / 2;
        const double left = arc.radius * arc.radius / apart - share * share;
        if (left < 0) return;
        for (const double side : {-std::sqrt(left), std::sqrt(left)}) {
            const Point p = arc.centre() + between * share + right_of(between) * side;
            if (other.faces(p)) cut_at(arc, p);
        }
    }

    void for_each_wall_edge(const Box& bounds, const auto& visit) const {
        for (const Stretch* stretch : obstacles_.stretches()) {
            if (!stretch->bounds.meets(bounds)) continue;
            for (std::size_t i = 1; i < stretch->points.size(); ++i)
                visit(Segment{stretch->points[i - 1], stretch->points[i]});
        }
    }

    // Whether any way to the spot costs less than `bound`. Neighbouring spots mostly have the same relay to thank.
    bool reached(Point spot, double bound) {
        const auto reaches = [&](const Relay& relay) {
            return relay.shadow.holds(spot - relay.bend) && field_.cost_via(relay, spot, bound) < bound;
        };
        if (latest_ != nullptr && reaches(*latest_)) return true;
        const auto found = std::ranges::find_if(field_.relays(), reaches);
        if (found == field_.relays().end()) return false;
        latest_ = &*found;
        return true;
    }

    void trace_arc(const Arc& arc) {
        cuts_ = {0, arc.sweep};
        for_each_wall_edge(arc.bounds, [&](const Segment& edge) { cut_by(arc, edge); });
        for (const ClosedDoor& door : obstacles_.doors()) cut_by(arc, door.line);
        for (const Point mark : door_marks_) cut_at(arc, mark);
        for (const Arc& other : arcs_) {
            if (other.bounds.meets(arc.bounds) && other.relay != arc.relay) cut_by(arc, other);
        }

        const double radius = field_.radius();
        const auto dies_here = [&](double angle) {
            const Point spot = arc.at(angle);
            return std::abs(field_.cost_via(*arc.relay, spot, kNever) - radius) < kSkin &&
                   !reached(spot, radius - kSkin / 2);
        };
        const double widest = std::min(kWidestChord, std::sqrt(8 * kSampleSag * radius / arc.radius));
        for_each_run(cuts_, kSkin / 4 / arc.radius, dies_here, [&](double from, double to) {
            const int chords = static_cast<int>(std::ceil((to - from) / widest));
            Front& front = fronts_.emplace_back();
            for (int i = 0; i <= chords; ++i) front.push_back(arc.at(from + (to - from) * i / chords));
        });
    }

    // The parts of a door with sound on the left and none on the right.
    void trace_door(const Segment& door) {
        cuts_ = {0, 1};
        const auto cut = [&](double share) { cuts_.push_back(share); };
        const auto cut_by_edge = [&](const Segment& edge) {
            if (const auto share = crossing(door, edge)) cut(*share);
        };
        for_each_wall_edge(Box::of(door.start, door.end), cut_by_edge);
        for (const ClosedDoor& other : obstacles_.doors()) cut_by_edge(other.line);
        for (const Arc& arc : arcs_) for_each_crossing(arc, door, cut);

        const Point aside = right_of(unit(door.end - door.start)) * kStandOff;
        const auto stops_here = [&](double share) {
            return reached(along(door, share) - aside, field_.radius()) &&
                   !reached(along(door, share) + aside, field_.radius());
        };
        for_each_run(cuts_, kSkin / 4 / length(door.end - door.start), stops_here, [&](double from, double to) {
            fronts_.push_back({along(door, from), along(door, to)});
        });
    }

    const Field& field_;
    const Obstacles& obstacles_;
    std::vector<Point> door_marks_;
    std::vector<Arc> arcs_;
    std::vector<double> cuts_;
    std::vector<Front> fronts_;
    const Relay* latest_ = nullptr;
};

}  // namespace

std::vector<Front> path_fronts(const Field& field) { return Tracer(field).trace(); }

Polygon rim(const Field& field) {
    const Relay centre{
        .bend = field.origin(), .shadow = {}, .cost = 0, .given = {}, .length = 0, .loss = 0, .before = nullptr};
    const Arc circle = arc_of(centre, field.radius());
    std::vector<double> angles;
    for (int i = 0; i < kRimChords; ++i) angles.push_back(kTurn * i / kRimChords);
    for (const Relay& relay : field.relays()) {
        if (length(relay.bend - field.origin()) > field.radius() * (1 - 2 * kSag))
            angles.push_back(circle.angle_of(relay.bend));
    }
    std::ranges::sort(angles);
    Polygon polygon;
    for (const double angle : angles) polygon.push_back(circle.at(angle));
    return polygon;
}

}  // namespace earful::hearing::detail
