// A building as sound meets it: convex cells, in which it goes straight, and the openings between them.
// A portal, a wall and the seam between two cells of one room are all openings, which differ only in their loss.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "box_tree.hpp"
#include "outline.hpp"

namespace earful::rooms::detail {

/// A cell with no bounds. Sound crosses it in straight lines, whatever stands there.
inline constexpr Index kOutdoors = 0;

struct RoomRecord {
    Room handle;
    RoomDef def;
    Outline outline;
    Acoustics acoustics;
    std::vector<Index> cells;
    mutable std::vector<Index> passages;  ///< Cells too, which its portals add and remove.

    [[nodiscard]] std::array<const std::vector<Index>*, 2> all_cells() const noexcept { return {&cells, &passages}; }
};

/// Where a portal lies.
struct Site {
    Rectangle shape;  ///< On the face of `first`, with its normal pointing out of that room.
    const RoomRecord* first = nullptr;
    const RoomRecord* second = nullptr;
    double gap = 0;  ///< The thickness of the wall between them.
};

struct PortalRecord {
    PortalDef given;
    PortalInfo info;
    Site site;
    std::vector<Index> openings;
    Index passage = kNone;  ///< The cell that bridges a thick wall.
    Index leaf = kNone;
};

struct Cell {
    struct Side {
        Point from, outward;
    };

    Box bounds{};
    const RoomRecord* room = nullptr;  ///< Null outdoors, and in a free slot.
    std::vector<Side> sides;           ///< Those that do not lie along an axis; `bounds` has the rest.
    std::vector<Index> doors;          ///< Portals and seams.
    std::vector<Index> walls;
    double least_wall_loss_db = 0;
    Outline outline;
    Index leaf = kNone;
    bool is_passage = false;

    /// How far the point lies beyond the side that it is farthest beyond; negative inside.
    [[nodiscard]] double outside_by(const Point& p) const noexcept {
        const Point gap = bounds.gaps(Box::at(p));
        double most = std::max(std::max(gap.x, gap.y), gap.z);
        for (const Side& side : sides) most = std::max(most, dot(p - side.from, side.outward));
        return most;
    }
};

struct Opening {
    enum class Kind : std::uint8_t { seam, portal, wall };

    Rectangle shape{};
    std::array<Index, 2> cells{};
    Kind kind = Kind::seam;
    bool walkable = true;
    double loss_db = 0;
    Portal portal{};
    Index outdoor_leaf = kNone;
    double shared_area = 0;  ///< Of a wall between rooms. Between floors, `shape` only bounds it.
    double thickness = 0;    ///< Of a wall between rooms. `shape` is on the face of its first cell.

    [[nodiscard]] Index beyond(Index cell) const noexcept { return cells[0] ^ cells[1] ^ cell; }
};

struct Model {
    Model() { cells.add({}); }

    // By id, so in the order of adding; addresses are stable.
    std::map<std::uint64_t, RoomRecord> rooms;
    std::map<std::uint64_t, PortalRecord> portals;
    Slots<Cell> cells;
    Slots<Opening> openings;

    BoxTree cell_tree;     ///< Of cells. The outdoors has too many walls to list, and finds them here.
    BoxTree portal_tree;   ///< Of portals' ids.
    BoxTree outdoor_tree;  ///< Of the openings of portals that lead outdoors.
    std::multiset<double> wall_losses_db;
    std::uint64_t revision = 0;  ///< Counts the changes that a search would see.

    /// Any `hint` is safe, and the right one saves the look-up.
    [[nodiscard]] Index cell_at(const Point& point, Index hint = kOutdoors) const noexcept;

    Index add_cell(const RoomRecord& room, const Outline& outline, double bottom, double top);
    /// With its openings.
    void remove_cell(Index cell);
    Index add_opening(const Opening& opening);
    void remove_opening(Index opening);
};

/// One count for all buildings, so that a handle means nothing to any but its own.
std::uint64_t next_id() noexcept;

}  // namespace earful::rooms::detail
