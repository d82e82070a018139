// The audio thread's half: it plays what the scene decided.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "earful/limits.hpp"

namespace earful {

namespace detail {
class MixerState;
}

/// The output, after the limiter, since the meters were last read.
struct Meters {
    std::array<float, limits::kChannels> peak{};  ///< For each channel.
    std::array<float, limits::kChannels> rms{};
    std::uint64_t frames = 0;
    double render_seconds = 0;          ///< Spent inside `render`.
    double longest_render_seconds = 0;  ///< In one call.
    double load = 0;                    ///< `render_seconds` over the length of the audio: the share of a core.
};

class Mixer {
public:
    /// Overwrites the span with the next interleaved frames: any number, at any alignment, with the same bits however
    /// they are split. Samples past the last whole frame are zeroed. From one thread at a time, beside any Scene call.
    /// Never allocates, frees, locks, waits, throws or does I/O.
    void render(std::span<float> interleaved) noexcept;

    /// From one thread at a time, beside `render`.
    [[nodiscard]] Meters read_meters() noexcept;

    /// Takes the right to render, for code that cannot know who else has the engine; false if it is taken. Speakers and
    /// Engine::render hold it. A host's own callback need not.
    [[nodiscard]] bool try_claim() noexcept;
    void release_claim() noexcept;

    Mixer(const Mixer&) = delete;
    Mixer& operator=(const Mixer&) = delete;

private:
    friend class Engine;
    explicit Mixer(detail::MixerState& state) noexcept : state_(state) {}

    detail::MixerState& state_;
};

}  // namespace earful
