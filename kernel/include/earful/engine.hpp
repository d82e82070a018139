#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>

#include "earful/backend.hpp"
#include "earful/hrtf.hpp"
#include "earful/isa.hpp"
#include "earful/layout.hpp"
#include "earful/mixer.hpp"
#include "earful/scene.hpp"
#include "earful/stems.hpp"

namespace earful {

/// At the engine's rate and pitch 1, all three pass samples unchanged.
enum class Resampler : std::uint8_t {
    linear,
    cubic,  ///< Catmull-Rom.
    sinc,   ///< Band-limited: aliases land only above 0.375 of the output rate. Its filters crossfade as pitch moves.
};

struct EngineConfig {
    std::uint32_t sample_rate = 48'000;
    Layout layout = Layout::stereo;
    std::uint32_t max_emitters = 4'096;
    std::uint32_t max_voices = 64;
    std::uint32_t block_frames = 128;  ///< 64, 128, 256 or 512.
    Resampler resampler = Resampler::sinc;
    bool output_limiter = false;
    std::optional<Isa> isa{};  ///< None is the fastest.
    std::uint64_t seed = 0;    ///< Of the sounds' variation.

    float limiter_ceiling = 1;           ///< Linear, 0.001 to 1.
    std::uint32_t max_streams = 64;      ///< Streams playing at once; also sounds that have a Stream of their own.
    std::uint32_t max_blends = 1'024;    ///< Blends and swarms playing at once.
    std::uint64_t start_frame = 0;       ///< What the clock reads at first, to match a host's own; below 2^60.
    std::shared_ptr<Backend> backend{};  ///< Null is earful's own mixer.
    /// All of the engine's memory comes from here, and only during set-up calls. Null is the default resource.
    std::pmr::memory_resource* memory = nullptr;
    /// The output limiter also holds the peaks between samples, for 40 more frames of latency.
    bool true_peak = false;
    /// Emitters that at one time have their own bus, pan, spread, distance scale, filters or trim, or two fades in a
    /// row. No more than `max_emitters` are set aside.
    std::uint32_t max_overrides = 16'384;
    /// Starts with binaural sound, which Scene::set_headphones then switches. Stereo only.
    bool headphones = false;
    /// The head; none is the built-in one. With a head and no `headphones`, the engine starts on speakers.
    std::optional<Hrtf> hrtf{};
};

/// A scene and its mixer. Stop rendering before destroying it.
class Engine {
public:
    /// Throws std::invalid_argument, naming the field.
    explicit Engine(const EngineConfig& config = {});
    ~Engine();
    Engine(const Engine&) = delete;
    Engine& operator=(const Engine&) = delete;

    [[nodiscard]] Scene& scene() noexcept;
    [[nodiscard]] const Scene& scene() const noexcept;
    [[nodiscard]] Mixer& mixer() noexcept;

    [[nodiscard]] const EngineConfig& config() const noexcept;
    [[nodiscard]] std::uint32_t sample_rate() const noexcept;
    [[nodiscard]] std::uint32_t channels() const noexcept;
    [[nodiscard]] Isa isa() const noexcept;
    /// By how much the output lags the clock: the limiter's look-ahead, or 0.
    [[nodiscard]] std::uint32_t latency_frames() const noexcept;

    /// Offline rendering: Mixer::render, but it waits for streams, so they never starve. It touches the mixer alone.
    /// Throws std::invalid_argument for a part of a frame, and std::logic_error if the mixer is claimed.
    void render(std::span<float> interleaved);
    /// An offline game loop that fills the span: on_frame(seconds since the call), update, render.
    /// Throws as `render` does, and passes on what `on_frame` throws.
    void run(std::span<float> interleaved, const std::function<void(double)>& on_frame = {}, double update_rate = 60);
    /// The same, and it fills each stem too. Their buses keep their buffers, so that a later call follows on.
    void run_stems(std::span<float> interleaved, std::span<const Stem> stems,
                   const std::function<void(double)>& on_frame = {}, double update_rate = 60);

private:
    friend class StemRecorder;
    struct Parts;
    Parts* parts_;
};

}  // namespace earful
