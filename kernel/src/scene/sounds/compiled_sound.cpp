#include "scene/sounds/compiled_sound.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/checks.hpp"
#include "base/hash.hpp"
#include "scene/routing/buses.hpp"

namespace earful::detail {
namespace {

constexpr std::array kDefaultOcclusionGain{Curve::Point{0, 1}, Curve::Point{1, 0.3f}};
constexpr std::array kDefaultOcclusionCutoff{Curve::Point{0, limits::kOpenCutoffHz}, Curve::Point{1, 800}};
constexpr float kDecibelsPerDoubling = 6.0205999f;

void check_sound(const SoundDef& def, std::uint32_t bus) {
    if (int(bool(def.clip)) + int(!def.clips.empty()) + int(def.stream != nullptr) +
            int(def.streamed_file != nullptr) !=
        1)
        reject("clip", "give exactly one of clip, clips and stream, or a streamed_file");
    require_within("the number of clips", double(def.clips.size()), 0, limits::kClipsPerSound);
    if (!std::all_of(def.clips.begin(), def.clips.end(), [](const Clip& clip) { return bool(clip); }))
        reject("clips", "one is empty");
    require_within("gain", def.gain, 0, limits::kGain);
    require_within("pitch", def.pitch, limits::kMinPitch, limits::kMaxPitch);
    require_within("priority", def.priority, limits::kMinPriority, limits::kMaxPriority);
    if (def.pan_radius) require_within("pan_radius", *def.pan_radius, 0, limits::kCoordinate);
    if (!valid_high_pass(def.high_pass_hz)) reject("high_pass_hz", "must be 0, or from 10 to 20000", def.high_pass_hz);
    require_within("spread", def.spread, 0, 1);
    require_within("doppler", def.doppler, 0, 1000);

    require_within("pitch_variation_semitones", def.pitch_variation_semitones, 0, 24);
    require_within("gain_variation_db", def.gain_variation_db, 0, 40);

    if (def.pick > Pick::sequence) reject("pick", "must be random, shuffle or sequence");
    if (def.random_start && def.stream) reject("random_start", "it needs clips or a streamed file, not a Stream");
    if (def.random_start && def.streamed_file && !def.streamed_file->frames())
        reject("random_start", "this streamed file does not give its length");
    if (bus == kNone) reject("bus", "not a bus of this scene");
}

void compile_curves(const SoundDef& def, CompiledSound& sound) {
    sound.occlusion_gain.assign(
        "occlusion_gain", def.occlusion_gain ? def.occlusion_gain->points() : kDefaultOcclusionGain, 0, limits::kGain);
    sound.occlusion_muffling.assign_cutoff(
        "occlusion_cutoff_hz", def.occlusion_cutoff_hz ? def.occlusion_cutoff_hz->points() : kDefaultOcclusionCutoff);
    sound.distance_muffling.assign_cutoff("distance_cutoff_hz", def.distance_cutoff_hz);
}

void compile_sends(const SoundDef& def, CompiledSound& sound) {
    if (def.sends.size() > limits::kVoiceSends)
        reject("sends", "a sound has at most " + std::to_string(limits::kVoiceSends));
    require_within("send_rolloff", def.send_rolloff, 0, 1);
    sound.send_rolloff = def.send_rolloff;
    for (const Send& send : def.sends) {
        require_within("a send's gain", send.gain, 0, limits::kGain);
        sound.sends.push_back({send.bus ? send.bus : Buses::kMaster, send.gain});
    }
}

void compile_falloff(const SoundDef& def, CompiledSound& sound) {
    constexpr float kHalfAngle = 3.14159265f / 360;  // full-width degrees to radians from the axis
    Falloff& falloff = sound.falloff;
    falloff.rolloff = rolloff_params(def.rolloff, sound.rolloff_curve);
    falloff.occlusion_gain = sound.occlusion_gain.view();
    if (!def.attenuate) {
        falloff.rolloff.model = Rolloff::Model::none;
        falloff.rolloff.silent_at = 0;
    }
    if (def.cone && def.cone->inner_angle() < 360) {
        falloff.has_cone = true;
        falloff.cone_inner = def.cone->inner_angle() * kHalfAngle;
        falloff.cone_width = std::max((def.cone->outer_angle() - def.cone->inner_angle()) * kHalfAngle, 1e-6f);
        falloff.cone_outer_gain = def.cone->outer_gain();
    }
}

}  // namespace

float CompiledLayer::gain_at(float input) const noexcept {
    const auto rise = [&](float silent, float full) {
        return std::sin(std::clamp((input - silent) / (full - silent), 0.0f, 1.0f) * std::numbers::pi_v<float> / 2);
    };
    float level = std::max(gain.at(input, 1), 0.0f);
    if (fade_in) level *= rise(fade_in->start, fade_in->end);
    if (fade_out) level *= rise(fade_out->end, fade_out->start);
    return level;
}

StreamBinding::StreamBinding(std::shared_ptr<Stream> stream) : stream_(std::move(stream)) {
    if (!ring().try_bind()) reject("stream", "it already belongs to a sound");
}

std::uint32_t CompiledSound::parameter_index(Parameter parameter) const noexcept {
    for (std::uint32_t index = 0; index < parameters.size(); ++index) {
        if (parameters[index].id == parameter) return index;
    }
    return kNone;
}

std::shared_ptr<CompiledSound> new_compiled_sound(std::pmr::memory_resource* memory) {
    return std::allocate_shared<CompiledSound>(std::pmr::polymorphic_allocator<>(memory), memory);
}

void compile_name(std::string_view name, CompiledSound& sound) {
    require_within("the length of name", double(name.size()), 0, limits::kNameBytes);
    sound.name = name;
    // Not std::hash, so that a name draws alike on every platform.
    for (const char letter : name) sound.name_hash = scramble(sound.name_hash + std::uint8_t(letter));
}

template <class Def>
void compile_limits(const SceneContext& context, const Def& def, CompiledSound& sound) {
    if (def.max_instances == 0U) reject("max_instances", "must be at least 1", 0);
    if (def.steal > Steal::newest) reject("steal", "must be quietest, oldest or newest");
    if (def.when_virtual > WhenVirtual::end) reject("when_virtual", "must be keep_time or end");
    require_within("cooldown", def.cooldown, 0, limits::kFadeSeconds);
    if (!(def.cooldown_radius >= 0)) reject("cooldown_radius", "must be 0 or more", def.cooldown_radius);
    if (!(def.max_wait >= 0)) reject("max_wait", "must be 0 or more", def.max_wait);

    compile_name(def.name, sound);
    const std::uint32_t limit = def.max_instances.value_or(kNone);
    sound.rank.limit = limit < context.config.max_emitters ? limit : kNone;
    sound.rank.steal = def.steal;
    sound.ends_when_virtual = def.when_virtual == WhenVirtual::end;
    sound.cooldown_frames = context.format.pace.frames(def.cooldown);
    sound.cooldown_radius = def.cooldown_radius;
    sound.max_wait = def.max_wait;
}

template void compile_limits(const SceneContext&, const BlendDef&, CompiledSound&);

std::shared_ptr<const CompiledSound> compile_sound(const SceneContext& context, const SoundDef& def, std::uint32_t bus,
                                                   const CompiledSound* old) {
    check_sound(def, bus);
    if (old != nullptr && def.stream != (old->stream ? old->stream->stream() : nullptr))
        reject("clip", "a sound cannot be given a stream, or lose its own; add another sound");
    if (old != nullptr && bool(def.streamed_file) != bool(old->streamed_file))
        reject("clip", "a sound cannot change between a clip and a streamed file; add another sound");
    const std::shared_ptr<CompiledSound> compiled = new_compiled_sound(context.config.memory);
    CompiledSound& sound = *compiled;
    sound.streamed_file = def.streamed_file;
    sound.pitch = def.pitch;
    sound.focus = 1 - def.spread;
    sound.doppler = def.doppler;
    sound.loop = def.loop;
    sound.pan = def.pan;
    constexpr float kNoRadius = 1e-9f;  // keeps the kernels from dividing by 0
    sound.pan_radius = std::max(def.pan_radius.value_or(def.rolloff.min_distance()), kNoRadius);
    sound.high_pass_hz = def.high_pass_hz;
    sound.pick = def.pick;
    sound.random_start = def.random_start;
    sound.pitch_variation = def.pitch_variation_semitones / 12;
    sound.gain_variation = def.gain_variation_db / kDecibelsPerDoubling;
    sound.rank.gain = def.gain;
    sound.rank.bus = std::uint16_t(bus);
    sound.rank.priority = std::uint32_t(def.priority - limits::kMinPriority + 1);
    compile_limits(context, def, sound);
    sound.definition.store(def);
    sound.clips.assign(def.clips.begin(), def.clips.end());
    if (def.clip) sound.clips.push_back(def.clip);
    compile_curves(def, sound);
    compile_falloff(def, sound);
    compile_sends(def, sound);
    sound.plain = def.pan && !def.stream && !def.streamed_file && !def.distance_cutoff_hz && def.high_pass_hz == 0 &&
                  sound.occlusion_muffling.at(0, 0) <= 0;
    if (old != nullptr) {
        sound.stream = old->stream;
    } else if (def.stream) {
        sound.stream = std::allocate_shared<StreamBinding>(std::pmr::polymorphic_allocator<>(sound.memory), def.stream);
    }
    return compiled;
}

}  // namespace earful::detail
