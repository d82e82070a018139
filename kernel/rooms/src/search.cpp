#include "search.hpp"

#include <bit>

#include "losses.hpp"

namespace earful::rooms::detail {
namespace {

constexpr double kNoLimit = std::numeric_limits<double>::infinity();
constexpr std::size_t kLeadsPerWay = 16;
// Leads offered and lengths compared. It bounds the time of a search in a hall with hundreds of doors.
constexpr std::size_t kWorkPerWay = 48;
constexpr double kTie = 0.002;  // of a way's length: 0.02 dB
// A search for every source compares ways more roughly beyond this many metres, and so reaches further.
constexpr double kFar = 12;
constexpr double kFarTie = 0.015;
constexpr double kWideOpening = 1.75;  // half its width plus half its height, which a single door is under
constexpr double kNearDoor = 1;        // metres; a door nearer than this says little about where a way leads
constexpr std::uint32_t kScatter = 2'654'435'761;  // Knuth's multiplicative hash
constexpr double kInaudibleDb = 2 * limits::kLossDb;

double half_girth(const Rectangle& shape) noexcept { return shape.half_across + shape.half_along; }

/// The least of kDoorwayDbPerMetre that is loss, and not the fall with distance, `length` from the other end.
double least_doorway_rate(double length) noexcept {
    return kDoorwayDbPerMetre - 8.69 / std::max(length, 1.0) - 4.35 / kHalvingDetour;
}

}  // namespace

Search::Search(std::uint32_t most_ways) : most_ways_(most_ways), buckets_(std::bit_ceil(2 * most_ways + 2)) {
    ways_.reserve(most_ways + 1);  // the last opening may add two
    leads_.reserve(kLeadsPerWay * most_ways);
    used_buckets_.reserve(most_ways + 1);
    ways_.emplace_back();
}

void Search::spread(const Model& model, const Point& listener, const std::optional<Point>& goal) noexcept {
    model_ = &model;
    const Index cell = model.cell_at(listener, ways_[0].cell);
    for (const std::uint32_t bucket : used_buckets_) buckets_[bucket] = {};
    used_buckets_.clear();
    ways_.clear();
    leads_.clear();
    horizon_ = kNoLimit;
    work_ = 0;

    goal_.reset();
    if (goal) {
        goal_ = {*goal, model.cell_at(*goal), distance(*goal, listener), 1, kNoLimit};
        const Cell& target = model.cells[goal_->cell];
        if (target.doors.empty()) goal_->entry_attenuation = power_ratio(target.least_wall_loss_db);
    }
    keep({.cell = cell, .point = listener, .anchor = listener});
    if (goal_ && goal_->cell == cell) return;

    while (!leads_.empty()) {
        if (ways_.size() >= most_ways_ || work_ > kWorkPerWay * most_ways_) {
            horizon_ = std::min<double>(horizon_, leads_[0].remoteness);
            break;
        }
        std::ranges::pop_heap(leads_, std::greater{}, &Lead::remoteness);
        const Lead lead = leads_.back();
        leads_.pop_back();
        follow(lead);
    }
}

std::size_t Search::bucket_of(Index cell) const noexcept {
    const std::size_t mask = buckets_.size() - 1;
    std::size_t bucket = (cell * kScatter >> 12) & mask;
    while (buckets_[bucket].cell != cell && buckets_[bucket].cell != kNone) bucket = (bucket + 1) & mask;
    return bucket;
}

Index Search::first_in(Index cell) const noexcept { return buckets_[bucket_of(cell)].first; }

double Search::length_to(const Way& way, const Point& point) const noexcept {
    if (way.opening == nullptr) return distance(way.point, point);
    const Point crossing = way.opening->shape.crossing(way.anchor, point);
    const double last = distance(crossing, point);
    const Way& parent = ways_[way.parent];
    if (parent.opening == nullptr || half_girth(parent.opening->shape) < kWideOpening)
        return way.anchor_length + distance(way.anchor, crossing) + last;
    // On a wide opening the anchor may be far from where this way crosses.
    const Point anchor = parent.opening->shape.crossing(parent.anchor, point);
    const Point again = way.opening->shape.crossing(anchor, point);
    const double moved = distance(parent.anchor, anchor) + distance(anchor, again) + distance(again, point);
    return std::min(parent.anchor_length + moved, way.anchor_length + distance(way.anchor, crossing) + last);
}

void Search::follow(const Lead& lead) noexcept {
    const Way& from = ways_[lead.way];
    if (lead.kind == Lead::Kind::opening) return pass(lead.way, lead.item);
    if (lead.kind == Lead::Kind::walls) {
        for (const Index wall : model_->cells[from.cell].walls) offer_opening(lead.way, wall);
        return;
    }
    const bool portals = lead.kind == Lead::Kind::outdoor_portals;
    const BoxTree::Node& node = (portals ? model_->outdoor_tree : model_->cell_tree)[lead.item];
    if (!node.is_leaf()) {
        for (const Index child : node.children) offer_node(lead.way, child, lead.kind);
    } else if (portals) {
        offer_opening(lead.way, static_cast<Index>(node.item));
    } else {
        for (const Index wall : model_->cells[static_cast<Index>(node.item)].walls) {
            if (model_->openings[wall].cells[1] == kOutdoors) offer_opening(lead.way, wall);
        }
    }
}

void Search::offer(const Lead& lead) noexcept {
    ++work_;
    if (leads_.size() == kLeadsPerWay * most_ways_) {
        horizon_ = std::min<double>(horizon_, lead.remoteness);
        return;
    }
    leads_.push_back(lead);
    std::ranges::push_heap(leads_, std::greater{}, &Lead::remoteness);
}

void Search::offer_opening(Index from, Index index) noexcept {
    const Way& way = ways_[from];
    const Opening& opening = model_->openings[index];
    if (&opening == way.opening || way.loss_db + opening.loss_db > kInaudibleDb) return;
    ++work_;
    if (goal_ && !may_matter(way, opening.shape.bounds(), opening.walkable ? 0 : opening.loss_db)) return;
    if (!opening.walkable && plainly_beaten(way, opening)) return;
    double length = way.length + opening.shape.distance_to(way.point);
    if (way.opening != nullptr && half_girth(way.opening->shape) >= kWideOpening)
        length = length_to(way, opening.shape.nearest(way.point));
    double loss_db = way.loss_db + opening.loss_db;
    if (opening.walkable && opening.loss_db > 0 && way.walk < kNoLimit)
        loss_db = std::min(loss_db, kDoorwayDbPerMetre * std::max(way.walk, opening.shape.distance_to(listener())));
    if (goal_) length += opening.shape.distance_to(goal_->point);
    offer({static_cast<float>(remoteness(length, loss_db)), from, index, Lead::Kind::opening});
}

void Search::offer_node(Index from, Index node, Lead::Kind kind) noexcept {
    if (node == kNone) return;
    const Way& way = ways_[from];
    const bool portals = kind == Lead::Kind::outdoor_portals;
    const Box& bounds = (portals ? model_->outdoor_tree : model_->cell_tree)[node].bounds;
    const double loss_db = portals ? 0 : *model_->wall_losses_db.begin();
    if (goal_ && !may_matter(way, bounds, loss_db)) return;
    double length = way.length + bounds.distance_to(Box::at(way.point));
    if (goal_) length += bounds.distance_to(Box::at(goal_->point));
    offer({static_cast<float>(remoteness(length, way.loss_db + loss_db)), from, node, kind});
}

void Search::pass(Index from, Index index) noexcept {
    const Way& parent = ways_[from];
    const Opening& opening = model_->openings[index];
    if (goal_ && !may_matter(parent, opening.shape.bounds(), opening.walkable ? 0 : opening.loss_db)) return;
    if (!opening.walkable && plainly_beaten(parent, opening)) return;

    Way way = parent;
    way.opening = &opening;
    way.parent = from;
    way.cell = opening.beyond(parent.cell);
    way.point = opening.shape.nearest(parent.point);
    if (parent.opening != nullptr) {
        way.anchor = parent.opening->shape.crossing(parent.anchor, way.point);
        way.anchor_length = parent.anchor_length + distance(parent.anchor, way.anchor);
        if (const Way& before = ways_[parent.parent]; before.opening != nullptr && (goal_ || parent.length < kFar))
            way.anchor_length = std::min(way.anchor_length, length_to(before, way.anchor));
    }
    way.length = way.anchor_length + distance(way.anchor, way.point);
    way.loss_db += opening.loss_db;

    const double away = opening.shape.distance_to(listener());
    way.walk = opening.walkable ? std::max(parent.walk, away) : kNoLimit;
    if (!way.has_direction) {
        way.family = (way.family + index + 1) * kScatter;
        way.has_direction = away > kNearDoor && opening.kind != Opening::Kind::seam;
    }

    const double eased_db = kDoorwayDbPerMetre * way.walk;
    if (opening.loss_db > 0 && eased_db < 2 * way.loss_db + 10 &&
        power_ratio(eased_db - way.loss_db) < most_spreading(1, 1, way.walk - way.eased)) {
        Way eased = way;
        eased.loss_db = eased_db;
        eased.eased_before = way.eased;
        eased.eased = way.walk;
        keep_unless_beaten(eased);
        if (eased_db <= way.loss_db) return;
    }
    keep_unless_beaten(way);
}

// Most walls lose by so much that bounds on the two lengths are enough.
bool Search::plainly_beaten(const Way& from, const Opening& opening) const noexcept {
    const Index first = first_in(opening.beyond(from.cell));
    if (first == kNone) return false;
    const double straight = opening.shape.distance_to(listener());
    const double shortest = std::max(straight, from.length) - from.eased;
    double attenuation = from.attenuation * power_ratio(opening.loss_db);
    attenuation /= blend_margin(attenuation);
    const double radius = std::sqrt(square(opening.shape.half_across) + square(opening.shape.half_along));
    for (Index index = first; index != kNone; index = ways_[index].next_in_cell) {
        const Way& rival = ways_[index];
        if (rival.attenuation > attenuation) continue;
        if (rival.opening == nullptr) return true;
        const double longest = rival.length + distance(rival.point, opening.shape.centre) + radius + kBlendMetres;
        const double extra = std::max(longest - shortest, 0.0);
        if (rival.attenuation * most_spreading(shortest, shortest, extra) <= attenuation) return true;
    }
    return false;
}

double Search::least_attenuation(const Way& way, const Way* rival) const noexcept {
    if (way.loss_db == 0 || !way.opening->walkable) return way.attenuation;
    double least_db = way.loss_db;
    double walk = 0;
    int shared = 0;
    for (const Way* door = &way; door->opening != nullptr && door->opening->walkable; door = &ways_[door->parent]) {
        if (door != &way) {
            const Box bounds = door->opening->shape.bounds();
            walk = std::max(walk, bounds.distance_to(way.opening->shape.bounds()) / 2);
            if (way.cell != kOutdoors) walk = std::max(walk, bounds.distance_to(model_->cells[way.cell].bounds));
        }
        const double eased_db = least_doorway_rate(door->length) * walk;
        if (eased_db >= least_db) break;
        rival = rival != nullptr && rival->opening == door->opening ? &ways_[rival->parent] : nullptr;
        // To look back past two shared doors would keep many times the ways.
        if (rival != nullptr && door->opening->kind != Opening::Kind::seam && ++shared == 2) break;
        if (door->opening->loss_db > 0 && rival == nullptr)
            least_db = std::min(least_db, ways_[door->parent].loss_db + eased_db);
    }
    return least_db < way.loss_db ? power_ratio(least_db) : way.attenuation;
}

void Search::keep_unless_beaten(Way way) noexcept {
    way.attenuation = power_ratio(way.loss_db);
    way.least_attenuation = least_attenuation(way, nullptr);
    const Way& parent = ways_[way.parent];
    const bool may_ease = way.least_attenuation < way.attenuation;
    const bool is_far = !goal_ && way.length > kFar;
    const double tie = is_far ? kFarTie : kTie;

    const auto length_by = [&](const Way& by, const Point& point) {
        const bool roughly = is_far && by.opening != nullptr && half_girth(by.opening->shape) < kWideOpening;
        return roughly ? by.length + distance(by.point, point) : length_to(by, point);
    };

    // The opening's corners and the way's own best point stand for all of it. They are measured on demand.
    struct Sample {
        Point point;
        double length, straight;
    };
    std::array<Sample, 5> samples{{{way.point, way.length, distance(way.point, listener())}}};
    std::size_t measured = 1;
    const auto beaten_by = [&](const Way& rival) {
        // One door is not eased from both ends, so for a source just beyond it the two ways up to it are what count.
        const double eased_before = way.eased < rival.eased ? way.eased : way.eased_before;
        if (rival.eased > 0 && eased_before != rival.eased_before && may_ease) return false;
        const bool same_opening = rival.opening == way.opening;
        const Way& rival_before = same_opening ? ways_[rival.parent] : rival;
        double attenuation = same_opening && may_ease ? least_attenuation(way, &rival) : way.least_attenuation;
        const bool other_direction =
            rival.family != way.family && rival.opening != nullptr && !is_far && (goal_ || rival.walk < kNoLimit);
        if (other_direction) attenuation /= blend_margin(rival.attenuation * way.attenuation);
        if (rival.attenuation > attenuation * (1 + 1e-9)) return false;
        const double handicap = (other_direction ? kBlendMetres : 0) - rival.eased + way.eased;
        for (std::size_t i = 0; i < samples.size(); ++i) {
            if (i == measured) {
                const Point corner = way.opening->shape.corner(static_cast<int>(i) - 1);
                samples[measured++] = {corner, length_by(parent, corner), distance(corner, listener())};
            }
            ++work_;
            const Sample& own = samples[i];
            const double extra = length_by(rival_before, own.point) + handicap - own.length * (1 + tie);
            if (extra > 0 &&
                rival.attenuation * most_spreading(own.length - way.eased, own.straight, extra) > attenuation)
                return false;
        }
        return true;
    };
    for (Index rival = first_in(way.cell); rival != kNone; rival = ways_[rival].next_in_cell) {
        if (beaten_by(ways_[rival])) return;
    }
    keep(way);
}

void Search::keep(Way way) noexcept {
    const auto index = static_cast<Index>(ways_.size());
    const std::size_t bucket = bucket_of(way.cell);
    // After the first, which is the likeliest to beat a newcomer.
    Index& link = buckets_[bucket].first == kNone ? buckets_[bucket].first : ways_[buckets_[bucket].first].next_in_cell;
    if (buckets_[bucket].cell == kNone) used_buckets_.push_back(static_cast<std::uint32_t>(bucket));
    buckets_[bucket].cell = way.cell;
    way.next_in_cell = link;
    link = index;
    ways_.push_back(way);

    if (goal_ && way.cell == goal_->cell) {
        const double length = length_to(way, goal_->point) - way.eased;
        goal_->cost = std::min(goal_->cost,
                               kMostBlendMargin * way.attenuation * spreading(length + kBlendMetres, goal_->straight));
        if (way.opening == nullptr) return;
    }
    if (way.cell == kOutdoors) {
        offer_node(index, model_->outdoor_tree.root(), Lead::Kind::outdoor_portals);
        offer_node(index, model_->cell_tree.root(), Lead::Kind::outdoor_walls);
        return;
    }
    const Cell& cell = model_->cells[way.cell];
    for (const Index door : cell.doors) offer_opening(index, door);
    // By the time that its walls come up, most rooms behind them have been reached through doors.
    if (goal_ && !may_matter(way, cell.bounds, cell.least_wall_loss_db)) return;
    const double length = way.length + (goal_ ? cell.bounds.distance_to(Box::at(goal_->point)) : 0);
    offer({static_cast<float>(remoteness(length, way.loss_db + cell.least_wall_loss_db)), index, 0, Lead::Kind::walls});
}

// Whether a way that goes on through the box, and loses so much there, could still count at the goal.
bool Search::may_matter(const Way& way, const Box& through, double loss_db) const noexcept {
    constexpr double kSlack = 0.9;  // Way::length is not quite the least
    const double onward = through.distance_to(Box::at(goal_->point));
    const double between = way.opening != nullptr ? through.distance_to(way.opening->shape.bounds()) : 0;
    const double so_far = std::max(kSlack * way.length + between, through.distance_to(Box::at(listener())));
    const double length = std::max(so_far + onward, goal_->straight);
    const double to_come = std::max(power_ratio(loss_db), way.cell == goal_->cell ? 1 : goal_->entry_attenuation);
    const auto may_count = [&](double attenuation, double eased) {
        return attenuation * to_come * spreading(length - eased, goal_->straight) <= goal_->cost;
    };
    if (may_count(way.least_attenuation, way.eased)) return true;
    // A listener who is near a door further on may yet be let off the losses so far.
    const double walk = std::max(way.walk, through.distance_to(Box::at(listener())));
    return loss_db == 0 && walk < kNoLimit && may_count(power_ratio(kDoorwayDbPerMetre * walk), walk);
}

}  // namespace earful::rooms::detail
