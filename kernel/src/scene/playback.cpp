// Starting emitters, and the calls that change their timelines and levels.
#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "base/hash.hpp"
#include "scene/stages.hpp"

namespace earful {

using namespace detail;

namespace {

constexpr const char* kBadGain = "gain must be from 0 to 10000";
constexpr const char* kBadPitch = "pitch must be from 1/16 to 16";
constexpr const char* kBadFrame = "at_frame must be below 2^62";

bool valid_gain(float gain) { return within(gain, 0, limits::kGain); }
bool valid_pitch(float pitch) { return within(pitch, limits::kMinPitch, limits::kMaxPitch); }
bool valid_fade(double seconds) { return within(seconds, 0, limits::kFadeSeconds); }

/// Null if there is none.
const char* problem_with(const PlayDef& def) {
    if (def.position && !valid(*def.position)) return "position must be finite, and within 1e15";
    if (!valid_gain(def.gain)) return kBadGain;
    if (!valid_pitch(def.pitch)) return kBadPitch;
    if (!within(def.blocked, 0, 1)) return "blocked must be from 0 to 1";
    if (!valid(def.velocity)) return "velocity must be finite, and within 1e15";
    if (def.direction && !valid(*def.direction)) return "direction must be finite, and within 1e15";
    if (def.at_frame && *def.at_frame >= kLastFrame) return kBadFrame;
    if (!valid_fade(def.fade_in)) return "fade_in must be from 0 to 3600 seconds";
    return nullptr;
}

const char* problem_with(const PlayDef& def, const SoundRecord& sound) {
    for (const ParameterValue& given : def.parameters) {
        if (parameter_index(sound, given.parameter) == kNone) return "parameters: one is not a parameter of this sound";
        if (!valid(given.value)) return "parameters must be finite, and within 1e15";
    }
    const bool cannot_seek = sound.stream.ring && !sound.stream.ring->seekable();
    return cannot_seek && def.offset_frames != 0 ? "offset_frames: this stream cannot seek" : nullptr;
}

std::uint64_t draw(const SceneState& s, Row row) {
    return scramble(scramble(s.config.seed) +
                    (s.pool.has(row, kGroup | kLayer) ? s.group_of(row).draw : s.pool.tag[row]));
}

std::uint64_t next_birth(SoundRecord& sound, std::uint64_t start, std::uint64_t now) {
    if (start <= now) return sound.last_birth = std::max(sound.last_birth + 1, birth_of(now));
    return sound.last_scheduled_birth = sound.last_start == start ? sound.last_scheduled_birth + 1 : birth_of(start);
}

std::uint32_t pick_variant(SoundRecord& sound, std::uint64_t random) {
    const auto count = std::uint32_t(sound.clips.size());
    if (count < 2) return 0;
    const bool first = !sound.last_start;
    return sound.last_variant =
               std::uint32_t(first ? random % count : (sound.last_variant + 1 + random % (count - 1)) % count);
}

void put_cursor(SceneState& s, Row row, std::uint64_t frame) {
    const Clip* const clip = clip_of(s, row);
    if (s.pool.has(row, kLayer)) {
        std::uint32_t& rate = s.group_of(row).clip_rate;
        if (rate == 0) rate = clip->sample_rate();
        if (rate != clip->sample_rate())
            frame = std::uint64_t(std::min(std::round(double(frame) * clip->sample_rate() / rate), double(kLastFrame)));
    }
    s.pool.cursor[row] = clip != nullptr ? Cursor(extent_of(*clip).fold(frame, s.pool.has(row, kLooping)) << 32)
                                         : Cursor(std::min(frame, kLastFrame));
}

Row add_row(SceneState& s, std::uint32_t index, const PlayDef& def, std::uint32_t role, std::uint16_t tag) {
    EmitterPool& pool = s.pool;
    SoundRecord& sound = s.sounds.records[index];
    const Row row = pool.add(index);
    pool.birth[row] = std::uint32_t(next_birth(sound, def.at_frame.value_or(0), s.now()));
    pool.tag[row] = tag;
    pool.flags[row] = role | kFresh | kSnap | (sound.loop ? kLooping : 0U) | (sound.bus_paused ? kBusPaused : 0U) |
                      (def.position ? 0U : kNoPosition) | (def.relative ? kRelative : 0U);
    pool.flags[row] |= pick_variant(sound, scramble(draw(s, row))) << kVariantShift;
    if ((role & kSwarmVoice) != 0) pool.flags[row] &= ~kFresh;  // a swarm has no attack to keep

    const Position position = def.position.value_or(Position{});
    pool.x[row] = position.x, pool.y[row] = position.y, pool.z[row] = position.z;
    put_velocity(pool, row, def.velocity);
    put_direction(pool, row, def.direction);
    pool.blocked[row] = pool.blocked_target[row] = def.blocked;
    pool.asked[row] = pool.answered[row] = std::uint16_t(s.occlusion.ticket - 30'000);
    s.occlusion.in_use = s.occlusion.in_use || def.blocked > 0;

    const Variation variation = variation_of(s, row);
    pool.gain[row] = def.gain * variation.gain, pool.pitch[row] = def.pitch * variation.pitch;
    pool.anchor[row] = pool.fade_start[row] = def.at_frame.value_or(s.next_adoption());
    pool.fade_length[row] = (role & kLayer) != 0 ? 0 : std::uint32_t(s.format.pace.frames(def.fade_in));
    pool.stop_start[row] = kNever, pool.stop_length[row] = 0;
    pool.seat[row] = kNoSeat;
    put_cursor(s, row, def.offset_frames);
    pool.note_change(row);
    sound.last_start = def.at_frame.value_or(s.now());
    sound.latest_start = std::max(sound.latest_start, *sound.last_start);
    return row;
}

Emitter start_group(SceneState& s, Sound handle, const SoundRecord& sound, const PlayDef& def, std::uint32_t swarm) {
    std::array<Sound, limits::kLayers> layers{handle};
    for (std::size_t i = 0; i < sound.layers.size(); ++i) layers[i] = sound.layers[i].sound;
    const auto sounding = std::uint32_t(
        std::count_if(layers.begin(), layers.end(), [&](Sound layer) { return s.sounds.find(layer) != nullptr; }));
    if (sounding == 0) return {};
    if (s.groups.free.empty()) return s.refuse(Refusal::Kind::no_room, "max_blends are already playing"), Emitter{};
    if (s.pool.room() <= sounding)
        return s.refuse(Refusal::Kind::no_room, "the pool of max_emitters is full"), Emitter{};

    const std::uint16_t index = s.groups.free.pop();
    Group& group = s.groups.all[index] = {.sound = handle,
                                          .swarm = swarm,
                                          .place = std::uint32_t(s.groups.playing.size()),
                                          .layers = std::max(std::uint32_t(sound.layers.size()), 1U),
                                          .sounding = sounding,
                                          .draw = s.draws++};
    const Row row = add_row(s, kGroupSound, def, kGroup, index);
    group.slot = s.pool.slot[row];
    s.groups.playing.push(index);
    s.groups.layer_rows += sounding;
    for (const ParameterValue& given : def.parameters)
        group.targets[parameter_index(sound, given.parameter)] = given.value;

    group.layer_slots.fill(kNone);
    for (std::uint32_t layer = 0; layer < group.layers; ++layer) {
        if (s.sounds.find(layers[layer]) == nullptr) continue;
        const Row part = add_row(s, std::uint32_t(layers[layer].id), def,
                                 kLayer | (swarm != kNone ? kSwarmVoice | kLooping : 0U), index);
        s.buses.pause_changed = s.buses.pause_changed || s.pool.has(part, kBusPaused);  // the group may be paused too
        group.layer_slots[layer] = s.pool.slot[part];
    }
    return s.pool.handle(row);
}

void schedule_stop(SceneState& s, Row row, Fade next) {
    settle(s, row);
    const Fade old = s.pool.stop(row);
    const std::uint64_t now = s.now();
    const auto end = [&](const Fade& fade) { return (fade.start >= kPending ? now : fade.start) + fade.length; };
    if (old.start < now) {
        // A fade-out under way is only ever hurried, from the level that it has reached.
        if (end(next) >= end(old)) return;
        const std::uint64_t last = std::max(end(next), now + 1);
        next.length = std::uint32_t(std::min(double(last - now) / old.at(now), double(old.length)));
        next.start = last - std::min<std::uint64_t>(next.length, last);
    }
    s.pool.stop_start[row] = next.start, s.pool.stop_length[row] = next.length;
    s.pool.wake(row);
}

/// Applies `change` to the emitter and its layers, and has the next update look at them.
template <class Change>
bool edit_timelines(SceneState& s, Emitter emitter, Change change) {
    const Row row = s.editable(emitter);
    if (row == kNone) return false;
    poll_report(s);
    s.for_each_part(row, [&](Row part) { change(part), s.pool.wake(part); });
    return true;
}

StreamRecord& stream_of(SceneState& s, Row row) { return s.sounds.records[s.pool.sound_of(row)].stream; }

}  // namespace

Variation detail::variation_of(const SceneState& s, Row row) noexcept {
    const SoundRecord& sound = s.sounds.records[s.pool.sound_of(row)];
    if (sound.gain_variation == 0 && sound.pitch_variation == 0) return {};
    const std::uint64_t random = draw(s, row);
    const auto spread = [](std::uint64_t bits, float range) {
        return std::exp2(float(std::int32_t(bits)) * 0x1p-31f * range);
    };
    return {spread(random, sound.gain_variation), spread(random >> 32, sound.pitch_variation)};
}

Emitter detail::start(SceneState& s, Sound handle, const PlayDef& def, std::uint32_t swarm) noexcept {
    const auto refused = [&](Refusal::Kind kind, const char* message) { return s.refuse(kind, message), Emitter{}; };
    if (!s.idle()) return {};
    if (const char* problem = problem_with(def)) return refused(Refusal::Kind::bad_value, problem);
    SoundRecord* const sound = s.sounds.find(handle);
    if (sound == nullptr) return {};
    if (const char* problem = problem_with(def, *sound)) return refused(Refusal::Kind::bad_value, problem);

    poll_report(s);
    const std::uint64_t frame = def.at_frame.value_or(s.now());
    if (sound->last_start &&
        std::max(frame, *sound->last_start) - std::min(frame, *sound->last_start) < sound->cooldown_frames) {
        return refused(Refusal::Kind::cooldown, "the sound's cooldown has not passed");
    }
    if (sound->is_blend() || swarm != kNone) return start_group(s, handle, *sound, def, swarm);
    if (s.pool.room() == 0) return refused(Refusal::Kind::no_room, "the pool of max_emitters is full");
    StreamRecord& stream = sound->stream;
    if (s.pool.find(stream.emitter) != kNone)
        return refused(Refusal::Kind::no_room, "a stream plays one emitter at a time");

    const Emitter emitter = s.pool.handle(add_row(s, std::uint32_t(handle.id), def, 0, s.draws++));
    if (stream.ring) {
        stream.emitter = emitter, stream.planned.run = stream.ring->new_run();
        stream.seek_wanted = stream.ring->seekable() && (!stream.rewound || def.offset_frames != 0);
        stream.rewound = false, stream.backend_cursor = 0;
    }
    return emitter;
}

void detail::stop_now(SceneState& s, Row row) noexcept {
    s.for_each_part(row, [&](Row part) {
        s.pool.flags[part] |= kStopped;
        s.pool.note_change(part), s.pool.wake(part);
    });
}

void detail::change_pitch(SceneState& s, Row row, float pitch) noexcept {
    if (s.pool.pitch[row] == pitch) return;
    settle(s, row);
    s.pool.pitch[row] = pitch;
    if (!s.pool.has(row, kLooping)) s.pool.wake(row);
}

Emitter Scene::play(Sound sound, const PlayDef& def) noexcept { return start(state_, sound, def, kNone); }

bool Scene::stop(Emitter emitter, const StopDef& def) noexcept {
    SceneState& s = state_;
    if (!valid_fade(def.fade)) return s.refuse("fade must be from 0 to 3600 seconds");
    if (def.at_frame && *def.at_frame >= kLastFrame) return s.refuse(kBadFrame);
    const auto length = std::uint32_t(s.format.pace.frames(def.fade));
    if (length > 0 || def.at_frame) {
        const Fade fade{def.at_frame.value_or(s.next_adoption()), length, 1, 0};
        return edit_timelines(s, emitter, [&](Row row) { schedule_stop(s, row, fade); });
    }
    const Row row = s.editable(emitter);
    if (row != kNone) stop_now(s, row);
    return row != kNone;
}

bool Scene::pause(Emitter emitter) noexcept {
    return edit_timelines(state_, emitter, [&](Row row) { state_.pool.set_flag(row, kPaused, true); });
}

bool Scene::resume(Emitter emitter) noexcept {
    return edit_timelines(state_, emitter, [&](Row row) { state_.pool.set_flag(row, kPaused, false); });
}

bool Scene::seek(Emitter emitter, std::uint64_t frames) noexcept {
    SceneState& s = state_;
    if (const Row row = s.pool.find(emitter);
        row != kNone && stream_of(s, row).ring && !stream_of(s, row).ring->seekable()) {
        return s.refuse("this stream cannot seek");
    }
    return edit_timelines(s, emitter, [&](Row row) {
        if (s.pool.has(row, kGroup)) return;
        settle(s, row);
        put_cursor(s, row, frames);
        if (stream_of(s, row).ring) {
            stream_of(s, row).seek_wanted = true;
            if (!s.backend) return;  // the ring fades out and in by itself
        } else if (s.pool.anchor[row] <= s.now()) {
            s.pool.anchor[row] = s.next_adoption();
        }
        if (s.pool.seat[row] != kNoSeat) s.seats[s.pool.seat[row]].serial = 0;
    });
}

bool Scene::leave_loop(Emitter emitter) noexcept {
    return edit_timelines(state_, emitter, [&](Row row) {
        settle(state_, row);
        state_.pool.set_flag(row, kLooping, false);
    });
}

bool Scene::fade_to(Emitter emitter, float gain, double seconds) noexcept {
    SceneState& s = state_;
    if (!valid_gain(gain)) return s.refuse(kBadGain);
    if (!valid_fade(seconds)) return s.refuse("seconds must be from 0 to 3600");
    const Row row = s.editable(emitter);
    if (row == kNone) return false;

    EmitterPool& pool = s.pool;
    const auto length = std::uint32_t(s.format.pace.frames(seconds));
    if (length > 0) {
        poll_report(s);
        settle(s, row);
        pool.fade_from[row] = pool.level(row).at(s.now());
        pool.fade_start[row] = pool.has(row, kHalted) ? kNever : s.next_adoption();
        pool.note_change(row), pool.wake(row);
    } else {
        pool.fade_from[row] = 0;
    }
    pool.fade_length[row] = length;
    pool.gain[row] = gain * variation_of(s, row).gain;
    return true;
}

bool Scene::set_gain(Emitter emitter, float gain) noexcept { return fade_to(emitter, gain, 0); }

bool Scene::set_pitch(Emitter emitter, float pitch) noexcept {
    if (!valid_pitch(pitch)) return state_.refuse(kBadPitch);
    const Row row = state_.editable(emitter);
    if (row == kNone) return false;
    poll_report(state_);
    change_pitch(state_, row, pitch * variation_of(state_, row).pitch);
    return true;
}

}  // namespace earful
