#pragma once

#include <initializer_list>
#include <span>
#include <vector>

namespace earful {

/// An authored function: straight between its points and flat outside them.
class Curve {
public:
    struct Point {
        float x = 0, y = 0;
        friend bool operator==(const Point&, const Point&) = default;
    };

    /// Throws std::invalid_argument unless there are 1 to 256 finite points with rising x.
    explicit Curve(std::vector<Point> points);
    Curve(std::initializer_list<Point> points);

    [[nodiscard]] std::span<const Point> points() const noexcept { return points_; }
    [[nodiscard]] float operator()(float x) const noexcept;
    friend bool operator==(const Curve&, const Curve&) = default;

private:
    std::vector<Point> points_;
};

}  // namespace earful
