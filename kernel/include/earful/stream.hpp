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
class StreamPool;
}  // namespace detail

class StreamSource;

struct StreamDef {
    std::uint32_t sample_rate = 48'000;
    std::uint32_t channels = 1;
    std::uint32_t capacity_frames = 32'768;       ///< 4,096 to 16,777,216; rounded up to a power of two.
    std::pmr::memory_resource* memory = nullptr;  ///< Null is the default resource. It must outlive the stream.
};

/// Fill one yourself for voice chat or synthesis, or derive from it for a source that can seek, as FileStream does.
/// A stream belongs to one sound, which plays one emitter at a time. When it runs dry it fades out, counts that, and
/// fades back in with the next frames. The mixer holds back some 10 ms for that fade, so write at least 20 ms ahead.
/// While it is paused it keeps what was written.
///
/// Its speed is clamped so that twice a block and a fade fit in the ring. At 48 kHz, with the default block and
/// capacity, that is 41 of its frames an output frame, or 30 for a file.
class Stream {
public:
    /// Throws std::invalid_argument.
    explicit Stream(const StreamDef& def = {});
    virtual ~Stream();
    Stream(const Stream&) = delete;
    Stream& operator=(const Stream&) = delete;

    // From the producer thread.

    /// Takes the whole frames that fit and returns their number. Samples that are not finite, or are beyond a
    /// million, become 0.
    std::size_t write(std::span<const float> interleaved) noexcept;
    [[nodiscard]] std::size_t writable_frames() const noexcept;
    /// No more is coming: the emitter ends when it has played what was written. Writing again takes that back.
    void finish() noexcept;
    /// Drops all that has been written and not played, with a fade if it is playing. Its room is free again once the
    /// mixer has seen that. It does nothing to a stream that can seek.
    void clear() noexcept;

    // From any thread.

    [[nodiscard]] std::uint32_t sample_rate() const noexcept;
    [[nodiscard]] std::uint32_t channels() const noexcept;
    /// How often it ran dry while playing.
    [[nodiscard]] std::uint64_t starvations() const noexcept;

protected:
    // For sources that can seek.

    /// If so, each play starts at its `offset_frames`, and `seek` and `loop` work.
    [[nodiscard]] virtual bool seekable() const noexcept { return false; }
    /// Its length if that is known, and its loop if that is not all of it. With these its cursor wraps,
    /// and it leaves its loop on time. They are called inside Scene::update, so they must not wait.
    [[nodiscard]] virtual std::optional<std::uint64_t> frames() const noexcept { return std::nullopt; }
    [[nodiscard]] virtual std::optional<LoopRegion> loop_region() const noexcept { return std::nullopt; }
    /// Offline rendering calls this when it needs frames, on its own thread, so that it never starves: serve
    /// take_seek() and fill the ring before returning. It may block.
    virtual void catch_up() noexcept {}

    /// From the producer thread, before each write: the frame that the next write must start from, if the scene has
    /// asked for a new one, or has left the loop that was being written.
    [[nodiscard]] std::optional<std::uint64_t> take_seek() noexcept;
    /// Whether the producer should go back to its loop's start when it reaches the loop's end. Read after take_seek().
    [[nodiscard]] bool looping() const noexcept;
    /// As `finish`, but the emitter ends as failed.
    void fail() noexcept;

    /// For a stream of a scene's pool, which plays one StreamSource after another.
    struct Pooled {};
    explicit Stream(Pooled tag);
    /// From its producer, after take_seek(): what it is to play, if anything. Throws std::bad_alloc.
    [[nodiscard]] const StreamSource* take_source();

private:
    friend class detail::Ring;
    std::shared_ptr<detail::Ring> ring_;
};

/// Audio that any number of emitters can stream at once. Its one kind is StreamedFile, in <earful/files.hpp>.
class StreamSource {
public:
    virtual ~StreamSource();
    StreamSource(const StreamSource&) = delete;
    StreamSource& operator=(const StreamSource&) = delete;

    [[nodiscard]] virtual std::uint32_t sample_rate() const noexcept = 0;
    [[nodiscard]] virtual std::uint32_t channels() const noexcept = 0;
    /// None if it is not known yet.
    [[nodiscard]] virtual std::optional<std::uint64_t> frames() const noexcept = 0;
    /// None if a loop repeats all of it.
    [[nodiscard]] virtual std::optional<LoopRegion> loop_region() const noexcept = 0;

private:
    // A pool's streams serve every source, so there can be no second kind.
    friend class StreamedFile;
    friend class detail::StreamPool;
    StreamSource() = default;
    [[nodiscard]] virtual std::shared_ptr<Stream> make_pooled_stream() const = 0;
};

}  // namespace earful
