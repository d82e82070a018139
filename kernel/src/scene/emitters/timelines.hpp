// The sole owner of every emitter's cursor, fades and life cycle. Only the audio clock moves them, and lazily: each
// call here brings a row up to date before it changes it, and a virtual emitter costs nothing until it falls due.
#pragma once

#include "scene/clock.hpp"
#include "scene/groups/group_table.hpp"
#include "scene/sounds/sound_table.hpp"
#include "scene/voices/voice_table.hpp"

namespace earful::detail {

// NOLINTNEXTLINE(bugprone-incorrect-roundings): the ratio is positive, and llround would be a call for each voice
inline Cursor to_step(double ratio) noexcept { return Cursor(std::min(ratio, limits::kMaxStep) * 0x1p32 + 0.5); }

struct TimelineStart {
    std::optional<std::uint64_t> at_frame;  // none is the next adoption
    std::uint64_t offset_frames = 0;
    std::uint32_t fade_in_frames = 0;
    float gain = 1, pitch = 1;
    bool looping = false, paused_by_bus = false, has_attack = true;
};

class Timelines {
public:
    Timelines(const SceneContext& context, Clock& clock, EmitterPool& pool, SoundTable& sounds,
              const GroupTable& groups, VoiceTable& voices);

    // ---- Changes to one row (timelines.cpp)

    void start(Row row, const TimelineStart& start) noexcept;
    void stop(Row row) noexcept;
    /// With no frame, from the next adoption.
    void fade_out(Row row, std::optional<std::uint64_t> at_frame, std::uint32_t frames) noexcept;
    void set_paused(Row row, bool paused) noexcept;
    void set_paused_by_bus(Row row, bool paused) noexcept;
    /// As the game counts frames: for a layer, in those of its group's first.
    void seek(Row row, std::uint64_t frame) noexcept;
    void leave_loop(Row row) noexcept;
    /// With no frames it cancels a fade.
    void fade_to(Row row, float gain, std::uint32_t frames) noexcept;
    /// For a layer, which has no fade of its own.
    void set_layer_gain(Row row, float gain) noexcept { pool_.gain.at(row) = gain; }
    void set_pitch(Row row, float pitch) noexcept;
    /// Starts a row whose frame, `start`, has just passed now instead, and its fades with it.
    void put_off(Row row, Moment start) noexcept;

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

    // ---- Questions, which change nothing, so that asking cannot alter what is heard

    [[nodiscard]] Life life(Row row) const noexcept { return pool_.timeline[row].life; }
    [[nodiscard]] bool looping(Row row) const noexcept { return pool_.timeline[row].looping; }
    /// As asked for, whether or not an update has acted on it.
    [[nodiscard]] bool pause_wanted(Row row) const noexcept {
        return pool_.timeline[row].paused_by_game || pool_.timeline[row].paused_by_bus;
    }
    /// Its `at_frame` is still to come.
    [[nodiscard]] bool scheduled(Row row) const noexcept {
        return pool_.anchor[row] > clock_.now() && pool_.anchor[row] < kPending;
    }
    /// It starts, or goes on from a seek, with the next plan.
    [[nodiscard]] bool starts_next(Row row) const noexcept { return pool_.anchor[row] == clock_.next_adoption(); }
    [[nodiscard]] Fade level(Row row) const noexcept {
        const float gain = pool_.gain[row];
        if (pool_.fade_length[row] == 0) return {0, 0, gain, gain};
        return {pool_.fade_start[row], pool_.fade_length[row], pool_.fade_from[row], gain};
    }
    [[nodiscard]] Fade stop_fade(Row row) const noexcept {
        return {pool_.stop_start[row], pool_.stop_length[row], 1, 0};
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

    void mark_finished_voices() noexcept;
    std::optional<std::uint64_t> review(Row row, std::uint64_t look_ahead) noexcept;
    std::optional<std::uint64_t> end_frame(Row row, const Clip& clip) noexcept;
    void pause(Row row) noexcept;
    void resume(Row row) noexcept;

    const SceneContext& context_;
    Clock& clock_;
    EmitterPool& pool_;
    SoundTable& sounds_;
    const GroupTable& groups_;
    VoiceTable& voices_;
};

}  // namespace earful::detail
