#include "portals.hpp"

#include <tuple>

#include "words.hpp"

namespace earful::rooms::detail {
namespace {

using limits::kWallThickness;
constexpr double kFit = 2 * limits::kTouching;  // by how much a portal may miss or overhang its wall

/// A whole wall, floor or ceiling, with its normal pointing out of the room.
struct Face {
    const RoomRecord* room;
    Rectangle shape;

    [[nodiscard]] bool is_level() const noexcept { return shape.normal.y != 0; }
    [[nodiscard]] double height_of(const Point& p) const noexcept { return dot(p - shape.centre, shape.normal); }

    /// The share of a parallel rectangle, less its rim, that lies over this face.
    [[nodiscard]] double cover(Rectangle part) const {
        part.half_across -= kFit;
        part.half_along -= kFit;
        if (is_level()) return area(clipped(room->outline, outline_of(part.bounds()))) / part.area();
        const auto share = [&](const Point& axis, double half_face, double half_part) {
            const double middle = dot(part.centre - shape.centre, axis);
            const double common = std::min(middle + half_part, half_face) - std::max(middle - half_part, -half_face);
            return std::max(common, 0.0) / (2 * half_part);
        };
        return share(shape.across, shape.half_across, part.half_across) * share(kUp, shape.half_along, part.half_along);
    }
};

constexpr double kWhole = 1 - 1e-6;

std::vector<Face> faces_near(const Model& model, const PortalDef& def, const RoomRecord* coming) {
    std::map<std::uint64_t, const RoomRecord*> rooms;  // oldest first, so that ties do not depend on the tree
    if (coming != nullptr) rooms[coming->handle.id] = coming;
    for (const std::uint64_t item : model.cell_tree.meeting(portal_reach(def))) {
        const RoomRecord* room = model.cells[static_cast<Index>(item)].room;
        rooms[room->handle.id] = room;
    }
    std::vector<Face> faces;
    for (const auto& [id, room] : rooms) {
        const Shape& shape = room->def.shape;
        for (std::size_t i = 0; i < room->outline.size(); ++i) {
            faces.push_back({room, Rectangle::upright(room->outline[i] + kUp * shape.bottom,
                                                      after(room->outline, i) + kUp * shape.top)});
        }
        faces.push_back({room, Rectangle::level(bounds(room->outline), shape.top)});
        faces.push_back({room, Rectangle::level(bounds(room->outline), shape.bottom)});
        faces.back().shape.normal = kUp * -1;
    }
    return faces;
}

Rectangle laid_on(const Rectangle& face, const Point& corner, const Point& opposite) noexcept {
    const Point middle = (corner + opposite) * 0.5;
    Rectangle shape = face;
    shape.centre = middle - face.normal * dot(middle - face.centre, face.normal);
    shape.half_across = std::abs(dot(opposite - corner, face.across)) / 2;
    shape.half_along = std::abs(dot(opposite - corner, face.along)) / 2;
    return shape;
}

/// Looks through the wall for the nearest room that faces back. Returns one that covers only a part of the portal.
const RoomRecord* find_far_side(std::span<const Face> faces, Site& site) {
    const RoomRecord* partly = nullptr;
    for (const Face& face : faces) {
        const double gap = face.height_of(site.shape.centre);
        const bool faces_back = dot(face.shape.normal, site.shape.normal) < -0.99;
        if (!faces_back || gap < -kFit || gap > kWallThickness + kFit) continue;
        if (site.second != nullptr && gap >= site.gap) continue;
        const double cover = face.cover(site.shape);
        if (cover >= kWhole) {
            site.second = face.room;
            site.gap = gap;
        } else if (cover > 1 - kWhole) {
            partly = face.room;
        }
    }
    return site.second == nullptr ? partly : nullptr;
}

/// A cell, and the part of a portal that opens into it.
struct Mouth {
    Index cell;
    Outline ground;  ///< Of a level portal only.
};

std::vector<Mouth> mouths_of(const Model& model, const RoomRecord* room, const Rectangle& shape) {
    const bool level = shape.normal.y != 0;
    const Outline whole = level ? outline_of(shape.bounds()) : Outline{};
    if (room == nullptr) return {{kOutdoors, whole}};
    if (!level) {  // cells are cut only at vertices, so a wall belongs to one
        const auto outside = [&](Index cell) { return model.cells[cell].outside_by(shape.centre); };
        return {{std::ranges::min(room->cells, {}, outside), {}}};
    }
    std::vector<Mouth> mouths;
    for (const Index cell : room->cells) {
        Outline part = clipped(whole, model.cells[cell].outline);
        if (area(part) > 1e-6) mouths.push_back({cell, std::move(part)});
    }
    return mouths;
}

void cut_openings(Model& model, PortalRecord& portal, std::span<const Mouth> near, std::span<const Mouth> far,
                  Opening opening) {
    const Rectangle whole = opening.shape;
    for (const Mouth& a : near) {
        for (const Mouth& b : far) {
            if (!a.ground.empty()) {
                const Outline common = clipped(a.ground, outline_of(bounds(b.ground)));
                if (area(common) <= 1e-6) continue;
                opening.shape = Rectangle::level(bounds(common), whole.centre.y);
            }
            opening.cells = {a.cell, b.cell};
            portal.openings.push_back(model.add_opening(opening));
        }
    }
}

/// Without it, whoever stands in the thickness of the wall would be outdoors.
Index add_passage(Model& model, const Site& site) {
    const Rectangle& shape = site.shape;
    const Point through = shape.normal * site.gap;
    const Box box = shape.bounds().with(Box::at(shape.centre + through));
    const Point first = on_ground(shape.corner(0));
    const Point last = on_ground(shape.corner(1));
    const Outline outline =
        shape.normal.y != 0 ? outline_of(box) : Outline{first, first + through, last + through, last};
    const Index cell = model.add_cell(*site.first, outline, box.low.y, box.high.y);
    model.cells[cell].is_passage = true;
    site.first->passages.push_back(cell);
    return cell;
}

}  // namespace

Site turned_round(const Site& site) noexcept {
    Rectangle shape = site.shape;
    shape.centre = shape.centre + shape.normal * site.gap;
    shape.normal = shape.normal * -1;
    if (shape.normal.y == 0) shape.across = shape.across * -1;
    return {shape, site.second, site.first, site.gap};
}

Box portal_reach(const PortalDef& def) noexcept {
    return Box::at(Point::of(def.corner)).with(Box::at(Point::of(def.opposite))).grown(2 * kWallThickness);
}

std::optional<Site> find_site(const Model& model, const PortalDef& def, const RoomRecord* coming) {
    const Point corner = Point::of(def.corner);
    const Point opposite = Point::of(def.opposite);
    const std::vector<Face> faces = faces_near(model, def, coming);
    std::optional<Site> best;
    const RoomRecord* in_the_way = nullptr;
    std::tuple<long, long> least;
    for (const Face& face : faces) {
        const auto [inner, outer] = std::minmax({face.height_of(corner), face.height_of(opposite)});
        if (outer < -kFit || std::max(-inner, outer) > kWallThickness + kFit) continue;
        Site site{laid_on(face.shape, corner, opposite), face.room};
        const double narrowest = 2 * std::min(site.shape.half_across, site.shape.half_along);
        if (narrowest < 0.999 * limits::kSmallest || face.cover(site.shape) < kWhole) continue;
        const RoomRecord* partly = find_far_side(faces, site);
        if (partly == nullptr && inner > site.gap + kFit) continue;
        // The face that it lies flattest against, and then the nearest, to the centimetre.
        const std::tuple misfit{std::lround(100 * (outer - inner)), std::lround(100 * std::abs(outer + inner))};
        if (best && misfit >= least) continue;
        best = site;
        least = misfit;
        in_the_way = partly;
    }
    if (in_the_way != nullptr)
        throw std::invalid_argument("only a part of it opens into " + room_text(in_the_way->def.name));
    return best;
}

void link_portal(Model& model, Portal handle, PortalRecord& portal, const Site& site) {
    portal.site = site;
    portal.info = {portal.given, site.first->handle, site.second != nullptr ? site.second->handle : Room{}};
    portal.info.def.corner = site.shape.corner(0).position();
    portal.info.def.opposite = site.shape.corner(3).position();

    Opening door{
        .shape = site.shape, .kind = Opening::Kind::portal, .walkable = portal.given.walkable, .portal = handle};
    std::vector<Mouth> near = mouths_of(model, site.first, site.shape);
    if (site.gap > limits::kTouching) {
        portal.passage = add_passage(model, site);
        std::vector<Mouth> passage = mouths_of(model, nullptr, site.shape);
        passage[0].cell = portal.passage;
        cut_openings(model, portal, near, passage, {.shape = site.shape});
        near = std::move(passage);
        door.shape.centre = door.shape.centre + site.shape.normal * site.gap;
    }
    cut_openings(model, portal, near, mouths_of(model, site.second, door.shape), door);
    apply_openness(model, portal, portal.given.openness);
}

void unlink_portal(Model& model, PortalRecord& portal) {
    for (const Index opening : portal.openings) model.remove_opening(opening);
    portal.openings.clear();
    if (portal.passage == kNone) return;
    std::erase(portal.site.first->passages, portal.passage);
    model.remove_cell(portal.passage);
    portal.passage = kNone;
}

void apply_openness(Model& model, PortalRecord& portal, double openness) noexcept {
    portal.given.openness = openness;
    portal.info.def.openness = openness;
    for (const Index index : portal.openings) {
        Opening& opening = model.openings[index];
        if (opening.kind == Opening::Kind::portal) opening.loss_db = (1 - openness) * portal.given.closed_loss_db;
    }
    ++model.revision;
}

}  // namespace earful::rooms::detail
