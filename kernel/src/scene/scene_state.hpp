// The parts of a scene, and how they are wired together. Each is given only those before it, and as const unless it
// must change them. Only Scene's own methods, in `api`, see the whole.
#pragma once

#include <optional>

#include "scene/api/explainer.hpp"
#include "scene/emitters/launcher.hpp"
#include "scene/groups/blend_compiler.hpp"
#include "scene/occlusion/queries.hpp"
#include "scene/planning/backend_driver.hpp"
#include "scene/routing/ducking.hpp"

namespace earful::detail {

struct SceneState {
    SceneState(const EngineConfig& engine_config, const Format& format, const Kernels& kernels,
               const SpeakerMap& speakers, Handover& handover)
        : context{engine_config, format, kernels, speakers}, plans(handover.plans), clock(handover.reports) {
        if (config.backend) backend.emplace(context, clock, pool, groups, voices, timelines, streams, endings, planner);
    }

    const SceneContext context;
    const EngineConfig& config = context.config;
    TripleBuffer<Plan>& plans;
    Clock clock;
    Refusals refusals;

    // What there is.
    RetireList retired{config.memory, clock};
    SoundTable sounds{config.memory, retired};
    BlendCompiler blend_compiler{context, sounds};
    Buses buses{config.memory};
    Listeners listeners;
    EmitterPool pool{config.memory, config.max_emitters};
    GroupTable groups{config, pool};
    VoiceTable voices{config, pool};

    // What changes an emitter.
    Edits edits{refusals, clock, pool, groups};
    Variations variations{config.seed, pool, sounds, groups};
    Timelines timelines{context, clock, pool, sounds, groups, voices};
    Placement placement{pool, edits, timelines};
    Routing routing{pool, sounds, groups, buses, timelines};
    Streams streams{context, clock, pool, sounds, timelines};
    Perception perception{context.kernels, pool, sounds, listeners};
    Swarms swarms{context, pool, sounds, groups, listeners, placement};
    Layers layers{config.memory, pool, sounds, groups, variations, perception, swarms, timelines};
    OcclusionAnswers occlusion{context.kernels, pool, sounds, groups, listeners, timelines, perception, swarms, layers};
    Launcher launcher{context,    clock,     refusals, pool,    sounds, groups,
                      variations, timelines, routing,  streams, layers, occlusion};
    Endings endings{config, pool, sounds, groups, voices, timelines, swarms};

    // What decides what is heard.
    VoiceLimiter limiter{context, clock, pool, sounds, groups, routing, voices, timelines};
    OcclusionQueries queries{config,    clock,      refusals, pool,   sounds,  groups,
                             listeners, perception, swarms,   layers, limiter, occlusion};
    Ducking ducking{config.memory, buses, routing, voices, timelines};
    Filtering filtering{context.format, pool, sounds, routing, layers};
    Panner panner{context, pool, sounds, listeners, voices, swarms};
    Planner planner{context,   clock,   pool,       sounds,    groups,  listeners, voices,
                    timelines, routing, perception, filtering, streams, panner};
    std::optional<BackendDriver> backend;
    Explainer explainer{pool,    sounds,     groups, variations, timelines, routing,
                        streams, perception, swarms, layers,     filtering, limiter};
};

}  // namespace earful::detail
