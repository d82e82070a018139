#include "scene/planning/planner.hpp"

#include <algorithm>

namespace earful::detail {
namespace {

constexpr float kLoudest = 1e9f;  // keeps the mix finite whatever gains are multiplied together
/// A voice with any of these is planned the long way.
constexpr std::uint32_t kFeatureFlags =
    kNoPosition | kRelative | kSwarmVoice | kMoving | kOnPath | kLayer | kOverridden;

}  // namespace

Planner::Planner(const SceneContext& context, const Clock& clock, const EmitterPool& pool, const SoundTable& sounds,
                 const GroupTable& groups, const Listeners& listeners, VoiceTable& voices, const Timelines& timelines,
                 const Routing& routing, const Perception& perception, const Filtering& filtering, Streams& streams,
                 Panner& panner, const EarPanner& ear_panner)
    : context_(context),
      clock_(clock),
      pool_(pool),
      sounds_(sounds),
      groups_(groups),
      listeners_(listeners),
      voices_(voices),
      timelines_(timelines),
      routing_(routing),
      perception_(perception),
      filtering_(filtering),
      streams_(streams),
      panner_(panner),
      ear_panner_(ear_panner),
      always_open_(octaves_below_open(context.format.open_cutoff_hz())),
      described_(context.config.memory, context.config.max_voices) {}

void Planner::plan_features(AssignedVoice& voice, const CompiledSound& sound, const MeasureArgs& args) noexcept {
    const Row row = voice.row;
    const bool shifted = sound.doppler > 0 && (listeners_.any_moving() || pool_.has(row, kMoving));
    const bool needed = shifted || listeners_.count() > 1 || sound.distance_muffling || voice.propagated != nullptr;
    const Perceived perceived = needed ? perception_.perceive(args, row) : Perceived{};
    if (shifted) voice.pitch *= perception_.doppler_ratio(row, perceived);
    voice.muffling = std::max(filtering_.muffling(row, perceived.loudest.distance), perceived.muffling);
    voice.high_pass_hz = filtering_.high_pass_hz(row);
    panner_.add(voice, sound, perceived);
}

/// What the mixer reads only when it starts the track.
void Planner::plan_start(AssignedVoice& voice, PlannedTrack& track) noexcept {
    track.attack = pool_.timeline[voice.row].has_attack;
    track.source = voice.source;
    track.cursor = pool_.cursor[voice.row];
    track.anchor = pool_.anchor[voice.row];
    voice.under_way = voice.first_plan <= clock_.report().settled_plan && track.anchor < clock_.now();
    if (voice.source.samples == nullptr) streams_.plan_track(voice, track);
}

/// Only the mixer knows how far a glide of pitch has come, so it is told whom a new layer should keep step with.
void Planner::plan_followers(Plan& plan) noexcept {
    for (const AssignedVoice& voice : voices_) {
        const Row row = voice.row;
        if (voice.under_way || !pool_.has(row, kLayer) || pool_.anchor[row] > clock_.now()) continue;
        const auto& layers = sounds_[groups_.played_sound(row)].layers;
        if (layers.size() < 2) continue;
        // A curve's glide is not that of a layer which has none.
        const bool curved = bool(layers[groups_.layer_of(row)].pitch);
        const AssignedVoice* leader = &voice;
        groups_.for_each_layer(groups_.index_of(row), [&](Row other, std::uint32_t layer) {
            if (!pool_.has_voice(other) || pool_.anchor[other] != pool_.anchor[row]) return;
            if (bool(layers[layer].pitch) == curved && voices_.of(other).serial < leader->serial)
                leader = &voices_.of(other);
        });
        if (leader != &voice)
            plan.followers.push({voice.first_track, voice.tracks, leader->first_track, pool_.cursor[leader->row]});
    }
}

/// The long way, which suits any voice.
void Planner::plan_voice(Plan& plan, AssignedVoice& voice, const MeasureArgs& args, bool lone_still_listener) noexcept {
    const Row row = voice.row;
    const Row owner = groups_.owner(row);
    const CompiledSound& sound = sounds_[voice.sound];
    const EffectiveBus& bus = routing_.bus(row);
    voice.pitch = sound.pitch * pool_.pitch[row] * bus.pitch;
    // The emitter's own gain goes apart, as the track's level, so that it can fade to the sample.
    voice.gain = std::min(pool_.loudness[row] / pool_.peak_gain(owner) * (sound.rank.gain * bus.gain), kLoudest);
    const bool plain = sound.plain && !pool_.has(row, kFeatureFlags) && lone_still_listener &&
                       pool_.blocked[row] == 0 && voice.propagated == nullptr;
    if (plain) {
        voice.muffling = bus.muffling;
        voice.high_pass_hz = 0;
        panner_.add_plain(voice, sound);
    } else {
        plan_features(voice, sound, args);
        plan.set_high_pass(voice.first_track, voice.high_pass_hz);
    }
    plan.targets[context_.format.gain_columns()][voice.first_track] = std::max(voice.muffling - always_open_, 0.0f);

    PlannedTrack& track = plan.tracks[voice.first_track];
    track.serial = voice.serial;
    track.step = to_step(voice.rate_ratio * voice.pitch);
    track.level = timelines_.level(owner);
    track.stop = timelines_.stop_fade(row);
    track.looping = timelines_.looping(row);
    if (!plain || !voice.under_way) plan_start(voice, track);
}

/// Most voices, in most updates, are plain, under way and not fading. This plans a run of those with no call in its
/// loop, and returns the first that is not.
AssignedVoice* Planner::plan_steady(Plan& plan, AssignedVoice* voice, std::uint32_t& tracks) noexcept {
    const EffectiveBus* const buses = routing_.buses();
    float* const muffling = plan.targets[context_.format.gain_columns()];
    const float always_open = always_open_;
    std::uint32_t index = tracks;
    for (const AssignedVoice* const end = voices_.end(); voice != end; ++voice, ++index) {
        const Row row = voice->row;
        const CompiledSound& sound = sounds_[voice->sound];
        const bool featured = pool_.has(row, kFeatureFlags) || !sound.plain || voice->propagated != nullptr;
        if (featured || !voice->under_way || pool_.page_traits[row / kLanes] != 0 || !timelines_.steady(row)) break;
        const EffectiveBus& bus = buses[sounds_.ranks()[voice->sound].bus];
        const float level = pool_.gain[row];
        voice->first_track = index;
        voice->pitch = sound.pitch * pool_.pitch[row] * bus.pitch;
        voice->gain = std::min(pool_.loudness[row] / level * (sound.rank.gain * bus.gain), kLoudest);
        voice->muffling = bus.muffling;
        voice->high_pass_hz = 0;
        panner_.add_plain(*voice, sound);
        muffling[index] = std::max(bus.muffling - always_open, 0.0f);

        PlannedTrack& track = plan.tracks[index];
        track.serial = voice->serial;
        track.step = to_step(voice->rate_ratio * voice->pitch);
        track.level = {0, 0, level, level};
        track.stop = {kNever, 0, 1, 0};
        track.looping = timelines_.looping(row);
    }
    tracks = index;
    return voice;
}

void Planner::write(Plan& plan, double dt) noexcept {
    const MeasureArgs args = perception_.measure_args(false);
    const bool lone_still_listener = listeners_.count() == 1 && !listeners_.any_moving();
    plan.any_high_pass = false;
    std::uint32_t tracks = 0;
    for (AssignedVoice* voice = voices_.begin(); voice != voices_.end(); ++voice) {
        if (lone_still_listener && pool_.page_traits[voice->row / kLanes] == 0)
            voice = plan_steady(plan, voice, tracks);
        if (voice == voices_.end()) break;
        voice->first_track = tracks;
        tracks += voice->tracks;
        plan_voice(plan, *voice, args, lone_still_listener);
    }
    plan.followers.clear();
    if (!groups_.playing().empty()) plan_followers(plan);
    plan.number = clock_.plan();
    plan.glide_blocks = context_.format.pace.glide_blocks(dt);
    plan.tracks.resize(tracks);
    panner_.pan(plan);
    if (context_.format.binaural) ear_panner_.pan(plan);
    streams_.write(plan.streams);
}

Voice Planner::describe(const AssignedVoice& voice) const noexcept {
    return {.emitter = voice.emitter,
            .sound = sounds_.handle(voice.sound),
            .gain = voice.gain * timelines_.level_now(voice.row),
            .pan = panner_.side(voice),
            .pitch = voice.pitch,
            .cutoff_hz = filtering_.cutoff_hz(voice.muffling),
            .high_pass_hz = voice.high_pass_hz,
            .direction = panner_.direction(voice)};
}

std::span<const Voice> Planner::describe_all() noexcept {
    described_.clear();
    for (const AssignedVoice& voice : voices_) {
        if (voice.row != kNone && !timelines_.scheduled(voice.row)) described_.push(describe(voice));
    }
    return {described_.begin(), described_.size()};
}

}  // namespace earful::detail
