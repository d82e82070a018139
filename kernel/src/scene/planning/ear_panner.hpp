// The planner's step after the panner, on an engine with a head: it moves tracks from the speakers to the ears.
#pragma once

#include "scene/planning/panner.hpp"
#include "scene/space/headphones.hpp"

namespace earful::detail {

/// A switch is only a change of gains, from the speakers' columns to the ears' or back, so it glides like any other.
class EarPanner {
public:
    EarPanner(const SceneContext& context, const EmitterPool& pool, const SoundTable& sounds, const VoiceTable& voices,
              const Swarms& swarms, const Headphones& headphones, const Panner& panner);

    void pan(Plan& plan) const noexcept;

private:
    void aim(Plan& plan, std::uint32_t track, float gain, const Vector& direction) const noexcept;
    void aim_channels(Plan& plan, const AssignedVoice& voice) const noexcept;
    void aim_swarm(Plan& plan, const AssignedVoice& voice, const SwarmState& swarm) const noexcept;

    const SceneContext& context_;
    const EmitterPool& pool_;
    const SoundTable& sounds_;
    const VoiceTable& voices_;
    const Swarms& swarms_;
    const Headphones& headphones_;
    const Panner& panner_;
};

}  // namespace earful::detail
