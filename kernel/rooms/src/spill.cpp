#include "spill.hpp"

#include "losses.hpp"

namespace earful::rooms::detail {
namespace {

constexpr double kOutdoorReach = 8;  // metres; a source outdoors rings in the rooms whose portals are this near

/// The share of all directions that an opening fills from so far away, as if it were a disc seen face on.
double solid_share(const Rectangle& opening, double away) noexcept {
    const double radius_squared = opening.area() / std::numbers::pi;
    const double slant = std::sqrt(square(away) + radius_squared);
    return radius_squared / (2 * slant * (slant + std::max(away, 0.0)));
}

double share_through(const Opening& door, const Point& source) noexcept {
    const double away = door.shape.distance_to(source);
    const double share = solid_share(door.shape, away) / power_ratio(door.loss_db);
    if (!door.walkable || door.loss_db == 0 || kDoorwayDbPerMetre * away > 2 * door.loss_db + 10) return share;
    return std::max(share, 0.5 / power_ratio(kDoorwayDbPerMetre * away));
}

}  // namespace

void Earshot::update(const Model& model, const Point& listener) noexcept {
    if (model_ == &model && revision_ == model.revision && distance(listener, search_.listener()) == 0) return;
    model_ = &model;
    revision_ = model.revision;
    search_.spread(model, listener);
    double lost = 0;
    for (const Way& way : search_.ways().subspan(1)) {
        const bool leaves =
            model.cells[search_.ways()[way.parent].cell].room == room() && model.cells[way.cell].room != room();
        if (leaves) lost = std::max(lost, power_by(way));
    }
    own_power_ = 1 - lost;
}

double Earshot::power_by(const Way& way) const noexcept {
    const double bend = 1 + std::max(way.length - distance(way.point, search_.listener()), 0.0) / kHalvingDetour;
    const double fade = horizon_fade(way, search_.horizon());
    return solid_share(way.opening->shape, std::max(way.length - way.eased, 0.0)) * square(fade) /
           (bend * way.attenuation);
}

template <class Visit>
void Earshot::for_each_way_into(const RoomRecord& room, const Visit& visit) const noexcept {
    const std::span<const Way> ways = search_.ways();
    for (const std::vector<Index>* cells : room.all_cells()) {
        for (const Index cell : *cells) {
            for (Index way = search_.first_in(cell); way != kNone; way = ways[way].next_in_cell) {
                if (ways[way].opening->kind != Opening::Kind::seam) visit(ways[way]);
            }
        }
    }
}

double Earshot::power_of(const RoomRecord& heard) const noexcept {
    if (&heard == room()) return own_power_;
    double most = 0;
    for_each_way_into(heard, [&](const Way& way) { most = std::max(most, power_by(way)); });
    return most;
}

HeardRoom Earshot::hear(const RoomRecord& heard, Tracer& tracer) const noexcept {
    const double most = power_of(heard);
    if (&heard == room() || most == 0) return {.power = most};
    Point sum;
    double weights = 0;
    for_each_way_into(heard, [&](const Way& way) {
        const double weight = power_by(way) / most - 0.1;
        if (weight <= 0) return;
        const Rectangle& shape = way.opening->shape;
        const Point mouth = way.opening->kind == Opening::Kind::portal ? shape.centre : way.point;
        const std::span<const Point> route = tracer.route(search_, mouth, way.parent);
        // The nearer the opening, the more of the view it fills.
        const double focus = 1 - 2 * solid_share(shape, way.length);
        sum = sum + unit(route[route.size() - 2] - route.back()) * (weight * focus);
        weights += weight;
    });
    return {most, unit(sum), 1 - std::min(length(sum) / weights, 1.0)};
}

double Earshot::share_from(const Point& source, Index cell) const noexcept {
    const std::span<const Way> ways = search_.ways();
    double most = 0;
    for (Index index = search_.first_in(cell); index != kNone; index = ways[index].next_in_cell) {
        const Way& way = ways[index];
        const Way* mouth = nullptr;  // by which it leaves the listener's room
        for (const Way* step = &way; step->opening != nullptr; step = &ways[step->parent]) {
            if (step->opening->kind != Opening::Kind::seam) mouth = step;
        }
        if (mouth == nullptr) continue;
        const double straight = mouth->opening->shape.distance_to(source);
        const double away =
            mouth == &way ? straight : std::max(search_.length_to(way, source) - mouth->length, straight);
        // What the listener is let off for standing near a door is no louder in the room for that.
        double loss_db = 0;
        for (const Way* step = &way; step->opening != nullptr; step = &ways[step->parent])
            loss_db += step->opening->loss_db;
        const double bend = 1 + (away - straight) / kHalvingDetour;
        most = std::max(most, solid_share(mouth->opening->shape, away) / (bend * power_ratio(loss_db)));
    }
    return most;
}

std::array<Share, 3> shares_of(const Model& model, const Earshot& earshot, const Point& source, Index cell) noexcept {
    const RoomRecord* const own = model.cells[cell].room;
    Share next_door;
    Share listeners{earshot.room() != own ? earshot.room() : nullptr};
    double lost = 0;
    const auto consider = [&](const Opening& door, Index from, double fade) {
        if (door.kind != Opening::Kind::portal) return;
        const Share share{model.cells[door.beyond(from)].room, fade * share_through(door, source)};
        lost = std::max(lost, share.power);
        if (share.room == nullptr) return;
        Share& kept = share.room == listeners.room ? listeners : next_door;
        if (share.power > kept.power) kept = share;
    };
    if (own != nullptr) {
        for (const std::vector<Index>* cells : own->all_cells()) {
            for (const Index from : *cells) {
                for (const Index door : model.cells[from].doors) consider(model.openings[door], from, 1);
            }
        }
    } else {
        model.outdoor_tree.for_each_meeting(Box::at(source).grown(kOutdoorReach), [&](std::uint64_t item) {
            const Opening& door = model.openings[static_cast<Index>(item)];
            consider(door, kOutdoors, std::clamp(2 - 2 * door.shape.distance_to(source) / kOutdoorReach, 0.0, 1.0));
        });
    }
    if (listeners.room != nullptr) listeners.power = std::max(listeners.power, earshot.share_from(source, cell));
    return {Share{own, 1 - lost}, next_door, listeners};
}

}  // namespace earful::rooms::detail
