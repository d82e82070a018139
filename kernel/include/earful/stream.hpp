// Audio that arrives while it plays: a wait-free ring from one producer thread to the mixer.
#pragma once

#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>

#include "earful/clip.hpp"

namespace earful {

namespace detail {
class Ring;
}

struct StreamDef {
    std::uint32_t sample_rate = 48'000;
    std::uint32_t channels = 1;
    std::uint32_t capacity_frames = 32'768;       ///< 4,096 to 16,777,216; rounded up to a power of two.
    std::pmr::memory_resource* memory = nullptr;  ///< Null is the default resource. It must outlive the stream.
};

/// Fill one yourself for voice chat or synthesis, or derive from it for a source that can seek, as FileStream does.
/// A stream belongs to one sound, which plays one emitter at a time. When it runs dry it fades out, counts that, and
/// fades back in with the next frames. The mixer holds back some 10 ms for that fade, so write at least 20 ms ahead.
class Stream {
public:
    /// Throws std::invalid_argument.
    explicit Stream(const StreamDef& def = {});
    virtual ~Stream();
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;

    // From the producer thread.

    /// Takes the whole frames that fit and returns their number. Non-finite samples become 0.
    std::size_t write(std::span<const float> interleaved) noexcept;
    [[nodiscard]] std::size_t writable_frames() const noexcept;
    /// No more is coming: the emitter ends when it has played what was written. Writing again takes that back.
    void finish() noexcept;

    // From any thread.

    [[nodiscard]] std::uint32_t sample_rate() const noexcept;
    [[nodiscard]] std::uint32_t channels() const noexcept;
    /// How often it ran dry while playing.
    [[nodiscard]] std::uint64_t starvations() const noexcept;

protected:
    // For sources that can seek.

    /// If so, each play starts at its `offset_frames`, and `seek` and `loop` work.
    [[nodiscard]] virtual bool seekable() const noexcept { return false; }
    /// Its length if that is known, and its loop if that is not all of it. With a backend, the scene keeps time by
    /// these and not by the ring. They are called inside Scene::update, so they must not wait.
    [[nodiscard]] virtual std::optional<std::uint64_t> frames() const noexcept { return std::nullopt; }
    [[nodiscard]] virtual std::optional<LoopRegion> loop_region() const noexcept { return std::nullopt; }
    /// Offline rendering calls this before each block, on its own thread, so that it never starves: serve
    /// take_seek() and fill the ring before returning. It may block.
    virtual void catch_up() noexcept {}

    /// From the producer thread, before each write: the frame that the next write must start from, if the scene has
    /// asked for a new one. What was written before is then dropped.
    [[nodiscard]] std::optional<std::uint64_t> take_seek() noexcept;
    /// Whether the producer should go back to its loop's start when it reaches the loop's end. Read after take_seek().
    [[nodiscard]] bool looping() const noexcept;
    /// As `finish`, but the emitter ends as failed.
    void fail() noexcept;

private:
    friend class detail::Ring;
    std::shared_ptr<detail::Ring> ring_;
};

}  // namespace earful
