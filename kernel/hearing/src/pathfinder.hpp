// Finds the ways from listeners to emitters, within a share of work for each update.
//
// Among few corners, one ripple from a listener serves every emitter. Among many, a ripple takes far longer than a
// frame, so each way is first looked for close to its straight line. For those that are not there, a ripple grows a
// little in each update.
#pragma once

#include <array>

#include "earful/limits.hpp"
#include "field.hpp"

namespace earful::hearing::detail {

struct Route {
    double length;
    double loss;
    double turning;  ///< Radians, over all its corners.
    /// A unit vector from the listener to the first corner; nothing if it runs straight.
    std::optional<Point> heading;
};

class Pathfinder {
public:
    struct Finding {
        bool known;                  ///< False if the work ran out.
        std::optional<Route> route;  ///< Nothing if there is none within the radius.
    };

    Pathfinder(std::shared_ptr<const LevelState> level, double radius) : level_(std::move(level)), radius_(radius) {}

    /// Grants a new share of work, in place of what is left.
    void begin_update() noexcept;
    /// Needs no ripple, and holds at any distance.
    bool in_plain_view(const Segment& sight);
    /// `ear` tells listeners apart.
    Finding find(std::size_t ear, Point listener, Point source);

private:
    struct Snapshot {
        Field field;
        std::optional<std::uint64_t> revision;  // nothing while the field is of no use
    };
    /// How many corners are in range of a place.
    struct Census {
        Point place;
        std::size_t entries;  // in the level
        std::size_t corners;
    };
    struct Ear {
        std::optional<Census> census;
        Snapshot whole;
        std::array<Snapshot, 2> gradual;  // one is finished, and the other grows
        std::size_t growing = 0;
    };

    std::size_t corners_in_range(Ear& ear, Point listener);
    Finding find_near_the_line(Point listener, Point source);
    Finding find_gradually(Ear& ear, Point listener, Point source);
    [[nodiscard]] bool is_current(const Snapshot& snapshot, Point listener) const noexcept;

    std::shared_ptr<const LevelState> level_;
    double radius_;
    std::array<Ear, earful::limits::kListeners> ears_;
    std::vector<const Entry*> found_;
    Obstacles on_the_line_;
    Field near_the_line_;
    Work line_work_ = 0;
    Work growth_work_ = 0;
    Work asking_work_ = 0;
};

}  // namespace earful::hearing::detail
