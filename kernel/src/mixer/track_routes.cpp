#include "mixer/track_routes.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

namespace earful::detail {
namespace {

/// A common send mixes the tracks that lack it too, at a gain of 0. That pays while one in this many has it.
constexpr std::uint32_t kCommonSendShare = 2;

}  // namespace

void TrackRoutes::begin_plan(const PlannedGraph& graph, std::uint32_t live) noexcept {
    const bool was_active = active();
    memory_ = graph.memory;
    routes_ = active() ? memory_->routes.data() : nullptr;
    planned_ = graph.routes;
    grouped_ = grouped_ && was_active && active() && graph.nodes.data() == nodes_.data();
    nodes_ = graph.nodes;
    if (!active()) slots_ = 0;
    if (active() && !was_active) std::fill_n(routes_, live, PlayingRoute{});
    for (; slots_ < graph.most_sends; ++slots_) {
        std::fill_n(before(slots_), live, 0.0f);
        std::fill_n(goal(slots_), live, 0.0f);
        grouped_ = false;
    }
}

bool TrackRoutes::is_within(const PlayingRoute& route, const TrackRoute& planned) noexcept {
    const std::span sends(planned.sends.data(), planned.send_count);
    return route.node == planned.node &&
           std::ranges::all_of(std::span(route.targets.data(), route.send_count), [&](const BusNode* target) {
               return std::ranges::find(sends, target, &TrackRoute::Send::target) != sends.end();
           });
}

void TrackRoutes::move(std::uint32_t from, std::uint32_t to) noexcept {
    routes_[to] = routes_[from];
    for (std::uint32_t slot = 0; slot < slots_; ++slot) {
        before(slot)[to] = before(slot)[from];
        goal(slot)[to] = 0;
    }
    grouped_ = false;
}

/// Each send that the track already has keeps its gain, in whichever slot the plan now puts it.
void TrackRoutes::take_route(std::uint32_t index) noexcept {
    PlayingRoute& route = routes_[index];
    const TrackRoute& planned = planned_[index];
    assert(planned.send_count <= slots_);
    std::array<float, kTrackSends> gains{};
    for (std::uint32_t slot = 0; slot < planned.send_count; ++slot) {
        for (std::uint32_t old = 0; old < route.send_count; ++old) {
            if (route.targets[old] == planned.sends[slot].target) gains[slot] = before(old)[index];
        }
    }
    route = {planned.node, std::uint8_t(planned.send_count), planned.channels, planned.channel, {}};
    for (std::uint32_t slot = 0; slot < slots_; ++slot) {
        const bool sends = slot < planned.send_count;
        route.targets[slot] = sends ? planned.sends[slot].target : nullptr;
        before(slot)[index] = gains[slot];
        goal(slot)[index] = sends ? planned.sends[slot].gain : 0;
    }
    grouped_ = false;
}

void TrackRoutes::begin(std::uint32_t index, bool attack) noexcept {
    routes_[index].send_count = 0;
    take_route(index);
    for (std::uint32_t slot = 0; attack && slot < slots_; ++slot) before(slot)[index] = goal(slot)[index];
}

template <class ForEachTrack>
void TrackRoutes::sort_by_node(const ForEachTrack& for_each_track) noexcept {
    output_count_ = 0;
    for (const GraphNode& node : nodes_) node.state->track_count = 0;
    for_each_track([&](std::uint32_t, const PlayingRoute& route) {
        ++(route.node != nullptr ? route.node->track_count : output_count_);
    });
    if (output_count_ == grouped_live_ + grouped_fading_) return;

    std::uint32_t placed = std::exchange(output_count_, 0);
    for (const GraphNode& node : nodes_) {
        node.state->first_track = placed;
        placed += std::exchange(node.state->track_count, 0);
    }
    assert(placed == grouped_live_ + grouped_fading_);  // every track's node is in the graph
    for_each_track([&](std::uint32_t index, const PlayingRoute& route) {
        BusNode* const node = route.node;
        memory_->order[node != nullptr ? node->first_track + node->track_count++ : output_count_++] = index;
    });
}

template <class ForEachTrack>
void TrackRoutes::find_common_sends(const ForEachTrack& for_each_track) noexcept {
    const std::uint32_t tracks = grouped_live_ + grouped_fading_;
    for (std::uint32_t slot = 0; slot < slots_; ++slot) {
        BusNode* target = nullptr;
        std::uint32_t senders = 0;
        bool alike = true;
        for_each_track([&](std::uint32_t, const PlayingRoute& route) {
            if (slot >= route.send_count) return;
            alike = alike && route.channels == 1 && (senders == 0 || route.targets[slot] == target);
            target = route.targets[slot];
            ++senders;
        });
        common_targets_[slot] = alike && senders * kCommonSendShare >= tracks ? target : nullptr;
        if (senders == 0) slots_ = slot;
    }
}

bool TrackRoutes::group(std::uint32_t live, std::uint32_t first_fading, std::uint32_t fading) noexcept {
    if (!active()) return false;
    if (!grouped_ || grouped_live_ != live || grouped_fading_ != fading) {
        grouped_ = true;
        grouped_live_ = live;
        grouped_fading_ = fading;
        const auto for_each_track = [&](const auto& visit) {
            for (std::uint32_t index = 0; index < live; ++index) visit(index, routes_[index]);
            for (std::uint32_t index = first_fading; index < first_fading + fading; ++index)
                visit(index, routes_[index]);
        };
        sort_by_node(for_each_track);
        find_common_sends(for_each_track);
    }
    return output_count_ < live + fading;
}

}  // namespace earful::detail
