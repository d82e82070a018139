// The planner's last step, if any bus has a buffer: the graph's controls, and each track's way into it.
#pragma once

#include "scene/groups/swarms.hpp"
#include "scene/routing/bus_paths.hpp"
#include "scene/routing/emitter_sends.hpp"
#include "scene/routing/routing.hpp"
#include "scene/routing/snapshots.hpp"
#include "scene/space/headphones.hpp"
#include "scene/space/perception.hpp"

namespace earful::detail {

class GraphPlanner {
public:
    GraphPlanner(const SceneContext& context, const EmitterPool& pool, const SoundTable& sounds,
                 const GroupTable& groups, const Listeners& listeners, const Headphones& headphones,
                 const VoiceTable& voices, const Buses& buses, const Routing& routing, const Perception& perception,
                 const Swarms& swarms, AudioGraph& graph, const EmitterSends& emitter_sends,
                 const Snapshots& snapshots);

    /// Once the rest of the plan is written. `slot` is the plan's place in its triple buffer.
    void write(Plan& plan, std::uint32_t slot) noexcept;

private:
    void route_voice(Plan& plan, const AssignedVoice& voice, TrackRoute* routes) noexcept;
    void plan_sends(const AssignedVoice& voice, std::uint32_t bus, float gain, TrackRoute& route) noexcept;
    void add_send(TrackRoute& route, std::uint32_t bus, const Send& send) noexcept;
    [[nodiscard]] float send_distance_factor(const AssignedVoice& voice) const noexcept;
    void plan_effects(const GraphLayout::Controls& controls) const noexcept;
    void plan_links(const GraphLayout::Controls& controls) noexcept;
    void plan_nodes(const GraphLayout::Controls& controls) const noexcept;
    [[nodiscard]] BusPlacement placement(const Position& position, float spread) const noexcept;

    const SceneContext& context_;
    const EmitterPool& pool_;
    const SoundTable& sounds_;
    const GroupTable& groups_;
    const Listeners& listeners_;
    const Headphones& headphones_;
    const VoiceTable& voices_;
    const Buses& buses_;
    const Routing& routing_;
    const Perception& perception_;
    const Swarms& swarms_;
    AudioGraph& graph_;
    const EmitterSends& emitter_sends_;
    const Snapshots& snapshots_;
    BusPaths paths_;
    MeasureArgs measure_args_{};
};

}  // namespace earful::detail
