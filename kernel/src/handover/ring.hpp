// The inside of a Stream, which three threads share: its producer, the scene, and the mixer that reads it.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>

#include "assets/polarity.hpp"
#include "base/column.hpp"
#include "earful/stream.hpp"
#include "handover/time.hpp"

namespace earful::detail {

class Ring;

/// A *run* is a stretch of unbroken playback: each play, seek and pause begins one, and its voice has new tracks.
/// An *epoch* is what the producer writes between two seeks.
struct PlannedStream {
    Ring* ring = nullptr;
    Cursor step = kOneFrame;
    Moment start = 0;             // of this run
    std::uint64_t paused_at = 0;  // by the scene's clock, which the mixer's is ahead of
    std::uint64_t origin = 0;     // the frame of the source at which this epoch begins
    LoopRegion loop{};            // that the producer goes round; empty if it does not, or if it is not known
    std::uint64_t cohort = 0;     // shared by those that were started or moved in one update; 0 for one on its own
    std::uint32_t origin_fraction = 0;
    std::uint32_t lead_in = 0;  // frames written before the origin, for the resampler to look back on
    std::uint32_t run = 0;
    std::uint32_t first_run = 0;  // of this playback
    std::uint16_t epoch = 0;
    bool seekable = false;
    bool running = false;
    bool from_play = false;  // its origin is where it was started, and not where it was moved to
    bool scheduled = false;  // for a frame, so it waits for nothing
    bool leaving_loop = false;
    bool fading = false;  // its level is on the move, so a late start cannot keep its attack
};

/// Frames are addressed by their count since the ring was made, so positions only rise and never wrap.
class Ring {
public:
    /// What the tracks of one run play in the current block.
    struct Block {
        bool sounding = false;
        std::uint32_t run = 0;
        std::int64_t frame = 0;
        std::uint32_t fraction = 0;
        Cursor step = kOneFrame;
        float level_before = 0;
        float level_after = 0;
    };

    /// With no channels it has no samples, until it is lent to a source.
    Ring(Stream& owner, const StreamDef& def);
    static Ring& of(const Stream& stream) noexcept { return *stream.ring_; }

    const std::uint32_t sample_rate;
    const std::uint32_t channels;

    /// From any thread. As Clip::inverted_channels, judged by what has been written so far.
    [[nodiscard]] std::uint8_t inverted_channels() const noexcept { return inverted_.load(std::memory_order_relaxed); }

    // ---- The producer's (ring.cpp)

    std::size_t write(std::span<const float> interleaved) noexcept;
    [[nodiscard]] std::size_t writable() const noexcept;
    void finish(bool failed) noexcept;
    void clear() noexcept;
    std::optional<std::uint64_t> take_seek() noexcept;
    [[nodiscard]] bool looping() const noexcept;
    /// Makes or frees the samples, to suit the source. Throws std::bad_alloc.
    const StreamSource* take_source();

    // ---- The scene's (ring.cpp)

    [[nodiscard]] bool try_bind() noexcept { return !bound_.exchange(true); }
    void unbind() noexcept { bound_.store(false); }
    /// Between null and `unbind`, the producer lets go of the source, but the mixer may still read the samples.
    void lend(const StreamSource* source) noexcept { source_.store(source); }
    [[nodiscard]] bool seekable() const noexcept { return owner_.seekable(); }
    [[nodiscard]] std::optional<std::uint64_t> frames() const noexcept { return owner_.frames(); }
    [[nodiscard]] std::optional<LoopRegion> loop_region() const noexcept { return owner_.loop_region(); }
    [[nodiscard]] std::uint32_t new_run() noexcept { return ++runs_; }
    /// To `planned.origin`.
    void request_seek(PlannedStream& planned, bool looping) noexcept;
    /// For a loop whose end is not known. The mixer leaves the others, on the frame.
    void stop_looping() noexcept { looping_.store(false, std::memory_order_relaxed); }
    [[nodiscard]] bool drained(std::uint32_t run) const noexcept {
        return drained_run_.load(std::memory_order_acquire) == run;
    }
    [[nodiscard]] bool failed() const noexcept { return failed_.load(std::memory_order_relaxed); }
    /// In the source's frames. None until the mixer has come to that run.
    [[nodiscard]] std::optional<double> cursor_since(std::uint32_t run) const noexcept;
    [[nodiscard]] std::uint64_t starvations() const noexcept { return starvations_.load(std::memory_order_relaxed); }

    // ---- The mixer's (ring_playback.cpp)

    struct Time {
        std::uint64_t now = 0;
        Pace pace{};
        float glide_blocks_left = 1;
        bool offline = false;
    };

