// The shortest ways from one origin: Dijkstra's search over the corners in range, testing sight only on demand.
// Both modes use it. A circle is convex, so the shortest way inside one also bends only at the walls' corners.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "obstacles.hpp"
#include "waiting.hpp"

namespace earful::hearing::detail {

/// The origin, or a corner that the sound reaches and goes on from.
struct Relay {
    Point bend;
    Wedge shadow;  ///< What the corner hides from the relay before. To anywhere else there is a shorter way.
    double cost;   ///< The length from bend to bend, plus loss x radius.
    Point given;
    double length;  ///< Through the corners as they were given.
    double loss;
    const Relay* before;  ///< Null at the origin.
};

/// The best way to a point.
struct Way {
    const Relay* last;
    double length;
    double loss;
};

/// Narrows a search to the ways to one point that cost under `bound`. They all lie in an ellipse, which among many
/// small obstacles holds very few of them.
struct Target {
    Point point;
    double bound;
};

/// Its memory is reused by each `spread`.
class Field {
public:
    Field() = default;
    Field(const Field&) = delete;  // relays point at each other
    Field& operator=(const Field&) = delete;

    /// False, and then nothing hears, if more than limits::kCornersInRange corners are in range.
    bool spread(const LevelState& level, Point origin, double radius, Mode mode);

    /// The same in steps, each of which takes from `work`. Later changes to the level do not touch a search under way.
    bool begin(const LevelState& level, Point origin, double radius, Mode mode, const std::optional<Target>& target,
               Work& work);
    /// Goes on until the work is spent. Says whether it has finished.
    bool advance(Work& work);
    /// Every way that costs less than this has been found.
    [[nodiscard]] double settled_cost() const noexcept;

    [[nodiscard]] std::optional<Way> way_to(Point point) const noexcept;
    /// If it leaves `work` below zero, it gave up, and there may be a better way.
    [[nodiscard]] std::optional<Way> way_to(Point point, Work& work) const noexcept;
    /// By way of one relay, to a free spot; infinite if that is not under `bound`. Doors within `spared` are free.
    [[nodiscard]] double cost_via(const Relay& relay, Point spot, double bound, double spared = 0) const noexcept;

    [[nodiscard]] Point origin() const noexcept { return origin_; }
    [[nodiscard]] double radius() const noexcept { return radius_; }
    [[nodiscard]] Mode mode() const noexcept { return mode_; }
    [[nodiscard]] const Obstacles& obstacles() const noexcept { return obstacles_; }
    /// By rising cost, so the origin is first; empty if that is inside a wall.
    [[nodiscard]] std::span<const Relay> relays() const noexcept { return relays_; }

private:
    struct Candidate {
        const Corner* corner;
        double cost;  // the best so far, by way of `before`
        const Relay* before;
        std::uint32_t misses;
    };

    void list_corners(const Shape& shape);
    void list_tries(const Relay& relay, Work& work);
    void offer(const Relay& relay, std::uint32_t index, Work& work);
    std::uint32_t take_cheapest() noexcept;
    void settle(std::uint32_t index);

    Point origin_;
    double radius_ = 0;
    Mode mode_ = Mode::path;
    double cost_bound_ = 0;
    std::optional<Target> target_;
    Obstacles obstacles_;
    std::vector<Relay> relays_;

    std::vector<const Entry*> found_;
    std::vector<Candidate> candidates_;
    Waiting waiting_;
    std::span<const std::uint32_t> tries_;  // the candidates that the last relay has yet to try
    std::vector<std::uint32_t> offers_;     // the waiting candidates that have been reached
};

}  // namespace earful::hearing::detail
