// Which node each of the pool's tracks feeds, and where it sends.
#pragma once

#include <array>
#include <span>

#include "handover/plan.hpp"

namespace earful::detail {

/// Part of the pool, by the same indexes. With no graph it is not active, and tracks are neither adopted nor looked up.
/// The gains of all tracks' first sends are a column, as are those of their second ones, so they glide as the pan does.
class TrackRoutes {
public:
    [[nodiscard]] bool active() const noexcept { return memory_ != nullptr; }
    const PlayingRoute& operator[](std::uint32_t index) const noexcept { return routes_[index]; }

    // ---- Adoption

    void begin_plan(const PlannedGraph& graph, std::uint32_t live) noexcept;
    /// Whether the track at `index` cannot glide to the plan's route for `planned`, having lost its node or a send.
    [[nodiscard]] bool must_crossfade(std::uint32_t index, std::uint32_t planned) const noexcept {
        return !is_same(routes_[index], planned_[planned]) && !is_within(routes_[index], planned_[planned]);
    }
    /// Its sends then glide to silence, unless it carries on.
    void move(std::uint32_t from, std::uint32_t to) noexcept;
    void carry_on(std::uint32_t index) noexcept {
        const TrackRoute& planned = planned_[index];
        if (!is_same(routes_[index], planned)) [[unlikely]] {
            take_route(index);
            return;
        }
        for (std::uint32_t slot = 0; slot < planned.send_count; ++slot) goal(slot)[index] = planned.sends[slot].gain;
    }
    /// Its sends rise from silence, unless it has an `attack`.
    void begin(std::uint32_t index, bool attack) noexcept;

    // ---- Each block

    /// Sorts the tracks by node and finds the common sends, if the routes have changed. False if all feed the output,
    /// so that no order is needed.
    bool group(std::uint32_t live, std::uint32_t first_fading, std::uint32_t fading) noexcept;
    /// In the pool's order. A null node is the output.
    [[nodiscard]] std::span<const std::uint32_t> tracks_of(const BusNode* node) const noexcept {
        if (node == nullptr) return {memory_->order.data(), output_count_};
        return {memory_->order.data() + node->first_track, node->track_count};
    }

    /// The most sends that a track has. In the columns below this, a track with fewer has gains of 0.
    [[nodiscard]] std::uint32_t slots() const noexcept { return slots_; }
    [[nodiscard]] float* before(std::uint32_t slot) const noexcept { return memory_->send_gains[3 * slot + side_]; }
    [[nodiscard]] float* after(std::uint32_t slot) const noexcept { return memory_->send_gains[3 * slot + 1 - side_]; }
    [[nodiscard]] float* goal(std::uint32_t slot) const noexcept { return memory_->send_gains[3 * slot + 2]; }
    /// Not null if many tracks have this send, all of them mono and all to one node.
    [[nodiscard]] BusNode* common_target(std::uint32_t slot) const noexcept { return common_targets_[slot]; }
    void end_block() noexcept { side_ = 1 - side_; }

private:
    static bool is_same(const PlayingRoute& route, const TrackRoute& planned) noexcept {
        bool same =
            route.node == planned.node && route.send_count == planned.send_count && route.channels == planned.channels;
        for (std::uint32_t slot = 0; same && slot < route.send_count; ++slot)
            same = route.targets[slot] == planned.sends[slot].target;
        return same;
    }
    /// It has the same node, and no send that the other lacks.
    static bool is_within(const PlayingRoute& route, const TrackRoute& planned) noexcept;
    void take_route(std::uint32_t index) noexcept;
    template <class ForEachTrack>
    void sort_by_node(const ForEachTrack& for_each_track) noexcept;
    template <class ForEachTrack>
    void find_common_sends(const ForEachTrack& for_each_track) noexcept;

    GraphMemory* memory_ = nullptr;
    PlayingRoute* routes_ = nullptr;
    const TrackRoute* planned_ = nullptr;
    std::span<const GraphNode> nodes_;
    std::array<BusNode*, kTrackSends> common_targets_{};
    std::uint32_t slots_ = 0, side_ = 0;
    std::uint32_t output_count_ = 0, grouped_live_ = 0, grouped_fading_ = 0;
    bool grouped_ = false;
};

}  // namespace earful::detail
