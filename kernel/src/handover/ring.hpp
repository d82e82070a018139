// The inside of a Stream, which three threads share: its producer, the scene, and the mixer that reads it.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>

#include "base/column.hpp"
#include "earful/stream.hpp"
#include "handover/time.hpp"

namespace earful::detail {

struct PlannedStream {
    Ring* ring = nullptr;
    Cursor step = kOneFrame;
    Moment start = 0;
    std::uint32_t run = 0;      // counts playbacks
    std::uint32_t lead_in = 0;  // frames written before the one asked for, for the resampler to look back on
    std::uint16_t epoch = 0;    // counts seeks
    bool running = false;
    bool fading = false;  // its level is on the move, so a late start cannot keep its attack
};

/// Frames are addressed by their count since the ring was made, so positions only rise and never wrap.
class Ring {
public:
    /// What the stream's tracks play in the current block.
    struct Block {
        bool sounding = false;
        std::uint32_t run = 0;
        std::int64_t frame = 0;
        std::uint32_t fraction = 0;
        Cursor step = kOneFrame;
        float level_before = 0, level_after = 0;
    };

    Ring(Stream& owner, const StreamDef& def);
    static Ring& of(const Stream& stream) noexcept { return *stream.ring_; }

    const std::uint32_t sample_rate, channels;

    // The producer's.
    std::size_t write(std::span<const float> interleaved) noexcept;
    [[nodiscard]] std::size_t writable() const noexcept;
    void finish() noexcept { finished_.store(true, std::memory_order_release); }
    std::optional<std::uint64_t> take_seek() noexcept;
    [[nodiscard]] bool looping() const noexcept { return looping_.load(std::memory_order_relaxed); }

    // The scene's.
    [[nodiscard]] bool try_bind() noexcept { return !bound_.exchange(true, std::memory_order_acquire); }
    void unbind() noexcept { bound_.store(false, std::memory_order_release); }
    [[nodiscard]] bool seekable() const noexcept { return owner_.seekable(); }
    [[nodiscard]] std::optional<std::uint64_t> frames() const noexcept { return owner_.frames(); }
    /// Empty if it is not known.
    [[nodiscard]] LoopRegion loop_region() const noexcept {
        return owner_.loop_region().value_or(LoopRegion{0, frames().value_or(0)});
    }
    [[nodiscard]] std::uint32_t new_run() noexcept { return ++runs_; }
    void request_seek(std::uint64_t frame, PlannedStream& planned) noexcept;
    void set_looping(bool looping) noexcept { looping_.store(looping, std::memory_order_relaxed); }
    [[nodiscard]] bool drained(std::uint32_t run) const noexcept {
        return drained_run_.load(std::memory_order_acquire) == run;
    }
    /// Frames played since that seek.
    [[nodiscard]] std::uint64_t played(std::uint16_t epoch) const noexcept;
    [[nodiscard]] std::uint64_t starvations() const noexcept { return starvations_.load(std::memory_order_relaxed); }

    // The mixer's.
    /// Moves on to the block that starts on frame `now`. `planned.start` must have been resolved.
    void begin_block(const PlannedStream& planned, std::uint64_t now, const Pace& pace, float blocks_left,
                     bool offline) noexcept;
    /// For a removed stream whose tracks still fade out. Does nothing if the block has been begun.
    void wind_down(std::uint64_t now, const Pace& pace) noexcept;
    [[nodiscard]] const Block& block() const noexcept { return block_; }
    /// Zeros stand for frames that are not there.
    void read(std::uint32_t channel, std::int64_t first, std::int64_t count, float* out) const noexcept;

private:
    /// An epoch in the top 16 bits and a frame below, so that one atomic holds both.
    static constexpr std::uint64_t stamp(std::uint16_t epoch, std::uint64_t frame) {
        return std::uint64_t{epoch} << 48 | frame;
    }
    static constexpr std::uint16_t epoch_of(std::uint64_t stamped) { return std::uint16_t(stamped >> 48); }
    static constexpr std::uint64_t frame_of(std::uint64_t stamped) { return stamped & ((std::uint64_t{1} << 48) - 1); }

    struct Supply {
        bool current, finished;  // current: the producer is still on the reader's epoch
    };

    Supply look() noexcept;
    void pass_block(const Pace& pace) noexcept;
    void follow(const PlannedStream& planned, bool offline) noexcept;
    void jump(std::int64_t first, std::int64_t frame) noexcept;

    Stream& owner_;
    const std::uint64_t capacity_;
    Columns<float> samples_;

    // Written by the producer.
    alignas(64) std::atomic<std::uint64_t> written_{0};
    std::atomic<std::uint64_t> served_{0};  // stamped: where the latest seek's frames begin
    std::atomic<bool> finished_{false};

    // Written by the scene.
    alignas(64) std::atomic<std::uint64_t> requested_{0};  // stamped
    std::atomic<bool> looping_{false}, bound_{false};
    std::uint32_t runs_ = 0;

    // Written by the mixer.
    alignas(64) std::atomic<std::uint64_t> released_{0};  // frames before this may be overwritten
    std::atomic<std::uint64_t> played_{0};                // stamped
    std::atomic<std::uint64_t> starvations_{0};
    std::atomic<std::uint32_t> drained_run_{0};
    Block block_;
    std::uint64_t block_start_ = 0;
    std::int64_t readable_end_ = 0, seek_frame_ = 0;
    std::uint32_t level_ = 0;  // in blocks of the fade
    std::uint16_t epoch_ = 0;
    bool fresh_ = false, starved_ = false;
};

}  // namespace earful::detail
