// The corners that a search has not yet settled, packed in lanes for the scan that each settled one makes of them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lanes.hpp"
#include "shape.hpp"

namespace earful::hearing::detail {

/// Corners are numbered in the order that they were added. Its memory is reused.
class Waiting {
public:
    /// Every corner and apex must lie in `range`.
    void reset(const Box& range, std::size_t expected);
    void add(const Corner& corner, double cost);
    void set_cost(std::uint32_t corner, double cost) noexcept;
    void remove(std::uint32_t corner) noexcept;
    [[nodiscard]] std::size_t count() const noexcept { return count_; }

    /// Every corner in the wedge that a line from the apex would graze and reach for less than its cost, and a few that
    /// only nearly are. Valid until the next `add` or scan.
    [[nodiscard]] std::span<const std::uint32_t> worth_trying(Point apex, const Wedge& wedge, double cost) noexcept;

private:
    enum Column : std::uint8_t { kX, kY, kPreviousX, kPreviousY, kNextX, kNextY, kCost, kColumns };
    struct Lanes {
        std::array<Floats, kColumns> columns;
        std::array<std::uint32_t, kLanes> corner;
    };

    Point centre_;
    float width_ = 0, slack_ = 0;
    std::size_t count_ = 0;
    std::vector<Lanes> lanes_;
    std::vector<std::uint32_t> slots_, found_;
};

}  // namespace earful::hearing::detail
