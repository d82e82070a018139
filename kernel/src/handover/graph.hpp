// The buses that carry audio, as a plan describes them. The shape is built by set-up calls and never changes; the
// controls are written by every update.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "handover/bus_node.hpp"

namespace earful::detail {

class BusMeter;

/// The game's sends, and those that a propagation model adds.
inline constexpr std::uint32_t kTrackSends = 2 * limits::kVoiceSends;

/// Where a track goes. A null node is the engine's output.
struct TrackRoute {
    struct Send {
        BusNode* target;
        float gain;  // times the track's level
    };

    BusNode* node = nullptr;
    std::uint32_t send_count = 0;
    std::uint8_t channels = 1, channel = 0;  // more than one for a channel of a clip with no position
    std::array<Send, kTrackSends> sends{};
};

/// The mixer's side of a TrackRoute, but for its gains.
struct PlayingRoute {
    BusNode* node = nullptr;
    std::uint8_t send_count = 0;
    std::uint8_t channels = 1, channel = 0;
    std::array<BusNode*, kTrackSends> targets{};
};

/// What the mixer needs only if there is a graph. The scene allocates it with the first one, and keeps it.
struct GraphMemory {
    GraphMemory(std::pmr::memory_resource* memory, std::size_t max_tracks)
        : routes(memory, 2 * round_up(max_tracks, 16)),
          send_gains(memory, std::size_t{3} * kTrackSends, routes.size()),
          order(memory, 2 * max_tracks) {}

    FilterBatch filter{};
    Column<PlayingRoute> routes;  // by track of the pool
    Columns<float> send_gains;    // likewise; for each send, at a block's two ends and where it glides to
    Column<std::uint32_t> order;  // tracks, grouped by node
};

struct GraphEffect {
    InsertedEffect* effect;
    const BusNode* sidechain;
};

/// A node's output or one of its sends.
struct GraphLink {
    Glide* gain;
    BusNode* target;  // null is the engine's output
    bool is_send;
};

struct GraphNode {
    BusNode* state;
    BusMeter* meter;  // may be null
    std::uint32_t first_effect, effect_count, first_link, link_count;
};

/// How much of a node's output stays on its channels, and how much is heard from one point.
struct BusPlacement {
    float wide = 1, point = 0;
    std::array<float, kMixWidth> speakers{};  // the point's pan, times `point`
    std::array<float, 3> direction{};         // to it: right, up and ahead of the listener
    bool binaural = false;                    // the point is heard from `direction`, and not from `speakers`
};

struct NodeControls {
    float fader = 1;
    float sent_octaves = 0;  // by which the cutoff of what is sent to it is below open
    BusPlacement placement;
};

/// A node comes after all that feed it or that its effects listen to. A link or an effect that the game has taken away
/// stays for a while, silent or bypassed, so that it fades.
struct PlannedGraph {
    GraphMemory* memory = nullptr;  // null if there is no graph
    std::span<const GraphNode> nodes;
    const GraphEffect* effects = nullptr;
    const GraphLink* links = nullptr;

    const NodeControls* node_controls = nullptr;
    const EffectControls* effect_controls = nullptr;
    const float* link_gains = nullptr;
    const TrackRoute* routes = nullptr;  // by track of the plan
    std::uint32_t most_sends = 0;        // of any of those
};

}  // namespace earful::detail
