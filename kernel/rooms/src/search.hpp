// The ways from one listener into the cells round it, shortest first.
//
// A long way through open doors and a short one through a wall are both kept, since either may be the louder further
// on. A way is dropped only if another into the same cell is at least as loud all over the opening that it enters by.
#pragma once

#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "model.hpp"

namespace earful::rooms::detail {

/// One way from the listener, as far as the cell that it has just entered. The first is the listener's own cell.
struct Way {
    const Opening* opening = nullptr;
    Index parent = kNone;
    Index cell = kOutdoors;
    Index next_in_cell = kNone;
    /// Ways of one family have the same openings up to the first that is far enough away to give them a direction.
    std::uint32_t family = 0;
    bool has_direction = false;

    Point point{};  ///< On the opening, about where the way is shortest.
    double length = 0;
    Point anchor{};  ///< Where the way to `point` crosses the opening before.
    double anchor_length = 0;

    double loss_db = 0;
    double attenuation = 1;  ///< The same, as a ratio of powers.
    /// The farthest that any opening so far is from the listener; infinite if one cannot be walked through.
    double walk = 0;
    /// A listener who has just come through a door hears as if from the doorway, less kDoorwayDbPerMetre. So this much
    /// of the length is already paid for in `loss_db`.
    double eased = 0;
    double eased_before = 0;       ///< What that was up to the door that last raised it.
    double least_attenuation = 1;  ///< Anywhere in the cell, for a source that has just come through a door.
};

/// It allocates only when it is made. It points into the model, so spread it again after any change.
class Search {
public:
    explicit Search(std::uint32_t most_ways);

    /// With a goal, it leaves out the ways that cannot be the loudest to there.
    void spread(const Model& model, const Point& listener, const std::optional<Point>& goal = {}) noexcept;

    [[nodiscard]] const Point& listener() const noexcept { return ways_[0].point; }
    [[nodiscard]] std::span<const Way> ways() const noexcept { return ways_; }
    /// The first of the list that `next_in_cell` links.
    [[nodiscard]] Index first_in(Index cell) const noexcept;
    /// To a point in the way's cell: quick, and a little over the shortest.
    [[nodiscard]] double length_to(const Way& way, const Point& point) const noexcept;

    /// The order of the search: metres, and half a metre for each decibel.
    [[nodiscard]] static double remoteness(double length, double loss_db) noexcept { return length + loss_db / 2; }
    /// The remoteness at which the search ran out of room or time; infinite if it did not.
    [[nodiscard]] double horizon() const noexcept { return horizon_; }

private:
    /// Something to look at from a way.
    struct Lead {
        enum class Kind : std::uint8_t { opening, walls, outdoor_portals, outdoor_walls };
        float remoteness;
        Index way;
        Index item;  ///< An opening, or a node of a tree.
        Kind kind;
    };
    struct Bucket {
        Index cell = kNone;
        Index first = kNone;
    };
    struct Goal {
        Point point;
        Index cell;
        double straight;
        double entry_attenuation;  ///< The least that it costs to get into its cell.
        double cost;               ///< Of the best way so far, with a margin for the ways that share its direction.
    };

    void follow(const Lead& lead) noexcept;
    void offer(const Lead& lead) noexcept;
    void offer_opening(Index from, Index opening) noexcept;
    void offer_node(Index from, Index node, Lead::Kind kind) noexcept;
    void pass(Index from, Index opening) noexcept;
    void keep_unless_beaten(Way way) noexcept;
    void keep(Way way) noexcept;

    [[nodiscard]] bool plainly_beaten(const Way& from, const Opening& opening) const noexcept;
    /// The last doors that it shares with a rival do not count: what eases one there eases the other.
    [[nodiscard]] double least_attenuation(const Way& way, const Way* rival) const noexcept;
    [[nodiscard]] bool may_matter(const Way& way, const Box& through, double loss_db) const noexcept;
    [[nodiscard]] std::size_t bucket_of(Index cell) const noexcept;

    const Model* model_ = nullptr;
    std::uint32_t most_ways_;
    std::vector<Way> ways_;
    std::vector<Lead> leads_;  // a heap
    std::vector<Bucket> buckets_;
    std::vector<std::uint32_t> used_buckets_;
    std::optional<Goal> goal_;
    double horizon_ = std::numeric_limits<double>::infinity();
    std::size_t work_ = 0;
};

}  // namespace earful::rooms::detail