    /// Moves each stream on to the block that starts now.
    static void begin_blocks(const List<PlannedStream>& streams, const Adoptions& adoptions, const Time& time) noexcept;
    /// For a stream that has left the plan while its tracks fade out. Does nothing if the block has been begun.
    void wind_down(std::uint64_t now, const Pace& pace) noexcept;
    /// Between blocks: whether that run has played its last frame, and the resampler's echo of it.
    [[nodiscard]] bool has_rung_out(std::uint32_t run) const noexcept { return rung_out_ && head_.block.run == run; }
    /// Null if that run is silent.
    [[nodiscard]] const Block* block(std::uint32_t run) const noexcept;
    /// In a Block's frames. Zeros stand for those that are not there.
    void read(std::uint32_t channel, std::int64_t first, std::int64_t count, float* out) const noexcept;

private:
    /// An epoch in the top 16 bits and a frame below, so that one atomic holds both.
    static constexpr std::uint64_t stamp(std::uint16_t epoch, std::uint64_t frame) {
        return std::uint64_t{epoch} << 48 | frame;
    }
    static constexpr std::uint16_t epoch_of(std::uint64_t stamped) { return std::uint16_t(stamped >> 48); }
    static constexpr std::uint64_t frame_of(std::uint64_t stamped) { return stamped & ((std::uint64_t{1} << 48) - 1); }
    static constexpr std::int64_t kNoFrame = INT64_MAX;
    static constexpr std::uint64_t kNoExit = UINT64_MAX;

    /// A block, and the frames that it may read.
    struct Head {
        Block block;
        std::int64_t begin = 0;
        std::int64_t end = 0;
    };

    void judge_polarity(std::uint64_t first, std::size_t frames) noexcept;
    void forget_polarity() noexcept;

    /// Returns whether its cohort should wait for it.
    bool prepare(const PlannedStream& planned, const Time& time) noexcept;
    void play(const PlannedStream& planned, const Time& time, bool cohort_waits) noexcept;
    void pass_block(const Pace& pace) noexcept;
    void follow(const PlannedStream& planned, const Time& time) noexcept;
    void cut(const Pace& pace) noexcept;
    void look(const PlannedStream& planned) noexcept;
    void plan_exit(const PlannedStream& planned) noexcept;
    void release(const PlannedStream& planned) noexcept;
    void set_step(const PlannedStream& planned, const Time& time) noexcept;
    void wait_for_producer(const PlannedStream& planned) noexcept;
    void start_run(const PlannedStream& planned, const Time& time) noexcept;
    void skip_to(std::int64_t frame) noexcept;
    void report(const PlannedStream& planned, const Pace& pace) noexcept;
    [[nodiscard]] bool has_enough() const noexcept;
    [[nodiscard]] bool at_its_beginning(const PlannedStream& planned) const noexcept;

    Stream& owner_;
    std::pmr::memory_resource* const memory_;
    const std::uint64_t capacity_;

    // Written by the producer.
    std::optional<Columns<float>> samples_;
    std::uint32_t held_channels_ = 0;
    Polarity polarity_{held_channels_};
    alignas(64) std::atomic<std::uint64_t> written_{0};
    std::atomic<std::uint64_t> served_{0};                 // stamped: where the latest seek's frames begin
    std::atomic<std::uint64_t> exit_served_{kNoExit};      // the last `exit_` that was acted on in this epoch
    std::atomic<std::uint64_t> cleared_{0};                // frames before this are not to be played
    std::atomic<std::uint64_t> cleared_while_unbound_{0};  // and before this, will not be read either
    std::atomic<bool> finished_{false};
    std::atomic<bool> failed_{false};
    std::atomic<std::uint8_t> inverted_{0};

    // Written by the scene.
    alignas(64) std::atomic<std::uint64_t> requested_{0};  // stamped
    std::atomic<const StreamSource*> source_{nullptr};
    std::atomic<bool> looping_{false};
    std::atomic<bool> bound_{false};
    std::uint32_t runs_ = 0;

    // Written by the mixer.
    alignas(64) std::atomic<std::uint64_t> released_{0};  // frames before this may be overwritten
    std::atomic<std::uint64_t> exit_{kNoExit};            // stamped: where the loop ends for the last time
    std::atomic<std::uint64_t> loop_end_{0};              // the source's frame there
    std::atomic<double> cursor_{0};
    std::atomic<std::uint32_t> cursor_run_{0};
    std::atomic<std::uint32_t> drained_run_{0};
    std::atomic<std::uint64_t> starvations_{0};

    // The mixer's own.
    Head head_;
    Head tail_;  // the last run, which goes on while its tracks fade out
    std::uint64_t block_start_ = kNever;
    std::uint64_t due_since_ = kNever;   // when this run should first have sounded
    std::uint64_t started_at_ = kNever;  // when its cursor began to move
    std::int64_t origin_frame_ = 0;
    std::int64_t exit_offset_ = kNoFrame;  // from the origin
    std::int64_t next_epoch_ = kNoFrame;   // where a later seek's frames begin
    std::int64_t needed_ = 0;              // frames ahead, to play a block and then fade out
    std::uint64_t seen_cleared_ = 0;
    Cursor last_step_ = kOneFrame;
    std::uint32_t first_run_ = 0;
    std::uint32_t level_ = 0;  // in blocks of the fade
    std::uint32_t tail_blocks_ = 0;
    std::uint16_t epoch_ = 0;
    bool located_ = true;  // the producer has said where this epoch's frames lie
    bool ends_ = false;    // at the head's end
    bool exited_ = false;  // the producer has gone on from the loop's last end
    bool moving_ = false;
    bool sounded_ = false;    // in this run
    bool resumed_ = false;    // this playback has moved before, since its last seek
    bool mid_sound_ = false;  // what came before the cursor has been played, so an abrupt start would click
    bool starved_ = false;
    bool rung_out_ = false;
};

}  // namespace earful::detail
