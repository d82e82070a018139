// Which node each of the pool's tracks feeds, and where it sends.
#pragma once

#include <span>

#include "handover/plan.hpp"

namespace earful::detail {

/// Part of the pool, by the same indexes. With no graph it is not active, and tracks are neither
/// adopted nor looked up.
class TrackRoutes {
public:
    [[nodiscard]] bool active() const noexcept { return routes_ != nullptr; }
    [[nodiscard]] bool any_sends() const noexcept { return any_sends_; }
    PlayingRoute& operator[](std::uint32_t index) noexcept { return routes_[index]; }

    // Adoption.

    void begin_plan(const PlannedGraph& graph, std::uint32_t live) noexcept;
    /// Whether the track at `index` cannot glide to the plan's route for `planned`, having lost its node or a send.
    [[nodiscard]] bool must_crossfade(std::uint32_t index, std::uint32_t planned) const noexcept;
    void move(std::uint32_t from, std::uint32_t to) noexcept { routes_[to] = routes_[from]; }
    void fade_out(std::uint32_t index) noexcept;
    void carry_on(std::uint32_t index) noexcept;
    /// Its sends rise from silence, unless it has an `attack`.
    void begin(std::uint32_t index, bool attack) noexcept;

    // Each block.

    /// Sorts the tracks by node, if they have changed. False if all feed the output, so that no order is needed.
    bool group(std::uint32_t live, std::uint32_t first_fading, std::uint32_t fading) noexcept;
    /// In the pool's order. A null node is the output.
    [[nodiscard]] std::span<const std::uint32_t> tracks_of(const BusNode* node) const noexcept {
        if (node == nullptr) return {order_, output_count_};
        return {order_ + node->first_track, node->track_count};
    }

private:
    PlayingRoute* routes_ = nullptr;
    std::uint32_t* order_ = nullptr;
    const TrackRoute* planned_ = nullptr;
    std::span<const GraphNode> nodes_;
    std::uint32_t output_count_ = 0, grouped_count_ = 0;
    bool grouped_ = false, any_sends_ = false, any_nodes_ = false;
};

}  // namespace earful::detail
