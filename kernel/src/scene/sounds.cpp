// Adding and removing sounds.
#include <algorithm>
#include <array>
#include <utility>

#include "base/checks.hpp"
#include "scene/stages.hpp"

namespace earful {

using namespace detail;

namespace {

constexpr std::array kDefaultOcclusionGain{Curve::Point{0, 1}, Curve::Point{1, 0.3f}};
constexpr std::array kDefaultOcclusionCutoff{Curve::Point{0, limits::kOpenCutoffHz}, Curve::Point{1, 800}};
constexpr float kDecibelsPerDoubling = 6.0205999f;

void check(const SceneState& s, const SoundDef& def) {
    if (int(bool(def.clip)) + int(!def.clips.empty()) + int(def.stream != nullptr) != 1) {
        reject("clip", "give exactly one of clip, clips and stream");
    }
    require_within("the number of clips", double(def.clips.size()), 0, limits::kClipsPerSound);
    if (!std::all_of(def.clips.begin(), def.clips.end(), [](const Clip& clip) { return bool(clip); }))
        reject("clips", "one is empty");
    require_within("gain", def.gain, 0, limits::kGain);
    require_within("pitch", def.pitch, limits::kMinPitch, limits::kMaxPitch);
    require_within("priority", def.priority, limits::kMinPriority, limits::kMaxPriority);
    if (def.max_instances == 0U) reject("max_instances", "must be at least 1", 0);
    require_within("spread", def.spread, 0, 1);
    require_within("doppler", def.doppler, 0, 1000);
    require_within("cooldown", def.cooldown, 0, limits::kFadeSeconds);
    require_within("pitch_variation_semitones", def.pitch_variation_semitones, 0, 24);
    require_within("gain_variation_db", def.gain_variation_db, 0, 40);
    if (def.steal > Steal::newest) reject("steal", "must be quietest, oldest or newest");
    if (def.when_virtual > WhenVirtual::end) reject("when_virtual", "must be keep_time or end");
    if (bus_index(s, def.bus) == kNone) reject("bus", "not a bus of this scene");
    if (def.stream && s.sounds.streams.size() >= s.config.max_streams)
        reject("stream", "the engine already has max_streams of them");
}

SoundRecord make_record(const SceneState& s, const SoundDef& def) {
    SoundRecord record(s.config.memory);
    record.pitch = def.pitch, record.focus = 1 - def.spread, record.doppler = def.doppler;
    record.pitch_variation = def.pitch_variation_semitones / 12,
    record.gain_variation = def.gain_variation_db / kDecibelsPerDoubling;
    record.loop = def.loop, record.pan = def.pan;
    record.bus_paused = s.buses.effects[bus_index(s, def.bus)].paused;
    record.cooldown_frames = s.format.pace.frames(def.cooldown);
    record.clips.assign(def.clips.begin(), def.clips.end());
    if (def.clip) record.clips.push_back(def.clip);
    record.occlusion_gain.assign(
        "occlusion_gain", def.occlusion_gain ? def.occlusion_gain->points() : kDefaultOcclusionGain, 0, limits::kGain);
    record.occlusion_cutoff.assign_cutoff(
        "occlusion_cutoff_hz", def.occlusion_cutoff_hz ? def.occlusion_cutoff_hz->points() : kDefaultOcclusionCutoff);
    record.distance_cutoff.assign_cutoff("distance_cutoff_hz", def.distance_cutoff_hz);
    record.plain = def.pan && !def.stream && !def.distance_cutoff_hz && record.occlusion_cutoff.at(0, 0) <= 0;
    if (def.stream) {
        Ring& ring = Ring::of(*def.stream);
        if (!ring.try_bind()) reject("stream", "it already belongs to a sound");
        record.stream.ring = {&ring, Unbind{def.stream}};
    }
    return record;
}

Falloff make_falloff(const SoundDef& def, SoundRecord& record) {
    constexpr float kHalfAngle = 3.14159265f / 360;  // full-width degrees to radians from the axis
    Falloff falloff{.rolloff = rolloff_params(def.rolloff, record.rolloff_curve),
                    .occlusion_gain = record.occlusion_gain.view()};
    if (!def.attenuate) falloff.rolloff.model = Rolloff::Model::none, falloff.rolloff.silent_at = 0;
    if (def.cone && def.cone->inner_angle() < 360) {
        falloff.has_cone = true;
        falloff.cone_inner = def.cone->inner_angle() * kHalfAngle;
        falloff.cone_width = std::max((def.cone->outer_angle() - def.cone->inner_angle()) * kHalfAngle, 1e-6f);
        falloff.cone_outer_gain = def.cone->outer_gain();
    }
    return falloff;
}

}  // namespace

std::uint32_t detail::store_sound(SceneState& s, SoundRecord record) {
    Sounds& sounds = s.sounds;
    if (sounds.free.empty()) {
        const std::size_t count = sounds.records.size() + 1;
        if (count > limits::kSounds + 1) reject("sound", "a scene holds at most 65535");
        s.pool.reserve_sounds(std::uint32_t(count));
        if (count > sounds.records.capacity()) {
            sounds.falloffs.grow(2 * count), sounds.ranks.grow(2 * count);
            for (auto* list :
                 {&sounds.limited, &sounds.ending_when_virtual, &sounds.streams, &sounds.removed, &sounds.free})
                list->reserve(2 * count);
            sounds.records.reserve(2 * count);
        }
        sounds.records.emplace_back(s.config.memory);
        sounds.free.push_back(std::uint32_t(count - 1));
    }
    const std::uint32_t index = sounds.free.back();
    sounds.free.pop_back();
    record.generation = sounds.records[index].generation + 1, record.live = true;
    sounds.records[index] = std::move(record);
    sounds.ranks[index] = {};
    return index;
}

std::size_t Scene::release_removed() {
    SceneState& s = state_;
    s.require_idle();
    poll_report(s);
    Sounds& sounds = s.sounds;
    auto waiting = sounds.removed.begin();  // oldest first
    for (; waiting != sounds.removed.end(); ++waiting) {
        SoundRecord& record = sounds.records[*waiting];
        if (s.report->settled_plan < record.removed_in_plan) break;
        SoundRecord empty(s.config.memory);
        empty.generation = record.generation;
        record = std::move(empty);
        sounds.free.push_back(*waiting);
    }
    sounds.removed.erase(sounds.removed.begin(), waiting);
    return sounds.removed.size();
}

Sound Scene::add_sound(const SoundDef& def) {
    SceneState& s = state_;
    release_removed();
    check(s, def);
    SoundRecord record = make_record(s, def);
    const Falloff falloff = make_falloff(def, record);
    const std::uint32_t limit = std::min(def.max_instances.value_or(kNone), s.config.max_emitters);
    const bool limited = limit < s.config.max_emitters;
    if (limited) s.instances.reserve(std::max(limit, s.config.max_voices)), s.instance_ends.reserve(limit);

    const std::uint32_t index = store_sound(s, std::move(record));
    Sounds& sounds = s.sounds;
    sounds.falloffs[index] = falloff;
    sounds.ranks[index] = {.gain = def.gain,
                           .bus = std::uint16_t(bus_index(s, def.bus)),
                           .steal = def.steal,
                           .priority = std::uint32_t(def.priority - limits::kMinPriority + 1),
                           .limit = limit};
    if (limited) sounds.limited.push_back(index);
    if (def.when_virtual == WhenVirtual::end) sounds.ending_when_virtual.push_back(index);
    if (def.stream) sounds.streams.push_back(index), rewind(sounds.records[index]);
    return sounds.handle(index);
}

bool Scene::remove_sound(Sound sound) {
    SceneState& s = state_;
    release_removed();
    SoundRecord* const record = s.sounds.find(sound);
    if (record == nullptr) return false;
    const auto index = std::uint32_t(sound.id);
    s.pool.for_each_row(index, [&](Row row) { stop_now(s, row); });
    for (const std::uint16_t group : s.groups.playing) {
        if (s.groups.all[group].sound == sound) stop_now(s, s.pool.row_of(s.groups.all[group].slot));
    }
    record->live = false, record->removed_in_plan = s.next_plan;
    for (auto* list : {&s.sounds.limited, &s.sounds.ending_when_virtual, &s.sounds.streams}) std::erase(*list, index);
    s.sounds.removed.push_back(index);
    return true;
}

bool Scene::contains(Sound sound) const noexcept { return state_.sounds.find(sound) != nullptr; }

}  // namespace earful
