// Cursors, and the game's changes to them.
#include "scene/emitters/timelines.hpp"

#include <algorithm>
#include <cmath>

namespace earful::detail {
namespace {

const TrackCursor* find_reported(const Report& report, std::uint64_t serial) {
    const TrackCursor* found =
        std::lower_bound(report.cursors.begin(), report.cursors.end(), serial,
                         [](const TrackCursor& track, std::uint64_t key) { return track.serial < key; });
    return found != report.cursors.end() && found->serial == serial ? found : nullptr;
}

bool same_samples(const Clip& a, const Clip& b) {
    return a.channel(0).data() == b.channel(0).data() && a.channel_int16(0).data() == b.channel_int16(0).data();
}

}  // namespace

Timelines::Timelines(const SceneContext& context, Clock& clock, EmitterPool& pool, SoundTable& sounds,
                     const GroupTable& groups, Overrides& overrides, const Routing& routing, VoiceTable& voices)
    : context_(context),
      clock_(clock),
      pool_(pool),
      sounds_(sounds),
      groups_(groups),
      overrides_(overrides),
      routing_(routing),
      voices_(voices) {}

PlayHistory& Timelines::history(Row row) noexcept {
    const bool blend = pool_.has(row, kGroup) && sounds_[groups_.played_sound(row)].is_blend();
    return sounds_.history(blend ? groups_.played_sound(row) : pool_.sound_of(row));
}

// ---- Keeping up to date

void Timelines::resolve_moments(Row row) noexcept {
    if (!paused(row)) pool_.anchor.at(row) = clock_.resolve(pool_.anchor[row]);
    pool_.fade_start.at(row) = clock_.resolve(pool_.fade_start[row]);
    pool_.stop_start.at(row) = clock_.resolve(pool_.stop_start[row]);
}

/// Its moments must have been resolved.
void Timelines::advance_cursor(Row row) noexcept {
    if (pool_.anchor[row] >= clock_.now() || paused(row)) return;
    pool_.timeline.at(row).has_attack = false;
    if (clip(row) == nullptr) return;
    pool_.cursor.at(row) = cursor_now(row);
    pool_.anchor.at(row) = clock_.now();
}

void Timelines::catch_up(Row row) noexcept {
    clock_.poll();
    resolve_moments(row);
    if (pool_.has(row, kLayer) && pool_.anchor[row] < clock_.now()) keep_in_step(groups_.index_of(row));
    advance_cursor(row);
}

double Timelines::catch_up_voiced_layers(GroupIndex group) noexcept {
    std::optional<double> drift;
    groups_.for_each_layer(group, [&](Row row, std::uint32_t) {
        resolve_moments(row);
        if (!pool_.has_voice(row) || paused(row) || pool_.anchor[row] >= clock_.now()) return;
        const Extent extent = extent_of(*clip(row));
        const Cursor expected =
            extent.advance(pool_.cursor[row], step(row), clock_.now() - pool_.anchor[row], looping(row));
        advance_cursor(row);
        if (drift || std::max(expected, pool_.cursor[row]) >= extent.end()) return;
        const auto ahead = double(pool_.cursor[row] - expected);
        drift = (looping(row) ? std::remainder(ahead, extent.loop_frames() * 0x1p32) : ahead) / double(step(row));
    });
    return drift.value_or(0);
}

void Timelines::shift_cursor(Row row, double frames) noexcept {
    const Extent extent = extent_of(*clip(row));
    const double shift = frames * double(step(row)), loop = extent.loop_frames() * 0x1p32;
    Cursor cursor =
        pool_.cursor[row] + Cursor(std::clamp(looping(row) ? std::fmod(shift, loop) : shift, -0x1p58, 0x1p58));
    if (cursor < 0) cursor = looping(row) ? cursor + Cursor(loop) : 0;
    pool_.cursor.at(row) = extent.advance(cursor, 0, 0, looping(row));
    pool_.envelope.at(row) = {};
    if (!looping(row)) pool_.mark_due(row);
}

void Timelines::keep_in_step(GroupIndex group) noexcept {
    const double drift = catch_up_voiced_layers(group);
    if (drift == 0) return;
    groups_.for_each_layer(group, [&](Row row, std::uint32_t) {
        if (pool_.has_voice(row) || paused(row) || pool_.anchor[row] > clock_.now()) return;
        advance_cursor(row);
        shift_cursor(row, drift);
    });
}

void Timelines::put_cursor(Row row, std::uint64_t frame) noexcept {
    const Clip* const own = clip(row);
    frame = groups_.own_frame(row, frame, own);
    pool_.cursor.at(row) =
        Cursor(own != nullptr ? extent_of(*own).fold(frame, looping(row)) << 32 : std::min(frame, kLastFrame));
    pool_.envelope.at(row) = {};
    if (played_out(row)) any_layer_ending_ = true;
    pool_.timeline.at(row).played_out = false;
}

void Timelines::put_envelope(Row row, const Clip& clip, Cursor cursor) noexcept {
    constexpr float kSpent = 1.3e-4f;  // just above the lowest that a clip reports
    const float level = clip.loudest_from(std::uint64_t(std::max<Cursor>(cursor, 0) >> 32));
    pool_.envelope.at(row) = ShortLevel::of(level < kSpent ? 0 : level);
}

void Timelines::refresh_envelope(Row row) noexcept {
    if (looping(row)) return;
    if (const Clip* const one_shot = clip(row)) put_envelope(row, *one_shot, cursor_now(row));
}

// ---- Changes

void Timelines::start(Row row, const TimelineStart& start) noexcept {
    TimelineState& state = pool_.timeline.at(row);
    state.looping = start.looping;
    state.has_attack = start.has_attack;
    state.fade_shape = start.fade_shape;
    const std::uint64_t now = clock_.now();
    pool_.birth.at(row) = history(row).add_start(start.at_frame.value_or(now) + start.delay_frames, now);
    pool_.gain.at(row) = start.gain;
    pool_.pitch.at(row) = start.pitch;
    pool_.anchor.at(row) = pool_.fade_start.at(row) =
        start.at_frame ? std::min(*start.at_frame + start.delay_frames, kLastFrame - 1)
                       : clock_.next_adoption(start.delay_frames);
    pool_.fade_length.at(row) = start.fade_in_frames;
    pool_.stop_start.at(row) = kNever;
    pool_.stop_length.at(row) = 0;
    put_cursor(row, start.offset_frames);
}

void Timelines::stop(Row row, EndReason why) noexcept {
    if (life(row) == Life::stopped) return;
    pool_.timeline.at(row).life = Life::stopped;
    pool_.timeline.at(row).end_reason = why;
    pool_.note_change(row);
    pool_.mark_due(row);
}

void Timelines::set_paused(Row row, bool paused) noexcept {
    pool_.timeline.at(row).paused_by_game = paused;
    pool_.mark_due(row);
}

void Timelines::set_paused_by_bus(Row row, bool paused) noexcept {
    pool_.timeline.at(row).paused_by_bus = paused;
    pool_.mark_due(row);
}

void Timelines::seek(Row row, std::uint64_t frame) noexcept {
    pool_.mark_due(row);
    if (pool_.has(row, kGroup)) return;
    catch_up(row);
    put_cursor(row, frame);
    pool_.timeline.at(row).has_attack = false;
    if (pool_.anchor[row] <= clock_.now()) pool_.anchor.at(row) = clock_.next_adoption();
    voices_.renew(row);
}

void Timelines::leave_loop(Row row) noexcept {
    catch_up(row);
    pool_.timeline.at(row).looping = false;
    pool_.mark_due(row);
}

void Timelines::set_pitch(Row row, float pitch) noexcept {
    if (pool_.pitch[row] == pitch) return;
    before_change_of_speed(row);
    pool_.pitch.at(row) = pitch;
}

void Timelines::before_change_of_speed(Row row) noexcept {
    catch_up(row);
    if (!looping(row)) pool_.mark_due(row);
}

void Timelines::redefine(Row row, const CompiledSound& old, float gain_ratio, float pitch_ratio) noexcept {
    const CompiledSound& sound = sounds_[pool_.sound_of(row)];
    pool_.gain.at(row) *= gain_ratio;
    pool_.fade_from.at(row) *= gain_ratio;
    pool_.pitch.at(row) *= pitch_ratio;
    pool_.mark_due(row);
    const bool was_looping = looping(row);
    if (sound.loop != old.loop && !pool_.has(row, kSwarmVoice)) pool_.timeline.at(row).looping = sound.loop;
    if (sound.clips.empty()) return;

    const Clip& before = old.clips[pool_.clip_index[row]];
    pool_.clip_index.at(row) = std::uint8_t(pool_.clip_index[row] % sound.clips.size());
    const Clip& after = *clip(row);
    // A track can leave its loop, but not enter one.
    if (same_samples(before, after) && (was_looping || !looping(row))) return;
    const double frames = double(pool_.cursor[row]) * 0x1p-32 * after.sample_rate() / before.sample_rate();
    const auto fraction = Cursor((frames - std::floor(frames)) * 0x1p32);
    pool_.cursor.at(row) = Cursor(extent_of(after).fold(std::uint64_t(frames), looping(row)) << 32) + fraction;
    pool_.envelope.at(row) = {};
    pool_.timeline.at(row).played_out = false;
    voices_.renew(row);
}

void Timelines::put_off(Row row, Moment start) noexcept {
    resolve_moments(row);
    const std::uint64_t now = clock_.now();
    if (pool_.fade_start[row] == start) pool_.fade_start.at(row) = now;
    if (pool_.stop_start[row] > start && pool_.stop_start[row] < kLastFrame) pool_.stop_start.at(row) += now - start;
    pool_.anchor.at(row) = now;
}

// ---- Voices

void Timelines::give_voice(const AssignedVoice& voice) noexcept {
    catch_up(voice.row);  // the mixer would make up the time since its anchor at the voice's pitch, Doppler included
    voices_.add(voice);
}

void Timelines::take_back_voices() noexcept {
    voices_.drop_unkept([&](Row row) {
        catch_up(row);
        if (!looping(row)) pool_.mark_due(row);
    });
}

void Timelines::renew_voice(Row row) noexcept {
    catch_up(row);
    voices_.renew(row);
}

// ---- Questions

float Timelines::level_now(Row row) const noexcept {
    const auto now = [&](const Fade& fade) { return clock_.resolve(fade).at(clock_.now()); };
    return now(level(groups_.owner(row))) * now(stop_fade(row));
}

Cursor Timelines::step(Row row) const noexcept {
    const CompiledSound& sound = sounds_[pool_.sound_of(row)];
    const Clip* const own = clip(row);
    const double rate = own != nullptr ? own->sample_rate() : sound.stream_rate();
    return to_step(rate / context_.config.sample_rate * (sound.pitch * pool_.pitch[row] * routing_.bus(row).pitch));
}

Cursor Timelines::cursor_now(Row row) const noexcept {
    const Moment anchor = clock_.resolve(pool_.anchor[row]);
    if (anchor >= clock_.now() || paused(row)) return pool_.cursor[row];
    if (pool_.has_voice(row)) {
        if (const TrackCursor* mixed = find_reported(clock_.report(), voices_.of(row).serial)) return mixed->cursor;
    }
    return extent_of(*clip(row)).advance(pool_.cursor[row], step(row), clock_.now() - anchor, looping(row));
}

std::uint64_t Timelines::frames_left(Row row, const Clip& clip, Cursor cursor) const noexcept {
    return std::uint64_t(double(std::max<Cursor>((Cursor{clip.frames()} << 32) - cursor, 0)) / double(step(row)));
}

std::uint64_t Timelines::expected_end(Row row) const noexcept {
    const std::uint64_t now = clock_.now();
    if (pool_.has(row, kGroup)) {
        std::uint64_t last = now;
        groups_.for_each_layer(groups_.index_of(row),
                               [&](Row layer, std::uint32_t) { last = std::max(last, expected_end(layer)); });
        return last;
    }
    const Fade fade = stop_fade(row);
    const bool stopping = fade.start != kNever && fade.to == 0;
    const std::uint64_t stopped = stopping ? (fade.start >= kPending ? now : fade.start) + fade.length : kNever;
    const Clip* const one_shot = looping(row) ? nullptr : clip(row);
    if (one_shot == nullptr) return stopped;
    return std::min(stopped, std::max(start_frame(row), now) + frames_left(row, *one_shot, cursor_now(row)));
}

}  // namespace earful::detail
