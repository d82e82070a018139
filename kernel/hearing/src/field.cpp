#include "field.hpp"

#include <utility>

namespace earful::hearing::detail {
namespace {

// Ways through the bends are a little longer than through the given corners, which alone decide who hears.
constexpr double kDetourSlack = 500 * kSkin;
// A corner buried in another wall would be tried from every relay. Finding out costs a few tries, so it waits.
constexpr std::uint32_t kMissesBeforeBurialCheck = 4;

constexpr Work kEndlessWork = std::numeric_limits<Work>::max();
constexpr Work kLookUpWork = 25;   // for each entry that the index finds
constexpr Work kGatherWork = 150;  // for each that is kept

Box ellipse_bounds(Point focus, Point other, double major_axis) noexcept {
    const Point half = (other - focus) * 0.5;
    const auto extent = [&](double across) {
        return std::sqrt(std::max(major_axis * major_axis / 4 - across * across, 0.0));
    };
    const Point corner{extent(half.y), extent(half.x)};
    return {focus + half - corner, focus + half + corner};
}

// A shortest path only grazes a corner: both edges lie to one side of it.
bool grazes(Point heading, const Corner& corner) noexcept {
    const double previous = cross(heading, corner.to_previous);
    const double next = cross(heading, corner.to_next);
    return std::max(std::min(previous, next), -std::max(previous, next)) >= -kRounding;
}

Wedge shadow_of(const Corner& corner, Point heading) noexcept {
    const bool wall_on_left = cross(heading, corner.to_previous + corner.to_next) > 0;
    return wall_on_left ? Wedge{heading, corner.to_next} : Wedge{corner.to_previous, heading};
}

}  // namespace

bool Field::spread(const LevelState& level, Point origin, double radius, Mode mode) {
    Work work = kEndlessWork;
    return begin(level, origin, radius, mode, std::nullopt, work) && advance(work);
}

bool Field::begin(const LevelState& level, Point origin, double radius, Mode mode, const std::optional<Target>& target,
                  Work& work) {
    origin_ = origin;
    radius_ = radius;
    mode_ = mode;
    target_ = target;
    cost_bound_ = mode == Mode::path ? (target ? target->bound : radius) + kDetourSlack : kNever;
    relays_.clear();
    candidates_.clear();
    offers_.clear();
    tries_ = {};

    const double reach = (target ? target->bound : radius) + kDetourSlack;
    const Box range =
        (target ? ellipse_bounds(origin, target->point, reach) : Box::round(origin, reach)).grown(kMargin);
    level.index.find(range, found_);
    work -= kLookUpWork * std::ssize(found_);
    std::erase_if(found_, [&](const Entry* entry) {
        const auto away = [&](Point from) { return length(entry->shape->bounds.nearest(from) - from); };
        return away(origin) + (target ? away(target->point) : 0) > reach;
    });
    work -= kGatherWork * std::ssize(found_);
    obstacles_.gather(found_, range);
    const std::optional<Point> start = obstacles_.free_spot(origin);
    if (!start) return true;
    obstacles_.drop_doors_under(origin);
    obstacles_.drop_doors_under(*start);

    candidates_.reserve(4 * found_.size());
    waiting_.reset(range, 4 * found_.size());
    for (const auto& wall : obstacles_.walls()) list_corners(*wall);
    for (const ClosedDoor& door : obstacles_.doors()) list_corners(*door.shape);
    if (candidates_.size() > limits::kCornersInRange) return false;

    relays_.reserve(candidates_.size() + 1);  // all that there can be, so pointers to them hold
    offers_.reserve(candidates_.size());
    relays_.push_back(
        {.bend = *start, .shadow = {}, .cost = 0, .given = origin, .length = 0, .loss = 0, .before = nullptr});
    list_tries(relays_.back(), work);
    return true;
}

bool Field::advance(Work& work) {
    while (!tries_.empty() || !offers_.empty()) {
        if (work <= 0) return false;
        if (tries_.empty()) {
            work -= 3 * std::ssize(offers_);
            settle(take_cheapest());
            list_tries(relays_.back(), work);
        } else {
            offer(relays_.back(), tries_.front(), work);
            tries_ = tries_.subspan(1);
        }
    }
    return true;
}

double Field::settled_cost() const noexcept { return tries_.empty() && offers_.empty() ? kNever : relays_.back().cost; }

void Field::list_corners(const Shape& shape) {
    for (const Corner& corner : shape.corners) {
        if (candidates_.size() > limits::kCornersInRange) return;
        if (squared(corner.given - origin_) >= radius_ * radius_) continue;
        const double cost = cost_bound_ - (target_ ? length(target_->point - corner.bend) : 0);
        if (target_ && cost < length(corner.given - origin_) - kMargin) continue;
        candidates_.push_back({.corner = &corner, .cost = cost, .before = nullptr, .misses = 0});
        waiting_.add(corner, cost);
    }
}

void Field::list_tries(const Relay& relay, Work& work) {
    work -= static_cast<Work>(100 + 2 * waiting_.count());
    tries_ = waiting_.worth_trying(relay.bend, relay.shadow, relay.cost);
}

void Field::offer(const Relay& relay, std::uint32_t index, Work& work) {
    work -= obstacles_.sight_work();
    Candidate& candidate = candidates_[index];
    const Point bend = candidate.corner->bend;
    const Point heading = bend - relay.bend;
    if (!relay.shadow.holds(heading) || !grazes(heading, *candidate.corner) || squared(heading) < kRounding * kRounding)
        return;
    const double cost = cost_via(relay, bend, candidate.cost);
    if (cost < candidate.cost) {
        if (candidate.before == nullptr) offers_.push_back(index);
        candidate.cost = cost;
        candidate.before = &relay;
        waiting_.set_cost(index, cost);
    } else if (candidate.before == nullptr && ++candidate.misses == kMissesBeforeBurialCheck) {
        work -= 3 * std::ssize(obstacles_.walls());
        if (obstacles_.in_wall(bend)) waiting_.remove(index);
    }
}

// Each relay scans every waiting corner anyway, and a heap would spend longer on mispredicted branches.
std::uint32_t Field::take_cheapest() noexcept {
    std::size_t cheapest = 0;
    double least = kNever;
    for (std::size_t i = 0; i < offers_.size(); ++i) {
        const double cost = candidates_[offers_[i]].cost;
        cheapest += (i - cheapest) & -static_cast<std::size_t>(cost < least);
        least = std::min(least, cost);
    }
    const std::uint32_t index = std::exchange(offers_[cheapest], offers_.back());
    offers_.pop_back();
    return index;
}

void Field::settle(std::uint32_t index) {
    waiting_.remove(index);
    const Candidate& candidate = candidates_[index];
    const Corner& corner = *candidate.corner;
    const Relay& before = *candidate.before;
    relays_.push_back({.bend = corner.bend,
                       .shadow = shadow_of(corner, unit(corner.bend - before.bend)),
                       .cost = candidate.cost,
                       .given = corner.given,
                       .length = before.length + length(corner.given - before.given),
                       .loss = before.loss + obstacles_.door_loss({before.bend, corner.bend}),
                       .before = &before});
}

double Field::cost_via(const Relay& relay, Point spot, double bound, double spared) const noexcept {
    const Segment sight{relay.bend, spot};
    double cost = relay.cost + length(spot - relay.bend);
    if (cost >= bound) return kNever;
    if (!obstacles_.doors().empty()) {
        const double loss = obstacles_.door_loss(sight, spared);
        cost += loss * radius_;
        if (cost >= bound || (loss > 0 && mode_ == Mode::connected)) return kNever;
    }
    return obstacles_.in_view(sight) ? cost : kNever;
}

std::optional<Way> Field::way_to(Point point) const noexcept {
    Work work = kEndlessWork;
    return way_to(point, work);
}

std::optional<Way> Field::way_to(Point point, Work& work) const noexcept {
    if (!(length(point - origin_) <= radius_)) return std::nullopt;
    work -= 3 * std::ssize(obstacles_.walls()) + 4 * std::ssize(relays_);
    const std::optional<Point> spot = obstacles_.free_spot(point);
    if (!spot) return std::nullopt;

    const double straight = relays_.empty() ? 0 : length(*spot - relays_.front().bend);
    const Relay* last = nullptr;
    double best = cost_bound_;
    for (const Relay& relay : relays_) {
        if (relay.cost >= best || best <= straight || work < 0) break;
        if (!relay.shadow.holds(*spot - relay.bend) || relay.cost + length(*spot - relay.bend) >= best) continue;
        work -= obstacles_.sight_work();
        if (const double cost = cost_via(relay, *spot, best, kContact); cost < best) {
            best = cost;
            last = &relay;
        }
    }
    if (last == nullptr) return std::nullopt;

    const Way way{.last = last,
                  .length = last->length + length(point - last->given),
                  .loss = last->loss + obstacles_.door_loss({last->bend, *spot}, kContact)};
    if (mode_ == Mode::path && way.length + way.loss * radius_ > radius_) return std::nullopt;
    return way;
}

}  // namespace earful::hearing::detail
