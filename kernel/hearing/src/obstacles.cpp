#include "obstacles.hpp"

namespace earful::hearing::detail {
namespace {

constexpr int kMostNudges = 8;  // a corner of a room takes two; between two walls that touch they never end

constexpr std::size_t kFewGroups = 12;

// The move that takes a point off the face that it is on; nothing if it is on none.
std::optional<Point> nudge_off(const Polygon& ring, Point point) noexcept {
    double nearest = kMargin * kMargin;
    std::optional<Segment> face;
    Point previous = ring.back();
    for (const Point next : ring) {
        if (const double apart = squared_distance(point, {previous, next}); apart < nearest) {
            nearest = apart;
            face = {previous, next};
        }
        previous = next;
    }
    if (!face) return std::nullopt;
    const Point outward = right_of(unit(face->end - face->start));
    const double height = dot(point - face->start, outward);
    if (std::abs(height) >= kContact) return std::nullopt;
    return outward * (kStandOff - height);
}

bool blocks(const Stretch& stretch, const Segment& sight) noexcept {
    const Point along = sight.end - sight.start;
    const auto points = stretch.points;
    bool was_left = cross(along, points[0] - sight.start) > 0;
    for (std::size_t i = 1; i < points.size(); ++i) {
        const bool left = cross(along, points[i] - sight.start) > 0;
        if (left != was_left && straddles(sight, {points[i - 1], points[i]})) return true;
        was_left = left;
    }
    return false;
}

}  // namespace

void Obstacles::gather(std::span<const Entry* const> entries, const Box& range) {
    centre_ = (range.low + range.high) * 0.5;
    walls_.clear();
    stretches_.clear();
    lanes_.clear();
    group_bounds_.clear();
    groups_.clear();
    doors_.clear();
    walls_.reserve(entries.size());
    stretches_.reserve(entries.size());
    lanes_.reserve(entries.size() / kLanes + 1);
    group_bounds_.reserve(entries.size() / kLanes + 1);
    for (const Entry* entry : entries) {
        const Shape& shape = *entry->shape;
        if (!entry->is_door) {
            walls_.push_back(entry->shape);
            for (const Stretch& stretch : shape.stretches) add_stretch(stretch, range);
        } else if (!entry->open && entry->loss > 0) {
            const Point skin = unit(shape.given[1] - shape.given[0]) * kSkin;
            doors_.push_back({entry->shape, {shape.given[0] - skin, shape.given[1] + skin}, entry->loss});
        }
    }
    // The index lists neighbours together, so a line of sight passes most groups by.
    for (std::size_t i = 0; lanes_.size() > kFewGroups && i < lanes_.size(); ++i) put_box(groups_, i, group_bounds_[i]);
}

void Obstacles::add_stretch(const Stretch& stretch, const Box& range) {
    if (!stretch.bounds.meets(range)) return;
    const Box seen = Box{range.nearest(stretch.bounds.low), range.nearest(stretch.bounds.high)}.grown(
        length(range.high - range.low) * kFloatSlack);
    if (stretches_.size() % kLanes == 0) group_bounds_.push_back(seen);
    group_bounds_.back() = group_bounds_.back().with(seen.low).with(seen.high);
    put_box(lanes_, stretches_.size(), seen);
    stretches_.push_back(&stretch);
}

void Obstacles::put_box(std::vector<Lanes>& boxes, std::size_t index, const Box& box) const {
    const std::size_t lane = index % kLanes;
    Lanes& lanes = lane == 0 ? boxes.emplace_back() : boxes.back();
    const Point half = (box.high - box.low) * 0.5;
    const Point middle = box.low + half - centre_;
    lanes.x[lane] = static_cast<float>(middle.x);
    lanes.y[lane] = static_cast<float>(middle.y);
    lanes.half_width[lane] = static_cast<float>(half.x);
    lanes.half_height[lane] = static_cast<float>(half.y);
}

void Obstacles::drop_doors_under(Point point) {
    std::erase_if(doors_,
                  [&](const ClosedDoor& door) { return squared_distance(point, door.line) < kContact * kContact; });
}

std::optional<Point> Obstacles::free_spot(Point point) const noexcept {
    for (int nudges = 0; nudges <= kMostNudges; ++nudges) {
        std::optional<Point> nudge;
        for (const auto& wall : walls_) {
            if (!wall->bounds.holds(point)) continue;
            nudge = nudge_off(wall->given, point);
            if (nudge) break;
            if (encloses(wall->skin, point)) return std::nullopt;
        }
        if (!nudge) return point;
        point = point + *nudge;
    }
    return std::nullopt;
}

bool Obstacles::in_wall(Point point) const noexcept {
    return std::ranges::any_of(
        walls_, [&](const auto& wall) { return wall->bounds.holds(point) && encloses(wall->skin, point); });
}

bool Obstacles::in_view(const Segment& sight) const noexcept {
    const Point half = (sight.end - sight.start) * 0.5;
    const Point middle = sight.start + half - centre_;
    const auto x = static_cast<float>(middle.x);
    const auto y = static_cast<float>(middle.y);
    const auto half_x = static_cast<float>(half.x);
    const auto half_y = static_cast<float>(half.y);
    const float span_x = std::abs(half_x);
    const float span_y = std::abs(half_y);

    // A segment misses a box if they lie apart along x, along y or across the segment.
    const auto near = [&](const Lanes* groups) {
        return [=](std::size_t group, std::size_t i) {
            const Lanes& boxes = groups[group];
            const float dx = boxes.x[i] - x;
            const float dy = boxes.y[i] - y;
            const float breadth = boxes.half_width[i] * span_y + boxes.half_height[i] * span_x;
            return mask(std::abs(dx) <= boxes.half_width[i] + span_x) &
                   mask(std::abs(dy) <= boxes.half_height[i] + span_y) &
                   mask(std::abs(dx * half_y - dy * half_x) <= breadth);
        };
    };
    const auto clear_of = [&](std::size_t first, std::size_t count) {
        return for_each_passing(count, near(lanes_.data() + first / kLanes),
                                [&](std::size_t i) { return !blocks(*stretches_[first + i], sight); });
    };
    if (groups_.empty()) return clear_of(0, stretches_.size());
    return for_each_passing(lanes_.size(), near(groups_.data()), [&](std::size_t group) {
        return clear_of(group * kLanes, std::min(kLanes, stretches_.size() - group * kLanes));
    });
}

Work Obstacles::sight_work() const noexcept {
    const std::size_t boxes = groups_.empty() ? stretches_.size() : lanes_.size() + 20 * kLanes;
    return static_cast<Work>(60 + boxes + 4 * doors_.size());
}

double Obstacles::door_loss(const Segment& sight, double spared) const noexcept {
    double loss = 0;
    for (const ClosedDoor& door : doors_) {
        if (crosses(sight, door.line) && squared_distance(sight.end, door.line) >= spared * spared) loss += door.loss;
    }
    return loss;
}

}  // namespace earful::hearing::detail
