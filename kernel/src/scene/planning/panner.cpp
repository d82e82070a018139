#include "scene/planning/panner.hpp"

#include <cmath>
#include <numbers>
#include <utility>

namespace earful::detail {

Panner::Panner(const SceneContext& context, const EmitterPool& pool, const SoundTable& sounds,
               const Overrides& overrides, const Listeners& listeners, const VoiceTable& voices, const Swarms& swarms)
    : context_(context),
      pool_(pool),
      sounds_(sounds),
      overrides_(overrides),
      listeners_(listeners),
      voices_(voices),
      swarms_(swarms),
      storage_(context.config.memory, kShares + limits::kListeners, context.format.max_tracks()) {
    for (std::size_t column = 0; column < columns_.size(); ++column) columns_[column] = storage_[column];
}

void Panner::add(const AssignedVoice& voice, const CompiledSound& sound, const Perceived& perceived) noexcept {
    all_plain_ = false;
    for (std::uint32_t listener = 0; listener < listeners_.count(); ++listener)
        columns_[kShares + listener][voice.first_track] = perceived.shares[listener];
    put_offset(voice, 0);
    put_levels(voice, sound);
    if (pool_.has(voice.row, kOverridden)) {
        columns_[kFocus][voice.first_track] = overrides_.focus(voice.row, sound.focus);
        if (sound.pan) columns_[kMinDistance][voice.first_track] *= overrides_.of(voice.row).distance_scale;
    }
    if (voice.propagated == nullptr) return;
    if (sound.pan) columns_[kFocus][voice.first_track] *= voice.propagated->focus;
    if (pool_.occlusion[voice.row].one_listener) return;
    for (std::uint32_t listener = 0; listener < listeners_.count(); ++listener)
        columns_[kShares + listener][voice.first_track] = voice.propagated->bearings[listener].share;
}

/// Where the voice seems to be, from the listener, along the world's axes.
void Panner::put_offset(const AssignedVoice& voice, std::uint32_t index) noexcept {
    const ListenerPose& listener = listeners_.poses()[index];
    const Row row = voice.row;
    const CompiledSound& sound = sounds_[voice.sound];
    const Vector shift = pool_.has(row, kOnPath) ? pool_.apparent[row] : Vector{};
    std::array<double, 3> at{pool_.x[row] + shift.x, pool_.y[row] + shift.y, pool_.z[row] + shift.z};
    if (voice.propagated != nullptr) voice.propagated->bearings[index].turn(at, listener.position);
    if (!sound.pan) at = {0, 0, -sound.pan_radius};
    const bool relative = !sound.pan || pool_.has(row, kRelative);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        columns_[kX + axis][voice.first_track] =
            float(relative ? at[0] * listener.right[axis] + at[1] * listener.up[axis] - at[2] * listener.forward[axis]
                           : at[axis] - listener.position[axis]);
    }
}

void Panner::run_kernel(Plan& plan) noexcept {
    const SpeakerRing& ring = context_.speakers.ring;
    const std::uint32_t listeners = listeners_.count();
    PanArgs args{};
    args.x = columns_[kX];
    args.y = columns_[kY];
    args.z = columns_[kZ];
    args.min_distance = columns_[kMinDistance];
    args.focus = columns_[kFocus];
    args.gain = columns_[kGain];
    args.pan = columns_[kSide];
    args.ring = &ring;
    for (std::uint32_t speaker = 0; speaker < ring.count; ++speaker) args.gains[speaker] = plan.targets[speaker];
    for (std::uint32_t listener = 0; listener < listeners; ++listener) {
        args.listener = &listeners_.poses()[listener];
        args.first = listener == 0;
        args.last = listener + 1 == listeners;
        if (listeners > 1) args.weight = columns_[kShares + listener];
        for (std::size_t i = 0; listener > 0 && i < voices_.size(); ++i) put_offset(voices_[i], listener);
        context_.kernels.pan(args, plan.tracks.size());
        last_listener_ = *args.listener;
        if (listeners > 1) add_bearings(listener);
    }
    several_listeners_ = listeners > 1;
}

void Panner::pan(Plan& plan) noexcept {
    const SpeakerMap& speakers = context_.speakers;
    run_kernel(plan);
    plan.feeds_lfe = false;
    if (speakers.channels > speakers.ring.count)
        std::fill_n(plan.targets[speakers.ring.count], plan.tracks.size(), 0.0f);
    if (std::exchange(all_plain_, true)) return;
    for (const AssignedVoice& voice : voices_) {
        if (pool_.has(voice.row, kNoPosition)) route_channels(plan, voice);
        if (pool_.has(voice.row, kSwarmVoice)) spread_swarm(plan, voice);
    }
}

