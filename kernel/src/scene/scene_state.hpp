// The parts of a scene, and how they are wired together. Each is given only those before it, and as const unless it
// must change them. Only Scene's own methods, in `api`, see the whole.
#pragma once

#include <optional>

#include "scene/api/explainer.hpp"
#include "scene/emitters/launcher.hpp"
#include "scene/groups/blend_compiler.hpp"
#include "scene/groups/blend_editor.hpp"
#include "scene/groups/scatters.hpp"
#include "scene/occlusion/queries.hpp"
#include "scene/planning/backend_driver.hpp"
#include "scene/planning/graph_planner.hpp"
#include "scene/propagation/propagator.hpp"
#include "scene/routing/ducking.hpp"
#include "scene/sounds/sound_editor.hpp"

namespace earful::detail {

struct SceneState {
    SceneState(const EngineConfig& engine_config, const Format& format, const Kernels& kernels,
               const SpeakerMap& speakers, Handover& handover)
        : context{engine_config, format, kernels, speakers}, plans(handover.plans), reports(handover.reports) {
        if (config.backend) backend.emplace(context, clock, pool, groups, voices, timelines, streams, endings, planner);
    }

    const SceneContext context;
    const EngineConfig& config = context.config;
    TripleBuffer<Plan>& plans;
    TripleBuffer<Report>& reports;
    Clock clock{reports};
    Refusals refusals;

    // What there is.
    RetireList retired{config.memory, clock};
    SoundTable sounds{config.memory, retired};
    BlendCompiler blend_compiler{context, sounds};
    Buses buses{config.memory};
    Listeners listeners;
    Headphones headphones{config};
    EmitterPool pool{config.memory, config.max_emitters};
    GroupTable groups{config, pool};
    VoiceTable voices{config, pool};
    Overrides overrides{config, pool, groups};
    Routing routing{pool, sounds, overrides, buses};
    Cooldowns cooldowns{config.memory, clock, sounds};
    EmitterSends emitter_sends{config, pool};
    AudioGraph graph{config, context.format, clock, buses, emitter_sends};
    Snapshots snapshots{config.memory, buses, graph};

    // What changes an emitter.
    Edits edits{refusals, clock, pool, groups};
    Variations variations{config.seed, pool, sounds, groups};
    Timelines timelines{context, clock, pool, sounds, groups, overrides, routing, voices};
    Expiry expiry{config, clock, pool, sounds, groups, timelines};
    Placement placement{pool, edits, timelines};
    BusControl bus_control{pool, sounds, groups, overrides, buses, routing, timelines};
    Streams streams{context, clock, pool, sounds, timelines};
    Perception perception{config.memory, context.kernels, pool, sounds, overrides, listeners};
    Swarms swarms{context, pool, sounds, groups, overrides, listeners, headphones, placement};
    Layers layers{config.memory, pool, sounds, groups, overrides, variations, perception, swarms, timelines};
    OcclusionAnswers occlusion{context.kernels, pool, sounds, groups, listeners, timelines, perception, swarms, layers};
    Launcher launcher{context,   clock, refusals,    pool,      sounds, groups,  overrides, variations,
                      timelines, buses, bus_control, cooldowns, expiry, streams, layers,    occlusion};
    Scatters scatters{context, clock,     refusals,   pool,      sounds,      groups,  overrides,
                      buses,   listeners, variations, timelines, bus_control, launcher};
    Endings endings{config, pool, sounds, groups, overrides, voices, timelines, swarms};

    // What decides what is heard.
    VoiceLimiter limiter{context, clock, pool, sounds, groups, routing, voices, timelines};
    OcclusionQueries queries{config,    clock,      refusals, pool,   sounds,  groups,
                             listeners, perception, swarms,   layers, limiter, occlusion};
    Propagator propagator{config, pool, sounds, groups, listeners, voices, buses, routing, perception, swarms, graph};
    Ducking ducking{config.memory, pool, buses, routing, voices, timelines};
    Filtering filtering{context.format, pool, sounds, overrides, routing, layers};
    Panner panner{context, pool, sounds, overrides, listeners, voices, swarms};
    EarPanner ear_panner{context, pool, sounds, voices, swarms, headphones, panner};
    Planner planner{context,   clock,   pool,       sounds,    groups,  listeners, voices,
                    timelines, routing, perception, filtering, streams, panner,    ear_panner};
    GraphPlanner graph_planner{context, pool,    sounds,     groups, listeners, headphones,    voices,
                               buses,   routing, perception, swarms, graph,     emitter_sends, snapshots};
    std::optional<BackendDriver> backend;
    SoundEditor sound_editor{clock,       pool,    sounds,    groups, variations, timelines,
                             bus_control, streams, cooldowns, expiry, limiter};
    BlendEditor blend_editor{sound_editor, clock, pool, sounds, groups, voices, timelines, bus_control, layers};
    Explainer explainer{pool,    sounds,  groups,     overrides, buses,  variations, timelines,
                        routing, streams, perception, swarms,    layers, filtering,  limiter};
};

}  // namespace earful::detail
