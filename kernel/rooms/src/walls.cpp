#include "walls.hpp"

#include <stdexcept>

#include "words.hpp"

namespace earful::rooms::detail {
namespace {

using limits::kTouching;
constexpr double kSliver = kTouching * limits::kSmallest;  // square metres
constexpr double kThickest = limits::kWallThickness + kTouching;

std::vector<Index> room_cells_near(const Model& model, const Box& box) {
    std::vector<Index> near;
    for (const std::uint64_t item : model.cell_tree.meeting(box.grown(kThickest))) {
        if (!model.cells[static_cast<Index>(item)].is_passage) near.push_back(static_cast<Index>(item));
    }
    return near;
}

Rectangle side_of(const Cell& cell, std::size_t edge) noexcept {
    return Rectangle::upright(cell.outline[edge] + kUp * cell.bounds.low.y,
                              after(cell.outline, edge) + kUp * cell.bounds.high.y);
}

/// The part of one upright face that another covers from the far side of a wall.
std::optional<Rectangle> common_part(const Rectangle& a, const Rectangle& b) noexcept {
    if (dot(a.normal, b.normal) > -0.99) return std::nullopt;
    const double first = dot(b.corner(1) - a.centre, a.across);
    const double last = dot(b.corner(0) - a.centre, a.across);
    const double rise = b.centre.y - a.centre.y;
    const Point low = a.at(std::max(first, -a.half_across), std::max(rise - b.half_along, -a.half_along));
    const Point high = a.at(std::min(last, a.half_across), std::min(rise + b.half_along, a.half_along));
    if (dot(high - low, a.across) <= kTouching || high.y - low.y <= kTouching) return std::nullopt;
    for (const Point& end : {low, high}) {
        if (dot(end - b.centre, b.normal) < -kTouching || b.distance_to(end) > kThickest) return std::nullopt;
    }
    return Rectangle::upright(low, high);
}

void join_cells(Model& model, Index first, Index second) {
    const Cell& a = model.cells[first];
    const Cell& b = model.cells[second];
    const auto add = [&](const Rectangle& shape, double shared_area, double thickness) {
        const bool seam = a.room == b.room;
        // The walls that meet a thick one cover a rim round it, which would otherwise count as bare.
        const double rim = 2 * (shape.half_across + shape.half_along) * thickness;
        model.add_opening({.shape = shape,
                           .cells = {first, second},
                           .kind = seam ? Opening::Kind::seam : Opening::Kind::wall,
                           .walkable = seam,
                           .loss_db = seam ? 0 : std::max(a.room->def.wall_loss_db, b.room->def.wall_loss_db),
                           .shared_area = shared_area + rim,
                           .thickness = thickness});
    };
    for (std::size_t i = 0; i < a.outline.size(); ++i) {
        for (std::size_t j = 0; j < b.outline.size(); ++j) {
            if (a.room != b.room) {
                const Rectangle behind = side_of(b, j);
                if (const auto wall = common_part(side_of(a, i), behind))
                    add(*wall, wall->area(), behind.distance_to(wall->centre));
            } else if (distance(a.outline[i], after(b.outline, j)) + distance(after(a.outline, i), b.outline[j]) == 0) {
                add(side_of(a, i), side_of(a, i).area(), 0);
            }
        }
    }
    const double slab = a.bounds.gaps(b.bounds).y;
    if (slab < -kTouching || slab > kThickest) return;
    const Outline common = clipped(a.outline, b.outline);
    const double y = a.bounds.low.y > b.bounds.low.y ? a.bounds.low.y : a.bounds.high.y;
    if (area(common) > kSliver) add(Rectangle::level(bounds(common), y), area(common), std::max(slab, 0.0));
}

/// A face that neighbours leave partly bare leaks outdoors as a whole.
void find_outer_walls(Model& model, Index index) {
    const Cell& cell = model.cells[index];
    for (const Index wall : std::vector(cell.walls)) {
        if (model.openings[wall].beyond(index) == kOutdoors) model.remove_opening(wall);
    }
    const auto add_if_bare = [&](const Rectangle& face, double bare) {
        for (const std::vector<Index>* list : {&cell.doors, &cell.walls}) {
            for (const Index each : *list) {
                const Opening& opening = model.openings[each];
                const bool parallel = std::abs(dot(opening.shape.normal, face.normal)) > 0.99;
                const Point offset = opening.shape.centre - face.nearest(opening.shape.centre);
                const double through = std::abs(dot(offset, face.normal));
                if (parallel && through <= opening.thickness + kTouching && length(offset) <= through + kTouching)
                    bare -= opening.shared_area;
            }
        }
        if (bare <= 4 * kTouching * (face.half_across + face.half_along)) return;
        model.add_opening({.shape = face,
                           .cells = {index, kOutdoors},
                           .kind = Opening::Kind::wall,
                           .walkable = false,
                           .loss_db = cell.room->def.wall_loss_db});
    };
    for (std::size_t i = 0; i < cell.outline.size(); ++i) add_if_bare(side_of(cell, i), side_of(cell, i).area());
    for (const double y : {cell.bounds.low.y, cell.bounds.high.y})
        add_if_bare(Rectangle::level(cell.bounds, y), area(cell.outline));
}

}  // namespace

Box room_bounds(const RoomRecord& room) noexcept {
    const Box ground = bounds(room.outline);
    return {ground.low + kUp * room.def.shape.bottom, ground.high + kUp * room.def.shape.top};
}

void require_clear(const Model& model, const RoomRecord& room, std::span<const Outline> pieces) {
    const Box box = room_bounds(room);
    for (const Index index : room_cells_near(model, box)) {
        const Cell& cell = model.cells[index];
        if (cell.bounds.gaps(box).y >= -kTouching) continue;
        for (const Outline& piece : pieces) {
            if (penetration(piece, cell.outline) > kTouching)
                throw std::invalid_argument("it overlaps " + room_text(cell.room->def.name));
        }
    }
}

void raise_walls(Model& model, RoomRecord& room, std::span<const Outline> pieces) {
    for (const Outline& piece : pieces) {
        const Index cell = model.add_cell(room, piece, room.def.shape.bottom, room.def.shape.top);
        room.cells.push_back(cell);
        for (const Index other : room_cells_near(model, model.cells[cell].bounds)) {
            if (other != cell) join_cells(model, cell, other);
        }
    }
    for (const Index cell : room_cells_near(model, room_bounds(room))) find_outer_walls(model, cell);
    model.wall_losses_db.insert(room.def.wall_loss_db);
}

void pull_down_walls(Model& model, RoomRecord& room) {
    for (const Index cell : room.cells) model.remove_cell(cell);
    room.cells.clear();
    for (const Index cell : room_cells_near(model, room_bounds(room))) find_outer_walls(model, cell);
    model.wall_losses_db.erase(model.wall_losses_db.find(room.def.wall_loss_db));
}

}  // namespace earful::rooms::detail
