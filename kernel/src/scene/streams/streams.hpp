// The scene's side of streams. The mixer moves their cursors, so here they are only told what to do.
#pragma once

#include "scene/emitters/timelines.hpp"

namespace earful::detail {

class Streams {
public:
    Streams(const SceneContext& context, const Clock& clock, const EmitterPool& pool, const SoundTable& sounds,
            Timelines& timelines);

    // ---- Set-up

    /// Makes room for one more stream, among this many sounds. Throws past `max_streams`.
    void reserve(std::uint32_t sounds);
    void add(std::uint32_t sound) noexcept;
    void remove(std::uint32_t sound) noexcept;

    // ---- The game's calls, for any sound or row

    [[nodiscard]] bool can_seek(std::uint32_t sound) const noexcept;
    /// A stream plays one emitter at a time.
    [[nodiscard]] bool busy(std::uint32_t sound) const noexcept;
    void start(Row row, std::uint64_t offset_frames) noexcept;
    /// To the cursor that its timeline has been given.
    void seek(Row row) noexcept;
    /// In the frames of its clip or stream.
    [[nodiscard]] double cursor_frames(Row row) const noexcept;

    // ---- The update

    void stop_drained() noexcept;
    void steer() noexcept;
    /// Ties a voice's track to its stream, which takes the track's speed.
    void plan_track(std::uint32_t sound, PlannedTrack& track) noexcept;
    void write(List<PlannedStream>& planned) const noexcept;
    /// With a backend: moves the streams on from `last_clock` to now, in the mixer's stead.
    void pass_backend_time(std::uint64_t last_clock, const List<PlannedStream>& last_planned) noexcept;

private:
    struct Playback {
        PlannedStream planned;
        Emitter emitter;            // the one playing, if it is not stale
        double backend_cursor = 0;  // in its frames: where a backend has it, which does not wait for the ring
        bool seek_wanted = false;   // to the emitter's cursor
        bool rewound = false;       // the ring holds the stream's beginning, so a play need not wait for its producer
    };

    [[nodiscard]] bool streamed(std::uint32_t sound) const noexcept { return sounds_[sound].stream != nullptr; }
    void rewind(std::uint32_t sound) noexcept;
    void advance_backend_cursor(Playback& playback, std::uint64_t last_clock) noexcept;

    const SceneContext& context_;
    const Clock& clock_;
    const EmitterPool& pool_;
    const SoundTable& sounds_;
    Timelines& timelines_;
    std::pmr::vector<std::uint32_t> streamed_sounds_;
    Column<Playback> playbacks_;  // by sound
    std::uint64_t backend_clock_;
};

}  // namespace earful::detail
