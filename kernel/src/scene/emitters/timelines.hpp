// The sole owner of every emitter's cursor, fades and life cycle. Only the audio clock moves them, and lazily: each
// call here brings a row up to date before it changes it, and a virtual emitter costs nothing until it falls due.
#pragma once

#include <utility>

#include "scene/clock.hpp"
#include "scene/groups/group_table.hpp"
#include "scene/routing/routing.hpp"
#include "scene/voices/voice_table.hpp"

namespace earful::detail {

// NOLINTNEXTLINE(bugprone-incorrect-roundings): the ratio is positive, and llround would be a call for each voice
inline Cursor to_step(double ratio) noexcept { return Cursor(std::min(ratio, limits::kMaxStep) * 0x1p32 + 0.5); }

struct TimelineStart {
    std::optional<std::uint64_t> at_frame;  // none is the next adoption
    std::uint32_t delay_frames = 0;
    std::uint64_t offset_frames = 0;
    std::uint32_t fade_in_frames = 0;
    FadeShape fade_shape = FadeShape::linear;
    float gain = 1, pitch = 1;
    bool looping = false;
    bool has_attack = true;
};

class Timelines {
public:
    Timelines(const SceneContext& context, Clock& clock, EmitterPool& pool, SoundTable& sounds,
              const GroupTable& groups, Overrides& overrides, const Routing& routing, VoiceTable& voices);

    // ---- Changes to one row (timelines.cpp)

    void start(Row row, const TimelineStart& start) noexcept;
    /// The first reason counts.
    void stop(Row row, EndReason why) noexcept;
    void set_paused(Row row, bool paused) noexcept;
    void set_paused_by_bus(Row row, bool paused) noexcept;
    /// As the game counts frames: for a layer, in those of its group's first.
    void seek(Row row, std::uint64_t frame) noexcept;
    void leave_loop(Row row) noexcept;

    /// For a layer, which has no fade of its own.
    void set_layer_gain(Row row, float gain) noexcept { pool_.gain.at(row) = gain; }
    void set_pitch(Row row, float pitch) noexcept;
    /// Before its sound's or its bus's pitch changes, since its cursor has moved at the old one until now.
    void before_change_of_speed(Row row) noexcept;
    /// After its sound's definition has been replaced. The ratios are those of its new variation to its old.
    void redefine(Row row, const CompiledSound& old, float gain_ratio, float pitch_ratio) noexcept;
    /// Starts a row whose frame, `start`, has just passed now instead, and its fades with it.
    void put_off(Row row, Moment start) noexcept;

    // ---- Fades (fades.cpp). With no `at_frame` they begin at the next adoption.

    /// With no frames and no `at_frame` it cancels a fade. False if it must follow another fade, and there is no room.
    bool fade_to(Row row, float gain, std::uint32_t frames, const FadeDef& def = {}) noexcept;
    void fade_out(Row row, std::uint32_t frames, const FadeDef& def = {}) noexcept;
    void cancel_stop(Row row, std::uint32_t frames) noexcept;

    // ---- Voices, whose cursors are the mixer's (timelines.cpp)

    void give_voice(const AssignedVoice& voice) noexcept;
    /// From those that were not kept. Each goes on from where the mixer had it.
    void take_back_voices() noexcept;
    /// Crossfades to new tracks at the same cursor, if it has a voice.
    void renew_voice(Row row) noexcept;
    /// Doppler and glides move a mixed layer off its timeline. This moves the silent ones by as much.
    void keep_in_step(GroupIndex group) noexcept;

    // ---- The update (life_cycle.cpp)

    /// Acts on all that has fallen due, and lists the rows that have ended. A group's own ends with its last layer.
    void review_due(double dt, List<Emitter>& ended) noexcept;
    /// For a group that has been given other layers.
    void note_layers_changed() noexcept { any_played_out_ = any_layer_ending_ = true; }
    /// Whether some layer has played out since the last call.
    bool take_played_out() noexcept { return std::exchange(any_played_out_, false); }
    /// Whether some layer has ended, played out or come back since the last call.
    bool take_layer_endings() noexcept { return std::exchange(any_layer_ending_, false); }
    /// For a row with no voice: lowers its `envelope` to what its clip has still to come. Those of voices keep up.
    void refresh_envelope(Row row) noexcept;

    // ---- Questions, which change nothing, so that asking cannot alter what is heard

