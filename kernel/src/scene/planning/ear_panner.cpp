#include "scene/planning/ear_panner.hpp"

#include <cassert>
#include <cmath>
#include <numbers>

namespace earful::detail {
namespace {

/// Degrees clockwise from ahead, in WAV order, by channel count - 3: where the layouts of those channels have them.
constexpr std::array<std::array<float, kChannels>, kChannels - 2> kChannelAzimuths{{
    {-30, 30, 0},
    {-45, 45, -135, 135},
    {-30, 30, 0, -110, 110},
    {-30, 30, 0, 0, -110, 110},
    {-30, 30, 0, 0, 180, -90, 90},
    {-30, 30, 0, 0, -150, 150, -90, 90},
}};

/// `height` is the sine of the elevation.
Vector toward(float radians, float height) {
    const float level = std::sqrt(std::max(1 - height * height, 0.0f));
    return {level * std::sin(radians), height, -level * std::cos(radians)};
}

Vector between(const Vector& from, const Vector& to, float share) {
    return {std::lerp(from.x, to.x, share), std::lerp(from.y, to.y, share), std::lerp(from.z, to.z, share)};
}

Vector scaled(const Vector& v, float factor) { return {v.x * factor, v.y * factor, v.z * factor}; }

/// The pan law, for a direction of at most unit length in the listener's frame.
std::array<float, kChannels> ring_gains(const SpeakerRing& ring, const Vector& direction) {
    constexpr ListenerPose kUnmoved{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, -1}};
    const float one = 1;
    float side = 0;
    std::array<float, kChannels> gains{};
    PanArgs args{&direction.x, &direction.y, &direction.z, &one,  &one, &one, nullptr,
                 {},           &side,        &kUnmoved,    &ring, true, true};
    for (std::uint32_t speaker = 0; speaker < ring.count; ++speaker) args.gains[speaker] = &gains[speaker];
    scalar::pan(args, 1);
    return gains;
}

}  // namespace

EarPanner::EarPanner(const SceneContext& context, const EmitterPool& pool, const SoundTable& sounds,
                     const VoiceTable& voices, const Swarms& swarms, const Headphones& headphones, const Panner& panner)
    : context_(context),
      pool_(pool),
      sounds_(sounds),
      voices_(voices),
      swarms_(swarms),
      headphones_(headphones),
      panner_(panner) {}

void EarPanner::pan(Plan& plan) const noexcept {
    for (std::uint32_t column = context_.format.speakers; column < context_.format.gain_columns(); ++column)
        std::fill_n(plan.targets[column], plan.tracks.size(), 0.0f);
    const bool on = headphones_.on();
    for (const AssignedVoice& voice : voices_) {
        if (pool_.has(voice.row, kNoPosition)) {
            if (on && voice.tracks > 2) aim_channels(plan, voice);
        } else if (pool_.has(voice.row, kSwarmVoice)) {
            // One that has lost its points fades out as it was last summed.
            const SwarmState& swarm = *swarms_.find(voice.row);
            if (swarm.binaural) aim_swarm(plan, voice, swarm);
        } else if (on && sounds_[voice.sound].pan) {
            aim(plan, voice.first_track, voice.gain, scaled(panner_.bearing(voice), panner_.focus(voice)));
        }
    }
}

void EarPanner::aim(Plan& plan, std::uint32_t track, float gain, const Vector& direction) const noexcept {
    assert(context_.format.speakers == 2);
    const std::array<float, 2 + kEarColumns> values{
        0, 0, gain, gain * direction.x, gain * direction.y, gain * direction.z};
    for (std::size_t column = 0; column < values.size(); ++column) plan.targets[column][track] = values[column];
}

/// Each channel keeps what a balance has done to it. The LFE is left out, as it is on stereo speakers.
void EarPanner::aim_channels(Plan& plan, const AssignedVoice& voice) const noexcept {
    for (std::uint32_t channel = 0; channel < voice.tracks; ++channel) {
        if (channel == lfe_channel(voice.tracks)) continue;
        const std::uint32_t track = voice.first_track + channel;
        const auto& folded = context_.speakers.routing[voice.tracks - 1][channel];
        const float gain =
            std::hypot(plan.targets[0][track], plan.targets[1][track]) / std::hypot(folded[0], folded[1]);
        const float degrees = kChannelAzimuths[voice.tracks - 3][channel];
        aim(plan, track, gain, toward(degrees * std::numbers::pi_v<float> / 180, 0));
    }
}

/// The first read comes from the swarm's mean direction until the swarm envelops. Then each virtual speaker takes its
/// share on a read of its own, at the swarm's mean height.
void EarPanner::aim_swarm(Plan& plan, const AssignedVoice& voice, const SwarmState& swarm) const noexcept {
    const SpeakerRing& ring = headphones_.virtual_speakers().ring;
    assert(voice.tracks == ring.count);
    const float own = std::sin(swarm.decorrelation * std::numbers::pi_v<float> / 2);
    const float bent = bent_share(voice.propagated, swarm.occlusion.bent());
    const Vector path = scaled(panner_.bearing(voice), panner_.focus(voice));
    const Vector mean = between(scaled(swarm.direction, panner_.focus(voice)), path, bent);
    const std::array<float, kChannels> path_gains = ring_gains(ring, path);

    float common = 1;  // the power that is left on the first read
    for (std::uint32_t read = 1; read < ring.count; ++read) {
        const float power =
            own * own * std::lerp(swarm.gains[read] * swarm.gains[read], path_gains[read] * path_gains[read], bent);
        aim(plan, voice.first_track + read, voice.gain * std::sqrt(power), toward(ring.angle[read], mean.y));
        common -= power;
    }
    aim(plan, voice.first_track, voice.gain * std::sqrt(std::max(common, 0.0f)),
        between(mean, toward(ring.angle[0], mean.y), own * own));
}

}  // namespace earful::detail
