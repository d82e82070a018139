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
    /// What is the same for all the voices of one sound on one bus, in one plan.
    struct SharedRoute {
        std::uint64_t plan = 0;
        std::uint32_t sound = 0, bus = 0;
        float without_buses = 1;  // takes the buses' part out of a voice's gain
        float scale = 1;          // leaves only those below its node
        float send_rolloff = 1;
        bool loudness_is_distance = false;  // with no cone, and no loss when it is clear
        TrackRoute route;                   // with the sound's sends, for a voice of gain 1
    };

    void work_out(SharedRoute& shared, std::uint32_t sound, std::uint32_t bus) noexcept;
    void route_voice(Plan& plan, const AssignedVoice& voice, TrackRoute* routes) noexcept;
    void plan_own_sends(const AssignedVoice& voice, const SharedRoute& shared, TrackRoute& route) noexcept;
    void add_send(TrackRoute& route, std::uint32_t bus, const Send& send) noexcept;
    [[nodiscard]] float send_distance_factor(Row row, const SharedRoute& shared) const noexcept;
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
    std::array<SharedRoute, 64> shared_routes_{};  // by sound, each displacing another
    std::uint64_t plan_number_ = 0;
};

}  // namespace earful::detail