    [[nodiscard]] Life life(Row row) const noexcept { return pool_.timeline[row].life; }
    [[nodiscard]] bool looping(Row row) const noexcept { return pool_.timeline[row].looping; }
    /// As asked for, whether or not an update has acted on it.
    [[nodiscard]] bool pause_wanted(Row row) const noexcept {
        return pool_.timeline[row].paused_by_game || pool_.timeline[row].paused_by_bus;
    }
    [[nodiscard]] bool played_out(Row row) const noexcept { return pool_.timeline[row].played_out; }
    /// The frame from which its cursor moves. If that hangs on an adoption still to come, the earliest that it can be.
    [[nodiscard]] std::uint64_t start_frame(Row row) const noexcept {
        const Moment anchor = paused(row) ? pool_.anchor[row] : clock_.resolve(pool_.anchor[row]);
        return anchor >= kPending ? clock_.now() + delay_of(anchor) : anchor;
    }
    /// Its `at_frame`, or the end of its delay, is still to come.
    [[nodiscard]] bool scheduled(Row row) const noexcept { return start_frame(row) > clock_.now(); }
    /// The clock has passed its start.
    [[nodiscard]] bool has_begun(Row row) const noexcept {
        const bool moved = pool_.anchor[row] == clock_.now() && !pool_.timeline[row].has_attack;
        return moved || start_frame(row) < clock_.now();
    }
    /// It starts, or goes on from a seek, with the next plan.
    [[nodiscard]] bool starts_next(Row row) const noexcept {
        const Moment anchor = pool_.anchor[row];
        return anchor >= kPending && anchor == clock_.next_adoption(delay_of(anchor));
    }
    /// It has neither a fade nor a stop. Either would make its page fall due, which is cheaper to look up.
    [[nodiscard]] bool steady(Row row) const noexcept {
        return pool_.page_due[row / kLanes] == kNever ||
               (pool_.fade_length[row] == 0 && pool_.stop_start[row] == kNever);
    }
    [[nodiscard]] Fade level(Row row) const noexcept {
        const float gain = pool_.gain[row];
        if (pool_.fade_length[row] == 0) return {0, 0, gain, gain};
        return {pool_.fade_start[row], pool_.fade_length[row], pool_.fade_from[row], gain,
                pool_.timeline[row].fade_shape};
    }
    [[nodiscard]] Fade stop_fade(Row row) const noexcept {
        if (pool_.stop_start[row] == kNever) [[likely]]
            return {kNever, 0, 1, 0};
        const TimelineState state = pool_.timeline[row];
        return {pool_.stop_start[row], pool_.stop_length[row], float(pool_.stop_from[row]) / kFullLevel,
                state.stop_cancelled ? 1.0f : 0.0f, state.stop_shape};
    }
    /// The emitter's own gain, part of the way through both.
    [[nodiscard]] float level_now(Row row) const noexcept;
    /// Null for a stream or a group.
    [[nodiscard]] const Clip* clip(Row row) const noexcept {
        const auto& clips = sounds_[pool_.sound_of(row)].clips;
        return clips.empty() ? nullptr : &clips[pool_.clip_index[row]];
    }
    /// Without Doppler.
    [[nodiscard]] Cursor step(Row row) const noexcept;
    /// For a row that plays a clip: where the mixer has it, or else where its timeline does.
    [[nodiscard]] Cursor cursor_now(Row row) const noexcept;
    /// The frame on which it will fall silent if nothing changes, or kNever.
    [[nodiscard]] std::uint64_t expected_end(Row row) const noexcept;

    void validate(Validation& check) const noexcept;

private:
    static constexpr float kFullLevel = 65535;

    /// Its sound's; for a blend's own row, the blend's.
    PlayHistory& history(Row row) noexcept;
    [[nodiscard]] bool paused(Row row) const noexcept { return life(row) == Life::paused; }
    /// Output frames, rounded down, from this cursor to the clip's end.
    [[nodiscard]] std::uint64_t frames_left(Row row, const Clip& clip, Cursor cursor) const noexcept;

    /// Brings a row's cursor and pending moments up to now.
    void catch_up(Row row) noexcept;
    void resolve_moments(Row row) noexcept;
    void advance_cursor(Row row) noexcept;
    void put_cursor(Row row, std::uint64_t frame) noexcept;
    /// In output frames: how far the mixer has taken a group ahead of its timelines.
    double catch_up_voiced_layers(GroupIndex group) noexcept;
    void shift_cursor(Row row, double frames) noexcept;
    void put_envelope(Row row, const Clip& clip, Cursor cursor) noexcept;

    void put_fade(Row row, const Fade& fade) noexcept;
    void put_stop(Row row, const Fade& fade) noexcept;
    /// Each returns when to look again.
    std::uint64_t review_fade(Row row) noexcept;
    std::uint64_t review_next_fade(Row row, std::uint64_t lead) noexcept;
    void move_next_fade(Row row, void (*move)(Moment&, std::uint64_t)) noexcept;

    std::optional<std::uint64_t> end(Row row, EndReason why) noexcept;
    void follow_voices() noexcept;
    std::optional<std::uint64_t> review(Row row) noexcept;
    std::optional<std::uint64_t> end_frame(Row row, const Clip& clip) noexcept;
    void pause(Row row) noexcept;
    void resume(Row row) noexcept;

    const SceneContext& context_;
    Clock& clock_;
    EmitterPool& pool_;
    SoundTable& sounds_;
    const GroupTable& groups_;
    Overrides& overrides_;
    const Routing& routing_;
    VoiceTable& voices_;
    std::uint64_t update_frames_ = 0;  // of the update under way
    bool any_played_out_ = false;
    bool any_layer_ending_ = false;
};

}  // namespace earful::detail
