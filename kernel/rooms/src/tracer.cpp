#include "tracer.hpp"

#include "losses.hpp"

namespace earful::rooms::detail {
namespace {

constexpr std::size_t kMostPulled = 6;
// The direction is that of the point this far along the way, so it swings no faster when a jamb brushes the ear.
constexpr double kLookAhead = 1;
// Over this much detour the apparent position comes in from the source to the bend.
constexpr double kFullBend = 0.05;

struct Judged {
    const Search& search;
    Point source;
    DistanceGain rolloff;
    double horizon;
    double straight = distance(source, search.listener());

    /// A little is left where the rolloff is silent, so that ways can still be compared.
    [[nodiscard]] double gain(double length) const noexcept {
        const double bend = 1 + std::max(length - straight, 0.0) / kHalvingDetour;
        return (rolloff(length) + 1e-12 / std::max(length, 1.0)) / std::sqrt(bend);
    }

    /// Fills in all but the direction and the muffling.
    [[nodiscard]] Trace along(Index index, double length) const noexcept {
        const std::span<const Way> ways = search.ways();
        const Way& way = ways[index];
        Trace trace{.way = index, .length = length};
        trace.gain = gain(length - way.eased) / std::sqrt(way.attenuation);
        // A source that has just come through a door is heard as if from the doorway, less kDoorwayDbPerMetre.
        double walk = 0;
        for (const Way* door = &way;
             way.least_attenuation < way.attenuation && door->opening != nullptr && door->opening->walkable;
             door = &ways[door->parent]) {
            walk = std::max(walk, door->opening->shape.distance_to(source));
            if (kDoorwayDbPerMetre * walk > 2 * way.loss_db + 10) break;
            if (door->opening->loss_db == 0) continue;
            const Way& before = ways[door->parent];
            const double loss_db = before.loss_db + kDoorwayDbPerMetre * walk;
            const double eased = gain(length - before.eased - walk) / std::sqrt(power_ratio(loss_db));
            trace.gain = std::max(trace.gain, eased);
        }
        const double open = gain(length);
        trace.gain = std::min(trace.gain, open);
        trace.through = trace.gain / open;
        trace.gain *= horizon_fade(way, horizon);
        return trace;
    }

    void finish(Trace& trace) const noexcept {
        const double open = rolloff(trace.length);
        trace.transmission = std::min(trace.gain / (open + 1e-12 / std::max(trace.length, 1.0)), 1.0);
        trace.gain = open * trace.transmission;
    }
};

/// From the route's end, which is the listener, back along it.
Point heading_of(std::span<const Point> route) noexcept {
    double left = kLookAhead;
    for (std::size_t i = route.size() - 1; i > 0; --i) {
        const double leg = distance(route[i], route[i - 1]);
        if (leg >= left) return unit(route[i] - route.back() + (route[i - 1] - route[i]) * (left / leg));
        left -= leg;
    }
    return unit(route[0] - route.back());
}

/// `traces` are loudest first. Each counts by how near it comes to that, and by how much its direction is its own.
Trace blended(std::span<const Trace> traces, const Judged& judged) noexcept {
    Trace sum = traces[0];
    // What is heard in plain view takes no direction from other ways.
    const double widest = square(judged.gain(judged.straight) / sum.gain);
    const double by_length = most_spreading(sum.length, judged.straight, kBlendMetres);
    double weights = 1;
    for (std::size_t i = 1; i < traces.size(); ++i) {
        const double margin = std::min(widest, by_length * blend_margin(1 / square(sum.through * traces[i].through)));
        const double behind = square(sum.gain / traces[i].gain);
        if (!(behind < margin)) continue;
        double weight = 1 - std::log(behind) / std::log(margin);
        double novelty = 1;
        for (const Trace& louder : traces.first(i))
            novelty = std::min(novelty, 4 * distance(louder.heading, traces[i].heading));
        weight *= novelty;
        weights += weight;
        sum.heading = sum.heading + traces[i].heading * weight;
        sum.octaves += traces[i].octaves * weight;
        sum.range += traces[i].range * weight;
    }
    sum.heading = sum.heading * (1 / weights);
    sum.octaves /= weights;
    sum.range /= weights;
    return sum;
}

}  // namespace

double Tracer::pull(const Search& search, const Point& source, Index way) noexcept {
    const std::span<const Way> ways = search.ways();
    string_.begin(source);
    for (; ways[way].opening != nullptr; way = ways[way].parent) string_.pass_through(ways[way].opening->shape);
    return string_.pull_to(search.listener());
}

std::span<const Point> Tracer::route(const Search& search, const Point& source, Index way) noexcept {
    pull(search, source, way);
    return string_.route();
}

Trace Tracer::trace(const Search& search, const Point& source, Index cell, DistanceGain rolloff,
                    double horizon) noexcept {
    const Judged judged{search, source, rolloff, horizon};
    const std::span<const Way> ways = search.ways();
    if (cell == ways[0].cell) {
        return {.way = 0,
                .gain = rolloff(judged.straight),
                .transmission = 1,
                .length = judged.straight,
                .heading = unit(source - search.listener()),
                .range = judged.straight};
    }

    // The most hopeful ways, by lengths that pulling could hardly beat.
    std::array<Trace, kMostPulled + 1> traces;
    std::size_t count = 0;
    for (Index way = search.first_in(cell); way != kNone; way = ways[way].next_in_cell) {
        const double slack = search.length_to(ways[way], source);
        std::size_t place = count;
        traces[place] = judged.along(way, std::max(judged.straight, 0.9 * slack - 0.5));
        if (!(traces[place].gain > 0)) continue;
        for (; place > 0 && traces[place].gain > traces[place - 1].gain; --place)
            std::swap(traces[place], traces[place - 1]);
        count = std::min(count + 1, kMostPulled);
    }

    double bar = 0;
    std::size_t pulled = 0;
    for (; pulled < count && traces[pulled].gain > bar; ++pulled) {
        Trace& trace = traces[pulled];
        trace = judged.along(trace.way, pull(search, source, trace.way));
        const std::span<const Point> route = string_.route();
        const double detour = std::max(trace.length - judged.straight, 0.0);
        const double to_bend = std::max(distance(route[route.size() - 2], route.back()), kLookAhead);
        trace.heading = heading_of(route);
        trace.range = std::lerp(judged.straight, to_bend, std::min(detour / kFullBend, 1.0));
        trace.octaves = muffling_octaves(detour, trace.through);
        const double margin = kMostBlendMargin * most_spreading(trace.length, judged.straight, kBlendMetres);
        bar = std::max(bar, trace.gain / std::sqrt(margin));
    }
    if (pulled == 0) return {};
    const std::span<Trace> best = std::span(traces).first(pulled);
    for (auto next = best.begin(); next != best.end(); ++next)
        std::iter_swap(next, std::ranges::max_element(next, best.end(), {}, &Trace::gain));
    Trace heard = blended(best, judged);
    judged.finish(heard);
    return heard;
}

Trace estimate(const Search& search, const Point& source, Index cell, DistanceGain rolloff, double horizon) noexcept {
    Index way = search.first_in(cell);
    if (way == kNone) return {};
    const Judged judged{search, source, rolloff, horizon};
    const std::span<const Way> ways = search.ways();
    Trace best;
    for (; way != kNone; way = ways[way].next_in_cell) {
        const Trace trace = judged.along(way, search.length_to(ways[way], source));
        if (trace.gain > best.gain) best = trace;
    }
    judged.finish(best);
    return best;
}

}  // namespace earful::rooms::detail
