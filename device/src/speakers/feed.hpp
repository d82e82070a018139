// The mixer as a device sees it: with a pause that does not click.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>

#include "earful/engine.hpp"

namespace earful::detail {

class Feed {
public:
    /// Holds the mixer's claim while it lives. Throws std::logic_error if that is taken.
    explicit Feed(Engine& engine);
    ~Feed();
    Feed(const Feed&) = delete;
    Feed& operator=(const Feed&) = delete;

    void set_paused(bool paused) noexcept { paused_ = paused; }
    [[nodiscard]] bool paused() const noexcept { return paused_; }

    // From one thread at a time. A pause renders nothing, so it holds the clock.

    /// `leaving` fades out as a pause does. Returns whether the output has come to rest in silence.
    bool render(std::span<float> interleaved, bool leaving) noexcept;
    /// Renders frames that nobody hears. What follows them fades in.
    void discard(std::uint64_t frames) noexcept;

private:
    Mixer& mixer_;
    const std::uint32_t channels_;
    const std::uint32_t fade_frames_;
    std::atomic<bool> paused_ = false;
    std::uint32_t level_;  // the gain, times fade_frames_
};

}  // namespace earful::detail
