#include "pathfinder.hpp"

namespace earful::hearing::detail {
namespace {

constexpr std::size_t kFewCorners = 400;  // a whole ripple among them takes about half a millisecond
// Shares of an update.
constexpr Work kLineWork = 600'000;
constexpr Work kGrowthWork = 400'000;
constexpr Work kAskingWork = 300'000;
constexpr Work kMostForOneLine = kLineWork / 2;
constexpr Work kWorkForEachRay = 2'000;  // more, for a game that has raised its query budget

/// The field may have been spread from where the listener was a while ago. The way then starts at the farthest of its
/// first corners that the listener sees now.
Route route_of(const Field& field, const Way& way, Point listener, Point source) {
    constexpr std::size_t kMostSkipped = 4;
    std::array<const Relay*, kMostSkipped> first{};  // from the origin on
    for (const Relay* relay = way.last; relay != nullptr; relay = relay->before) {
        std::shift_right(first.begin(), first.end(), 1);
        first[0] = relay;
    }
    const Relay* corner = first[1];
    Point from = first[0]->bend;
    Route route{way.length, way.loss, 0, std::nullopt};
    if (listener != field.origin() && corner != nullptr) {
        from = listener;
        for (const Relay* relay : std::span(first).subspan(1)) {
            if (relay != nullptr && field.obstacles().in_view({listener, relay->bend})) corner = relay;
        }
        route.length += length(corner->given - listener) - corner->length;
        route.loss += field.obstacles().door_loss({listener, corner->bend}) - corner->loss;
    }
    if (corner == nullptr) {  // straight from the origin
        if (listener == field.origin() || way.loss > 0) return {length(source - listener), way.loss, 0, std::nullopt};
        return {length(field.origin() - listener) + way.length, 0, 0, unit(field.origin() - listener)};
    }
    route.heading = length(corner->bend - from) > 0 ? unit(corner->bend - from) : unit(source - listener);

    Point next = source;
    for (const Relay* relay = way.last; relay != corner->before; relay = relay->before) {
        // A source on the corner itself has no last leg to turn into.
        const Point in = relay->bend - (relay == corner ? from : relay->before->bend);
        const Point out = next - relay->bend;
        if (std::min(length(in), length(out)) > kMargin)
            route.turning += std::atan2(std::abs(cross(in, out)), dot(in, out));
        next = relay->bend;
    }
    return route;
}

Pathfinder::Finding finding_of(const Field& field, const std::optional<Way>& way, Point listener, Point source) {
    if (!way) return {true, std::nullopt};
    return {true, route_of(field, *way, listener, source)};
}

}  // namespace

void Pathfinder::begin_update() noexcept {
    line_work_ = kLineWork;
    growth_work_ = kGrowthWork;
    asking_work_ = kAskingWork;
}

bool Pathfinder::in_plain_view(const Segment& sight) {
    level_->index.find(sight, found_);
    on_the_line_.gather(found_, Box::of(sight.start, sight.end).grown(kMargin));
    const std::optional<Point> start = on_the_line_.free_spot(sight.start);
    const std::optional<Point> end = on_the_line_.free_spot(sight.end);
    return start && end && on_the_line_.in_view({*start, *end}) && on_the_line_.door_loss({*start, *end}) == 0;
}

Pathfinder::Finding Pathfinder::find(std::size_t index, Point listener, Point source) {
    if (length(source - listener) > radius_) return {true, std::nullopt};
    Ear& ear = ears_[index % ears_.size()];
    for (const Ear& any : ears_) {
        const Field& field = any.whole.field;
        if (is_current(any.whole, listener)) return finding_of(field, field.way_to(source), listener, source);
    }
    const std::size_t corners = corners_in_range(ear, listener);
    if (corners <= kFewCorners) {
        Field& field = ear.whole.field;
        ear.whole.revision.reset();
        field.spread(*level_, listener, radius_, Mode::path);
        ear.whole.revision = level_->revision;
        return finding_of(field, field.way_to(source), listener, source);
    }

    line_work_ += kWorkForEachRay;
    const bool has_ripple = is_current(ear.gradual[1 - ear.growing], listener);
    Finding finding = has_ripple ? find_gradually(ear, listener, source) : Finding{false, std::nullopt};
    if (!finding.known) finding = find_near_the_line(listener, source);
    if (finding.known) return finding;
    if (corners > limits::kCornersInRange) {
        ++level_->over_limit;
        return {true, std::nullopt};
    }
    finding = find_gradually(ear, listener, source);
    if (!finding.known) ++level_->deferred;
    return finding;
}

bool Pathfinder::is_current(const Snapshot& snapshot, Point listener) const noexcept {
    return snapshot.revision == level_->revision && snapshot.field.origin() == listener;
}

// Counting a crowd is slow too, so a count of many holds for some way.
std::size_t Pathfinder::corners_in_range(Ear& ear, Point listener) {
    const std::size_t entries = level_->walls.size() + level_->doors.size();
    if (ear.census && ear.census->corners > kFewCorners && ear.census->entries == entries &&
        length(ear.census->place - listener) < radius_ / 32)
        return ear.census->corners;
    level_->index.find(Box::round(listener, radius_), found_);
    std::size_t corners = 0;
    for (const Entry* entry : found_) {
        if (entry->is_door && (entry->open || entry->loss == 0)) continue;
        for (const Corner& corner : entry->shape->corners)
            corners += squared(corner.given - listener) < radius_ * radius_ ? 1 : 0;
    }
    ear.census = {listener, entries, corners};
    return corners;
}

Pathfinder::Finding Pathfinder::find_near_the_line(Point listener, Point source) {
    const Work granted = std::min(line_work_, kMostForOneLine);
    Work work = granted;
    Finding finding{false, std::nullopt};
    const double straight = length(source - listener);
    // Each ellipse has about twice the area of the last.
    for (double detour = radius_ / 1024; work > 0 && !finding.known; detour *= 4) {
        const Target target{source, std::min(straight + detour, radius_)};
        if (!near_the_line_.begin(*level_, listener, radius_, Mode::path, target, work)) break;
        if (!near_the_line_.advance(work)) break;
        const std::optional<Way> way = near_the_line_.way_to(source, work);
        const bool walled_in = near_the_line_.relays().empty() || !near_the_line_.obstacles().free_spot(source);
        if (work >= 0 && (way || walled_in || target.bound == radius_))
            finding = finding_of(near_the_line_, way, listener, source);
    }
    line_work_ -= granted - work;
    return finding;
}

Pathfinder::Finding Pathfinder::find_gradually(Ear& ear, Point listener, Point source) {
    Snapshot* growing = &ear.gradual[ear.growing];
    Snapshot* finished = &ear.gradual[1 - ear.growing];
    // After a jump, neither says anything of the new place.
    for (Snapshot& snapshot : ear.gradual) {
        if (length(snapshot.field.origin() - listener) > radius_ / 2) snapshot.revision.reset();
    }
    if (!growing->revision && !is_current(*finished, listener) && growth_work_ > 0) {
        if (!growing->field.begin(*level_, listener, radius_, Mode::path, std::nullopt, growth_work_)) {
            ear.census->corners = limits::kCornersInRange + 1;
            return {false, std::nullopt};
        }
        growing->revision = level_->revision;
    }
    if (growing->revision && growing->field.advance(growth_work_)) {
        finished->revision.reset();
        std::swap(growing, finished);
        ear.growing = 1 - ear.growing;
    }

    // The newer ripple is right as far as it has come.
    std::optional<Way> newer;
    if (growing->revision && length(source - growing->field.origin()) < growing->field.settled_cost()) {
        newer = growing->field.way_to(source, asking_work_);
        if (newer && (!finished->revision || newer->length + newer->loss * radius_ <= growing->field.settled_cost()))
            return finding_of(growing->field, newer, listener, source);
    }
    if (!finished->revision || asking_work_ < 0) return {false, std::nullopt};
    const std::optional<Way> way = finished->field.way_to(source, asking_work_);
    if (asking_work_ < 0 && !way) return {false, std::nullopt};
    return finding_of(finished->field, way, listener, source);
}

}  // namespace earful::hearing::detail
