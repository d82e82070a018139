#include "model.hpp"

#include <atomic>

namespace earful::rooms::detail {

std::uint64_t next_id() noexcept {
    static std::atomic<std::uint64_t> count{0};
    return ++count;
}

Index Model::cell_at(const Point& point, Index hint) const noexcept {
    // Lifted, so that what stands on a floor is in the room above it.
    const Point probe = point + kUp * (limits::kTouching / 2);
    if (hint < cells.size() && cells[hint].room != nullptr && cells[hint].outside_by(probe) < 0) return hint;
    Index found = kOutdoors;
    double least = limits::kTouching;
    cell_tree.for_each_meeting(Box::at(probe).grown(limits::kTouching), [&](std::uint64_t item) {
        const auto cell = static_cast<Index>(item);
        if (const double outside = cells[cell].outside_by(probe); outside < least) {
            least = outside;
            found = cell;
        }
    });
    return found;
}

Index Model::add_cell(const RoomRecord& room, const Outline& outline, double bottom, double top) {
    Cell cell;
    cell.room = &room;
    cell.outline = outline;
    cell.least_wall_loss_db = room.def.wall_loss_db;
    cell.bounds = bounds(outline);
    cell.bounds.low.y = bottom;
    cell.bounds.high.y = top;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const Point normal = outward(outline[i], after(outline, i));
        if (normal.x != 0 && normal.z != 0) cell.sides.push_back({outline[i], normal});
    }
    const Index index = cells.add(std::move(cell));
    cells[index].leaf = cell_tree.insert(cells[index].bounds, index);
    ++revision;
    return index;
}

void Model::remove_cell(Index cell) {
    while (!cells[cell].doors.empty()) remove_opening(cells[cell].doors.back());
    while (!cells[cell].walls.empty()) remove_opening(cells[cell].walls.back());
    cell_tree.remove(cells[cell].leaf);
    cells.remove(cell);
    ++revision;
}

Index Model::add_opening(const Opening& opening) {
    const Index index = openings.add(opening);
    const bool is_wall = opening.kind == Opening::Kind::wall;
    for (const Index cell : opening.cells) {
        if (cell != kOutdoors) {
            (is_wall ? cells[cell].walls : cells[cell].doors).push_back(index);
        } else if (!is_wall) {
            openings[index].outdoor_leaf = outdoor_tree.insert(opening.shape.bounds(), index);
        }
    }
    ++revision;
    return index;
}

void Model::remove_opening(Index opening) {
    for (const Index cell : openings[opening].cells) {
        std::erase(cells[cell].doors, opening);
        std::erase(cells[cell].walls, opening);
    }
    if (openings[opening].outdoor_leaf != kNone) outdoor_tree.remove(openings[opening].outdoor_leaf);
    openings.remove(opening);
    ++revision;
}

}  // namespace earful::rooms::detail
