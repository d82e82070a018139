// From the ways into a source's cell to what the listener hears of it.
#pragma once

#include <array>

#include "search.hpp"
#include "taut_string.hpp"

namespace earful::rooms::detail {

/// A sound's gain over distance. With no function it is the default rolloff.
struct DistanceGain {
    float (*function)(const void* context, float distance) noexcept = nullptr;
    const void* context = nullptr;

    [[nodiscard]] double operator()(double distance) const noexcept {
        if (function == nullptr) return 1 / std::max(distance, 1.0);
        return function(context, static_cast<float>(std::max(distance, 0.0)));
    }
};

/// The loudest way, with the direction and muffling of those that come close to it blended in.
struct Trace {
    Index way = kNone;  ///< kNone if nothing arrives.
    double gain = 0;
    double transmission = 0;
    double length = 0;
    double through = 1;  ///< The gain of its doors and walls alone.
    double octaves = 0;  ///< Of muffling.
    Point heading{};     ///< From the listener. It is under unit length where the ways that share it disagree.
    double range = 0;    ///< How far along the heading the sound seems to be.
};

inline constexpr double kNoMuffling = 1e-4;  // octaves

/// Ways fade out over the last quarter of a search's reach, so that none pops in or out at its edge.
inline double horizon_fade(const Way& way, double horizon) noexcept {
    return std::clamp(4 * (1 - Search::remoteness(way.length, way.loss_db) / std::max(horizon, 1e-9)), 0.0, 1.0);
}

/// It allocates only when it is made.
class Tracer {
public:
    explicit Tracer(std::uint32_t most_ways) : string_(most_ways + 1) {}

    [[nodiscard]] Trace trace(const Search& search, const Point& source, Index cell, DistanceGain rolloff,
                              double horizon) noexcept;
    /// The source, each bend and the listener. Valid until the next call.
    [[nodiscard]] std::span<const Point> route(const Search& search, const Point& source, Index way) noexcept;

private:
    double pull(const Search& search, const Point& source, Index way) noexcept;

    TautString string_;
};

/// The gain, transmission and length alone, from lengths that are not pulled taut: quick, and never too loud.
[[nodiscard]] Trace estimate(const Search& search, const Point& source, Index cell, DistanceGain rolloff,
                             double horizon) noexcept;

}  // namespace earful::rooms::detail
