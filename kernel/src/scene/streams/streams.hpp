// The scene's side of streams. The mixer moves their cursors, so here they are only told what to do.
#pragma once

#include "scene/emitters/timelines.hpp"
#include "scene/streams/stream_pool.hpp"

namespace earful::detail {

class Streams {
public:
    Streams(const SceneContext& context, const Clock& clock, const EmitterPool& pool, const SoundTable& sounds,
            Timelines& timelines);

    // ---- Set-up, for any sound

    /// Makes room for it. Throws if it has a Stream of its own, and `max_streams` sounds already do.
    void reserve(const CompiledSound& sound);
    void add(std::uint32_t sound) noexcept;
    /// After its timelines have taken the new definition.
    void redefine(std::uint32_t sound, const CompiledSound& old) noexcept;
    void remove(std::uint32_t sound) noexcept;
    /// The sounds of streamed files, less the most that can have emitters at once.
    [[nodiscard]] std::uint32_t files_without_a_stream() const noexcept {
        return files_ - std::min(files_, 2 * context_.config.max_streams);
    }

    // ---- The game's calls, for any sound or row

    [[nodiscard]] bool can_seek(std::uint32_t sound) const noexcept;
    /// Why there is no stream for one more emitter of it, or null.
    [[nodiscard]] const char* shortage(std::uint32_t sound) noexcept {
        return sounds_[sound].streams() ? stream_shortage(sound) : nullptr;
    }
    void start(Row row, std::uint64_t offset_frames) noexcept {
        if (sounds_[pool_.sound_of(row)].streams()) start_stream(row, offset_frames);
    }
    /// To the cursor that its timeline has been given.
    void seek(Row row) noexcept;
    /// In the frames of its clip or stream.
    [[nodiscard]] double cursor_frames(Row row) const noexcept;

    // ---- The update

    void stop_drained() noexcept;
    void steer() noexcept;
    /// Ties a voice's track to its stream, which takes the track's speed.
    void plan_track(AssignedVoice& voice, PlannedTrack& track) noexcept;
    void write(List<PlannedStream>& planned) const noexcept;
    /// With a backend: moves the streams on from `last_clock` to now, in the mixer's stead.
    void pass_backend_time(std::uint64_t last_clock, const List<PlannedStream>& last_planned) noexcept;

private:
    /// One for each sound that has a Stream, and one for each emitter of a streamed file.
    struct Playback {
        PlannedStream planned{};
        Emitter emitter{};                     // the one playing, if it is not stale
        const StreamSource* source = nullptr;  // if its ring is the pool's
        std::uint32_t sound = kNone;
        std::uint32_t jump_run = 0;    // the run that its last play or seek began
        std::uint64_t skipped_to = 0;  // the frame that a start long ago has been brought up to
        double backend_cursor = 0;     // in its frames: where a backend has it, which does not wait for the ring
        bool jumped = false;           // it has been started or moved since the last update
        bool seek_wanted = false;      // to the emitter's cursor
        bool rewound = false;          // the ring holds its beginning, so a play need not wait for its producer
        bool looping = false;          // as its producer was last told
        bool paused = false;
        bool in_a_plan = false;

        [[nodiscard]] std::optional<std::uint64_t> frames() const noexcept;
        /// Empty if it is not known.
        [[nodiscard]] LoopRegion loop() const noexcept;
        /// Where a frame of the unrolled playback lies in the source.
        [[nodiscard]] double fold(double frame, bool loops) const noexcept;
    };

    [[nodiscard]] const char* stream_shortage(std::uint32_t sound) noexcept;
    void start_stream(Row row, std::uint64_t offset_frames) noexcept;
    [[nodiscard]] std::size_t index_of(Emitter emitter) const noexcept;
    [[nodiscard]] Playback& playback_of(Row row) noexcept { return playbacks_[index_of(pool_.handle(row))]; }
    void restart(Playback& playback, Row row, const CompiledSound& old) noexcept;
    void insert(const Playback& playback) noexcept;
    void give_back_unused() noexcept;
    void request_seek(Playback& playback, std::uint64_t frame, bool looping) noexcept;
    void rewind(Playback& playback) noexcept;
    void jump(Playback& playback, Row row, std::uint64_t cohort) noexcept;
    void steer(Playback& playback, Row row) noexcept;

    const SceneContext& context_;
    const Clock& clock_;
    const EmitterPool& pool_;
    const SoundTable& sounds_;
    Timelines& timelines_;
    StreamPool spare_;
    std::pmr::vector<Playback> playbacks_;  // by their emitters' ids
    std::uint32_t own_streams_ = 0;
    std::uint32_t files_ = 0;
    std::uint64_t backend_clock_;
};

}  // namespace earful::detail
