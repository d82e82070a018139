#include "mixer/track_routes.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace earful::detail {
namespace {

/// The send's index, or the route's count of sends.
template <class Route>
std::uint32_t find_send(const Route& route, const BusNode* target) noexcept {
    std::uint32_t index = 0;
    while (index < route.send_count && route.sends[index].target != target) ++index;
    return index;
}

}  // namespace

void TrackRoutes::begin_plan(const PlannedGraph& graph, std::uint32_t live) noexcept {
    const bool was_active = active();
    routes_ = graph.memory != nullptr ? graph.memory->routes.data() : nullptr;
    order_ = graph.memory != nullptr ? graph.memory->order.data() : nullptr;
    planned_ = graph.routes;
    nodes_ = graph.nodes;
    grouped_ = any_sends_ = any_nodes_ = false;
    if (active() && !was_active) std::fill_n(routes_, live, PlayingRoute{});
}

bool TrackRoutes::must_crossfade(std::uint32_t index, std::uint32_t planned) const noexcept {
    const PlayingRoute& old = routes_[index];
    const TrackRoute& route = planned_[planned];
    if (old.node != route.node) return true;
    for (std::uint32_t i = 0; i < old.send_count; ++i) {
        if (find_send(route, old.sends[i].target) == route.send_count) return true;
    }
    return false;
}

void TrackRoutes::fade_out(std::uint32_t index) noexcept {
    PlayingRoute& route = routes_[index];
    for (std::uint32_t i = 0; i < route.send_count; ++i) route.sends[i].goal = 0;
    any_sends_ = any_sends_ || route.send_count > 0;
    any_nodes_ = any_nodes_ || route.node != nullptr;
}

void TrackRoutes::carry_on(std::uint32_t index) noexcept {
    PlayingRoute& route = routes_[index];
    const TrackRoute& planned = planned_[index];
    assert(route.node == planned.node && route.send_count <= planned.send_count && planned.send_count <= kTrackSends);
    for (const TrackRoute::Send& send : std::span(planned.sends.data(), planned.send_count)) {
        const std::uint32_t own = find_send(route, send.target);
        if (own == route.send_count) route.sends[route.send_count++] = {send.target, 0, 0};
        route.sends[own].goal = send.gain;
    }
    assert(route.send_count == planned.send_count);  // no two have one target
    route.channels = planned.channels;
    route.channel = planned.channel;
    any_sends_ = any_sends_ || route.send_count > 0;
    any_nodes_ = any_nodes_ || route.node != nullptr;
}

void TrackRoutes::begin(std::uint32_t index, bool attack) noexcept {
    PlayingRoute& route = routes_[index];
    route.node = planned_[index].node;
    route.send_count = 0;
    carry_on(index);
    for (std::uint32_t i = 0; attack && i < route.send_count; ++i) route.sends[i].gain = route.sends[i].goal;
}

bool TrackRoutes::group(std::uint32_t live, std::uint32_t first_fading, std::uint32_t fading) noexcept {
    if (!any_nodes_) return false;
    if (grouped_ && grouped_count_ == live + fading) return true;
    grouped_ = true;
    grouped_count_ = live + fading;
    const auto for_each_track = [&](const auto& visit) {
        for (std::uint32_t index = 0; index < live; ++index) visit(index, routes_[index].node);
        for (std::uint32_t index = first_fading; index < first_fading + fading; ++index)
            visit(index, routes_[index].node);
    };

    output_count_ = 0;
    for (const GraphNode& node : nodes_) node.state->track_count = 0;
    for_each_track([&](std::uint32_t, BusNode* node) { ++(node != nullptr ? node->track_count : output_count_); });
    std::uint32_t placed = std::exchange(output_count_, 0);
    for (const GraphNode& node : nodes_) {
        node.state->first_track = placed;
        placed += std::exchange(node.state->track_count, 0);
    }
    assert(placed == grouped_count_);  // every track's node is in the graph
    for_each_track([&](std::uint32_t index, BusNode* node) {
        order_[node != nullptr ? node->first_track + node->track_count++ : output_count_++] = index;
    });
    return true;
}

}  // namespace earful::detail
