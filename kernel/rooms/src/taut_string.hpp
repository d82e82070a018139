// The shortest line through a row of rectangles.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "geometry.hpp"

namespace earful::rooms::detail {

/// It allocates only when it is made.
class TautString {
public:
    explicit TautString(std::size_t most_rectangles);

    void begin(const Point& start) noexcept;
    void pass_through(const Rectangle& rectangle) noexcept;
    /// Returns its length, which is at most some millimetres over the shortest.
    double pull_to(const Point& end) noexcept;
    /// The start, each bend and the end.
    [[nodiscard]] std::span<const Point> route() const noexcept { return route_; }

private:
    struct Stop {
        const Rectangle* rectangle;
        Point point;
        bool pinned;
    };

    [[nodiscard]] std::size_t next_pinned(std::size_t stop) const noexcept;
    std::size_t pin_where_it_strays() noexcept;
    double slide_pins() noexcept;
    [[nodiscard]] double pinned_length() const noexcept;

    std::vector<Stop> stops_;
    std::vector<Point> route_;
};

}  // namespace earful::rooms::detail
