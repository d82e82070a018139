// Starting emitters, and the calls that change their timelines and levels.
#include "scene/api/arguments.hpp"
#include "scene/scene_state.hpp"

namespace earful {

using namespace detail;

namespace {

/// Null if there is none.
const char* problem_with(const PlayDef& def) {
    if (def.position && !valid(*def.position)) return kBadPosition;
    if (!valid_gain(def.gain)) return kBadGain;
    if (!valid_pitch(def.pitch)) return kBadPitch;
    if (!within(def.blocked, 0, 1)) return kBadBlocked;
    if (!valid(def.velocity)) return kBadVelocity;
    if (def.direction && !valid(*def.direction)) return kBadDirection;
    if (def.at_frame && *def.at_frame >= kLastFrame) return kBadFrame;
    if (!valid_fade(def.fade_in)) return "fade_in must be from 0 to 3600 seconds";
    if (!valid_fade(def.delay)) return "delay must be from 0 to 3600 seconds";
    if (def.fade_shape > FadeShape::equal_power) return "fade_shape must be linear or equal_power";
    if (!within(def.pan.value_or(0), -1, 1)) return kBadPan;
    if (def.pan && def.position) return kPanWithPosition;
    if (!within(def.spread.value_or(0), 0, 1)) return kBadSpread;
    if (!valid_distance_scale(def.distance_scale)) return kBadDistanceScale;
    if (!valid_cutoff(def.cutoff_hz)) return kBadCutoff;
    if (!valid_high_pass(def.high_pass_hz)) return kBadHighPass;
    return nullptr;
}

}  // namespace

Emitter Scene::play(Sound sound, const PlayDef& def) noexcept {
    SceneState& s = state_;
    if (!s.refusals.idle()) return {};
    if (const char* problem = problem_with(def)) {
        s.refusals.bad_value(problem);
        return {};
    }
    const std::uint32_t index = s.sounds.find(sound);
    if (index != kNone && s.buses.find(def.bus) != kNone)
        return s.sounds[index].scatter ? s.scatters.start(index, def) : s.launcher.start(index, def);
    s.refusals.refuse(Refusal::Kind::removed,
                      index == kNone ? "sound: it has been removed, or is not of this scene" : kRemovedBus);
    return {};
}

bool Scene::stop(Emitter emitter, const StopDef& def) noexcept {
    SceneState& s = state_;
    if (!valid_fade(def.fade)) return s.refusals.bad_value(kBadFade);
    if (def.shape > FadeShape::equal_power) return s.refusals.bad_value(kBadShape);
    if (def.at_frame && *def.at_frame >= kLastFrame) return s.refusals.bad_value(kBadFrame);
    const auto frames = std::uint32_t(s.context.format.pace.frames(def.fade));
    if (frames == 0 && !def.at_frame)
        return s.edits.apply(emitter, [&](Row row) { s.timelines.stop(row, EndReason::stopped); });
    return s.edits.apply(emitter, [&](Row row) { s.timelines.fade_out(row, frames, {def.shape, def.at_frame}); });
}

bool Scene::cancel_stop(Emitter emitter, double fade) noexcept {
    SceneState& s = state_;
    if (!valid_fade(fade)) return s.refusals.bad_value(kBadFade);
    const auto frames = std::uint32_t(s.context.format.pace.frames(fade));
    return s.edits.apply(emitter, [&](Row row) { s.timelines.cancel_stop(row, frames); });
}

bool Scene::pause(Emitter emitter) noexcept {
    return state_.edits.apply(emitter, [&](Row row) { state_.timelines.set_paused(row, true); });
}

bool Scene::resume(Emitter emitter) noexcept {
    return state_.edits.apply(emitter, [&](Row row) { state_.timelines.set_paused(row, false); });
}

bool Scene::seek(Emitter emitter, std::uint64_t frames) noexcept {
    SceneState& s = state_;
    const Row row = s.edits.find(emitter);
    if (row != kNone && s.sounds[s.pool.sound_of(row)].scatter) return s.refusals.bad_value("a scatter cannot seek");
    if (row != kNone && !s.streams.can_seek(s.pool.sound_of(row)))
        return s.refusals.bad_value("this stream cannot seek");
    return s.edits.apply(row, [&](Row part) {
        s.timelines.seek(part, frames);
        s.streams.seek(part);
    });
}

bool Scene::leave_loop(Emitter emitter) noexcept {
    return state_.edits.apply(emitter, [&](Row row) { state_.timelines.leave_loop(row); });
}

bool Scene::fade_to(Emitter emitter, float gain, double seconds, const FadeDef& def) noexcept {
    SceneState& s = state_;
    if (!valid_gain(gain)) return s.refusals.bad_value(kBadGain);
    if (!valid_fade(seconds)) return s.refusals.bad_value(kBadSeconds);
    if (def.shape > FadeShape::equal_power) return s.refusals.bad_value(kBadShape);
    if (def.at_frame && *def.at_frame >= kLastFrame) return s.refusals.bad_value(kBadFrame);
    const Row row = s.edits.find(emitter);
    if (row == kNone) return false;
    const auto frames = std::uint32_t(s.context.format.pace.frames(seconds));
    return s.timelines.fade_to(row, gain * s.variations.of(row).gain, frames, def) ||
           s.refusals.refuse(Refusal::Kind::no_room, Overrides::kFull);
}

bool Scene::fade_to(Emitter emitter, float gain, double seconds) noexcept {
    return fade_to(emitter, gain, seconds, {});
}

bool Scene::set_gain(Emitter emitter, float gain) noexcept { return fade_to(emitter, gain, 0); }

bool Scene::set_pitch(Emitter emitter, float pitch) noexcept {
    SceneState& s = state_;
    if (!valid_pitch(pitch)) return s.refusals.bad_value(kBadPitch);
    const Row row = s.edits.find(emitter);
    if (row != kNone) s.timelines.set_pitch(row, pitch * s.variations.of(row).pitch);
    return row != kNone;
}

bool Scene::set_user_data(Emitter emitter, std::uint64_t user_data) noexcept {
    const Row row = state_.edits.find(emitter);
    if (row != kNone) state_.pool.set_user_data(row, user_data);
    return row != kNone;
}

}  // namespace earful
