// The string is pinned only where it bends. Moving a point on every rectangle in turn would creep along a straight run,
// and stick where two rectangles share an edge.
#include "taut_string.hpp"

#include <limits>

namespace earful::rooms::detail {
namespace {

constexpr int kMostPulls = 12;
constexpr double kSettled = 1e-3;  // metres gained by a pull
constexpr double kStray = 1e-7;    // metres of detour

}  // namespace

TautString::TautString(std::size_t most_rectangles) {
    stops_.reserve(most_rectangles + 2);
    route_.reserve(most_rectangles + 2);
}

void TautString::begin(const Point& start) noexcept { stops_.assign(1, {nullptr, start, true}); }

void TautString::pass_through(const Rectangle& rectangle) noexcept { stops_.push_back({&rectangle, {}, false}); }

double TautString::pull_to(const Point& end) noexcept {
    stops_.push_back({nullptr, end, true});
    double shortest = std::numeric_limits<double>::infinity();
    for (int pull = 0; pull < kMostPulls; ++pull) {
        const std::size_t pins = pin_where_it_strays();
        if (const double now = pinned_length(); now < shortest) {
            shortest = now;
            route_.clear();
            for (const Stop& stop : stops_) {
                if (stop.pinned) route_.push_back(stop.point);
            }
        }
        if ((pull == 0 && pins < 2) || slide_pins() < kSettled) break;
    }
    return shortest;
}

std::size_t TautString::next_pinned(std::size_t stop) const noexcept {
    ++stop;
    while (!stops_[stop].pinned) ++stop;
    return stop;
}

// Between each two pins, adds one on the rectangle that calls for the longest detour. Returns how many it added.
std::size_t TautString::pin_where_it_strays() noexcept {
    std::size_t added = 0;
    for (std::size_t from = 0; from + 1 < stops_.size();) {
        const std::size_t to = next_pinned(from);
        const Point& a = stops_[from].point;
        const Point& b = stops_[to].point;
        std::size_t worst = from;
        double longest = distance(a, b) + kStray;
        for (std::size_t i = from + 1; i < to; ++i) {
            stops_[i].point = stops_[i].rectangle->crossing(a, b);
            if (const double by = distance(a, stops_[i].point) + distance(stops_[i].point, b); by > longest) {
                longest = by;
                worst = i;
            }
        }
        if (worst == from) {
            from = to;
        } else {
            stops_[worst].pinned = true;
            ++added;
        }
    }
    return added;
}

// Moves each pin to its best place between its neighbours, or takes it out. Returns the length gained.
double TautString::slide_pins() noexcept {
    double gained = 0;
    std::size_t from = 0;
    for (std::size_t i = next_pinned(0); i + 1 < stops_.size(); i = next_pinned(i)) {
        Stop& stop = stops_[i];
        const Point& a = stops_[from].point;
        const Point& b = stops_[next_pinned(i)].point;
        const double before = distance(a, stop.point) + distance(stop.point, b);
        stop.point = stop.rectangle->crossing(a, b);
        const double now = distance(a, stop.point) + distance(stop.point, b);
        gained += before - now;
        stop.pinned = now > distance(a, b) + kStray;
        if (stop.pinned) from = i;
    }
    return gained;
}

double TautString::pinned_length() const noexcept {
    double sum = 0;
    for (std::size_t from = 0; from + 1 < stops_.size();) {
        const std::size_t to = next_pinned(from);
        sum += distance(stops_[from].point, stops_[to].point);
        from = to;
    }
    return sum;
}

}  // namespace earful::rooms::detail