/// The voice's first track, copied for another of its reads.
PlannedTrack& Panner::further_track(Plan& plan, const AssignedVoice& voice, std::uint32_t read) const noexcept {
    const std::uint32_t first = voice.first_track;
    float* const muffling = plan.targets[context_.format.gain_columns()];
    muffling[first + read] = muffling[first];
    plan.set_high_pass(first + read, voice.high_pass_hz);
    PlannedTrack& track = plan.tracks[first + read] = plan.tracks[first];
    track.serial += read;
    return track;
}

/// What a pan makes of the `gain` that a speaker has from a clip with no position. One channel moves across the front
/// with constant power. Of several, those on the far side are turned down.
float Panner::panned(std::uint32_t channels, std::uint32_t speaker, float gain, float pan) const noexcept {
    const SpeakerRing& ring = context_.speakers.ring;
    if (pan == 0 || ring.count == 1 || speaker >= ring.count) return gain;
    const auto quarter_sine = [](float t) { return std::sin(t * std::numbers::pi_v<float> / 2); };
    const float toward = ring.angle[speaker] * pan;  // above 0 on the near side, and 0 for the centre
    if (channels > 1) return toward < 0 ? gain * quarter_sine(1 - std::abs(pan)) : gain;
    const bool front_pair = ring.channel[speaker] < 2;
    if (ring.count <= 4) return front_pair ? quarter_sine((1 + std::copysign(pan, toward)) / 2) : 0;
    if (toward == 0) return quarter_sine(1 - std::abs(pan));
    return front_pair && toward > 0 ? quarter_sine(std::abs(pan)) : 0;
}

void Panner::route_channels(Plan& plan, const AssignedVoice& voice) noexcept {
    const float pan = overrides_.of(voice.row).pan.value_or(0);
    const SpeakerMap& speakers = context_.speakers;
    for (std::uint32_t channel = 0; channel < voice.tracks; ++channel) {
        further_track(plan, voice, channel).source = voice.source.with_channel(channel);
        // One speaker is a downmix too, in which channels must not cancel.
        const float sign = speakers.channels == 1 && (voice.source.inverted_now() >> channel & 1) != 0 ? -1.0f : 1.0f;
        for (std::uint32_t speaker = 0; speaker < speakers.channels; ++speaker) {
            plan.targets[speaker][voice.first_track + channel] =
                sign * voice.gain *
                panned(voice.tracks, speaker, speakers.routing[voice.tracks - 1][channel][speaker], pan);
        }
    }
    plan.feeds_lfe = plan.feeds_lfe || lfe_channel(voice.tracks) < voice.tracks;
    columns_[kSide][voice.first_track] = pan;
}

/// The first read feeds every speaker until the swarm envelops, and then hands each over to a read of its own.
void Panner::spread_swarm(Plan& plan, const AssignedVoice& voice) noexcept {
    constexpr double kGolden = 0.381966;  // of the loop between reads: far apart, and never on the same beat
    const SwarmState& swarm = *swarms_.find(voice.row);
    const auto quarter_sine = [](float t) { return std::sin(t * std::numbers::pi_v<float> / 2); };
    const float own = quarter_sine(swarm.decorrelation), common = quarter_sine(1 - swarm.decorrelation);
    // Some of it may come from its path's apparent position, where it has just been panned.
    const float bent = bent_share(voice.propagated, swarm.occlusion.bent());
    std::array<float, kChannels> gains{};
    for (std::uint32_t speaker = 0; speaker < context_.speakers.ring.count; ++speaker) {
        gains[speaker] = std::hypot(std::sqrt(1 - bent) * voice.gain * swarm.gains[speaker],
                                    std::sqrt(bent) * plan.targets[speaker][voice.first_track]);
    }
    for (std::uint32_t read = 0; read < voice.tracks; ++read) {
        PlannedTrack& track = further_track(plan, voice, read);
        const Extent& extent = track.source.extent;
        const auto apart = std::uint64_t(std::fmod(read * kGolden, 1) * extent.loop_frames());
        track.cursor = extent.advance(track.cursor, kOneFrame, apart, track.looping);
        for (std::uint32_t speaker = 0; speaker < context_.speakers.ring.count; ++speaker) {
            const float share = speaker == read ? (read == 0 ? 1 : own) : (read == 0 ? common : 0);
            plan.targets[speaker][voice.first_track + read] = gains[speaker] * share;
        }
    }
    float& side = columns_[kSide][voice.first_track];
    side = std::lerp(swarm.pan, side, bent);
}

}  // namespace earful::detail
