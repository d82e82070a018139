// The planner's second step: from where each voice seems to be, to its tracks' gains for the speakers.
#pragma once

#include "scene/groups/swarms.hpp"
#include "scene/space/perception.hpp"

namespace earful::detail {

class Panner {
public:
    Panner(const SceneContext& context, const EmitterPool& pool, const SoundTable& sounds, const Overrides& overrides,
           const Listeners& listeners, const VoiceTable& voices, const Swarms& swarms);

    // ---- For each voice, once its gain and its first track are known

    /// For a panned voice at a plain position, with one listener.
    void add_plain(const AssignedVoice& voice, const CompiledSound& sound) noexcept {
        const double* const listener = listeners_.poses()[0].position;
        const std::uint32_t track = voice.first_track;
        columns_[kX][track] = float(pool_.x[voice.row] - listener[0]);
        columns_[kY][track] = float(pool_.y[voice.row] - listener[1]);
        columns_[kZ][track] = float(pool_.z[voice.row] - listener[2]);
        put_levels(voice, sound);
    }
    /// For any other. `perceived` is needed with several listeners.
    void add(const AssignedVoice& voice, const CompiledSound& sound, const Perceived& perceived) noexcept;

    /// Writes the gains of all the plan's tracks, and the further tracks of the voices that have more than one.
    void pan(Plan& plan) noexcept;

    /// From -1 to 1, as last planned.
    [[nodiscard]] float side(const AssignedVoice& voice) const noexcept {
        return std::clamp(columns_[kSide][voice.first_track], -1.0f, 1.0f);
    }
    /// As last planned, in the listeners' frames and weighted by their shares. Inside the pan radius it is shorter
    /// than 1. A swarm's is that of its path.
    [[nodiscard]] Vector bearing(const AssignedVoice& voice) const noexcept;
    [[nodiscard]] float focus(const AssignedVoice& voice) const noexcept { return columns_[kFocus][voice.first_track]; }
    /// For Voice::direction.
    [[nodiscard]] Vector direction(const AssignedVoice& voice) const noexcept;

private:
    /// By track. The listeners' shares follow.
    enum PanColumn : std::uint8_t { kX, kY, kZ, kMinDistance, kFocus, kGain, kSide, kBearing, kShares = kBearing + 3 };

    void put_levels(const AssignedVoice& voice, const CompiledSound& sound) noexcept {
        columns_[kGain][voice.first_track] = voice.gain;
        columns_[kFocus][voice.first_track] = sound.focus;
        columns_[kMinDistance][voice.first_track] = sound.pan_radius;
    }
    void put_offset(const AssignedVoice& voice, std::uint32_t index) noexcept;
    [[nodiscard]] Vector bearing_from(std::uint32_t track) const noexcept;
    void add_bearings(std::uint32_t listener) noexcept;
    void run_kernel(Plan& plan) noexcept;
    PlannedTrack& further_track(Plan& plan, const AssignedVoice& voice, std::uint32_t read) const noexcept;
    [[nodiscard]] float panned(std::uint32_t channels, std::uint32_t speaker, float gain, float pan) const noexcept;
    void route_channels(Plan& plan, const AssignedVoice& voice) noexcept;
    void spread_swarm(Plan& plan, const AssignedVoice& voice) noexcept;

    const SceneContext& context_;
    const EmitterPool& pool_;
    const SoundTable& sounds_;
    const Overrides& overrides_;
    const Listeners& listeners_;
    const VoiceTable& voices_;
    const Swarms& swarms_;
    Columns<float> storage_;
    std::array<float*, kShares + limits::kListeners> columns_{};
    ListenerPose last_listener_{};  // whom the offsets are from
    bool several_listeners_ = false;
    bool all_plain_ = true;
};

}  // namespace earful::detail
