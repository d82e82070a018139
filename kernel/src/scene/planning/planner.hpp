// Turns the voices into a plan: a scalar pass for each one's level, pitch and track, then the panner over all of them.
#pragma once

#include "scene/planning/ear_panner.hpp"
#include "scene/planning/filtering.hpp"
#include "scene/planning/panner.hpp"
#include "scene/streams/streams.hpp"

namespace earful::detail {

class Planner {
public:
    Planner(const SceneContext& context, const Clock& clock, const EmitterPool& pool, const SoundTable& sounds,
            const GroupTable& groups, const Listeners& listeners, VoiceTable& voices, const Timelines& timelines,
            const Routing& routing, const Perception& perception, const Filtering& filtering, Streams& streams,
            Panner& panner, const EarPanner& ear_panner);

    void write(Plan& plan, double dt) noexcept;

    /// As last planned, with its fades as they are now.
    [[nodiscard]] Voice describe(const AssignedVoice& voice) const noexcept;
    /// Valid until the next call.
    std::span<const Voice> describe_all() noexcept;

private:
    AssignedVoice* plan_steady(Plan& plan, AssignedVoice* voice, std::uint32_t& tracks) noexcept;
    void plan_voice(Plan& plan, AssignedVoice& voice, const MeasureArgs& args, bool lone_still_listener) noexcept;
    void plan_features(AssignedVoice& voice, const CompiledSound& sound, const MeasureArgs& args) noexcept;
    void plan_followers(Plan& plan) noexcept;
    void plan_start(AssignedVoice& voice, PlannedTrack& track) noexcept;

    const SceneContext& context_;
    const Clock& clock_;
    const EmitterPool& pool_;
    const SoundTable& sounds_;
    const GroupTable& groups_;
    const Listeners& listeners_;
    VoiceTable& voices_;
    const Timelines& timelines_;
    const Routing& routing_;
    const Perception& perception_;
    const Filtering& filtering_;
    Streams& streams_;
    Panner& panner_;
    const EarPanner& ear_panner_;
    const float always_open_;  // the octaves that lie above this engine's highest cutoff
    List<Voice> described_;
};

}  // namespace earful::detail
