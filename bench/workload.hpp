// The scene that every contestant is given: the same clips, pitches, offsets and moves.
#pragma once

#include <optional>
#include <span>

#include "earful/engine.hpp"
#include "harness.hpp"

namespace earful::bench {

inline constexpr std::uint32_t kRate = 48'000;
inline constexpr std::uint32_t kUpdateFrames = 768;
inline constexpr double kUpdateSeconds = double{kUpdateFrames} / kRate;
// The least number that is also whole in FAudio's blocks of 480 frames.
inline constexpr std::uint32_t kUpdatesPerStep = 5;
inline constexpr float kCutoffHz = 800;

struct Workload {
    Resampler resampler = Resampler::sinc;
    std::uint32_t emitters = 256;
    std::uint32_t voices = 256;
    std::uint32_t clip_rate = 44'100;
    float min_pitch = 0.8f;
    float max_pitch = 1.25f;
    std::uint32_t filter_every = 0;  ///< 1 is all voices, 2 every other one, and 0 none.
    std::uint32_t clips = 32;
    ClipStorage storage = ClipStorage::float32;
    bool headphones = false;
    bool reverb = false;      ///< Every voice sends to one.
    bool compressor = false;  ///< On the output.

    // The peers are not run with these changed.
    std::uint32_t clip_frames = 0;  ///< 0 is two seconds.
    std::uint32_t clip_channels = 1;
    std::uint32_t block_frames = 256;
    Layout layout = Layout::stereo;
    std::optional<Isa> isa{};
    bool silent_tail = false;    ///< Each clip is a burst and then silence, in which filters decay to denormals.
    bool idle_features = false;  ///< Cones, curves, buses and blends are defined, and none is played.

    [[nodiscard]] std::uint32_t frames() const { return clip_frames != 0 ? clip_frames : 2 * clip_rate; }
    [[nodiscard]] bool is_plain() const {
        return storage == ClipStorage::float32 && !headphones && !reverb && !compressor;
    }
    [[nodiscard]] double voice_frames_per_step() const { return double{kUpdateFrames} * kUpdatesPerStep * voices; }
};

/// What a player's machine really runs.
inline constexpr Workload kGame{.emitters = 2'000,
                                .voices = 64,
                                .filter_every = 2,
                                .storage = ClipStorage::int16,
                                .headphones = true,
                                .reverb = true,
                                .compressor = true};

/// Interleaved white noise, different for each index.
[[nodiscard]] std::vector<float> clip_samples(const Workload& workload, std::uint32_t index);
/// The same in 16 bits.
[[nodiscard]] std::vector<std::int16_t> clip_pcm16(const Workload& workload, std::uint32_t index);

struct Source {
    std::uint32_t clip = 0;
    std::uint32_t offset_frames = 0;
    float pitch = 1;
    bool filtered = false;
};

/// Sources that walk to and fro round a listener at the origin. The walk is worked out beforehand, so as not to be
/// timed.
class Walkers {
public:
    explicit Walkers(const Workload& workload);

    void move() noexcept { ++moves_; }
    [[nodiscard]] std::span<const Source> sources() const noexcept { return sources_; }
    [[nodiscard]] std::span<const Vector> positions() const noexcept;
    /// Throws unless the output has the power that the inverse law gives for the nearest `voices` sources.
    void check_level(std::span<const float> interleaved) const;

private:
    Workload workload_;
    std::vector<Source> sources_;
    std::vector<std::vector<Vector>> walk_;
    std::size_t moves_ = 0;
};

/// What a game writes for a mixer with no virtual voices: it gives the voices to the nearest sources.
class NearestPool {
public:
    struct Slot {
        std::uint32_t source = 0;
        bool changed = true;  ///< At the last `choose`.
    };

    /// Slot i starts with source i.
    explicit NearestPool(const Workload& workload);
    void choose(std::span<const Vector> positions);
    [[nodiscard]] std::span<const Slot> slots() const noexcept { return slots_; }

private:
    std::vector<Slot> slots_;
    std::vector<std::pair<float, std::uint32_t>> ranked_;
    std::vector<bool> wanted_;
};

}  // namespace earful::bench
