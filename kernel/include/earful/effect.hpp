// What a bus runs its audio through. earful's own effects (effects.hpp) and a game's derive from the same class.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>

#include "earful/handles.hpp"
#include "earful/isa.hpp"
#include "earful/layout.hpp"

namespace earful {

namespace detail {
class EffectRunner;
}

namespace limits {
inline constexpr std::uint32_t kEffectParameters = 32;
}

/// A number that the game can set each frame, and that snapshots blend.
struct EffectParameter {
    /// How it moves between two values, in a glide or a snapshot's fade.
    enum class Scale : std::uint8_t {
        linear,
        logarithmic,  ///< By equal ratios. `min` must be above 0.
        cutoff,       ///< Logarithmic, and anything above `max`, infinity too, is taken to mean `max`.
        stepped,      ///< It jumps: for a switch, or for what the effect crossfades itself.
    };

    std::string_view name{};  ///< The text must outlive the effect.
    float min = 0;
    float max = 1;
    float initial = 0;
    Scale scale = Scale::linear;

    [[nodiscard]] bool accepts(float value) const noexcept {
        return value >= min && (value <= max || scale == Scale::cutoff);
    }
    /// The value `share` (0 to 1) of the way between two accepted ones. It is never above `max`.
    [[nodiscard]] float between(float from, float to, float share) const noexcept;
};

/// What stays the same for as long as an effect belongs to an engine.
struct EffectFormat {
    std::uint32_t sample_rate = 48'000;
    Layout layout = Layout::stereo;
    std::uint32_t block_frames = 128;             ///< 64, 128, 256 or 512.
    std::optional<Isa> isa{};                     ///< None is the fastest. Never none in `prepare`.
    std::pmr::memory_resource* memory = nullptr;  ///< Null is the default. Never null in `prepare`.

    [[nodiscard]] std::uint32_t channels() const noexcept { return channel_count(layout); }
};

/// One block of a bus's audio, to be changed in place.
struct EffectBlock {
    std::span<float* const> channels;  ///< One row for each speaker.
    std::uint32_t frames = 0;          ///< Always the format's `block_frames`.
    /// The rows of the side chain's bus. Empty if the effect has none.
    std::span<const float* const> sidechain;
    /// Each parameter as the block begins and as it ends. earful glides them from block to block, and an effect that
    /// ramps from one to the other within the block makes no zipper noise.
    std::span<const float> before, after;
    /// False if `before` and `after` both equal the last block's `after`, so that coefficients can be kept.
    bool changed = true;
};

/// An effect is on one bus at a time. Its public calls belong to the game thread, and take effect at the next update.
/// A parameter glides over about 30 ms, or over the update's glide if that is longer.
class Effect {
public:
    virtual ~Effect();
    Effect(const Effect&) = delete;
    Effect& operator=(const Effect&) = delete;

    /// For messages and plots, such as "reverb".
    [[nodiscard]] std::string_view name() const noexcept { return name_; }
    [[nodiscard]] std::span<const EffectParameter> parameters() const noexcept { return {parameters_.data(), count_}; }
    /// A parameter's index.
    [[nodiscard]] std::optional<std::uint32_t> find(std::string_view parameter) const noexcept;
    /// The index, or std::invalid_argument that says why there is no such parameter or why it cannot take the value.
    [[nodiscard]] std::uint32_t check(std::string_view parameter, float value) const;

    // Per-frame.

    /// False, and nothing changes, if there is no such parameter or the value is outside its range.
    bool set(std::uint32_t index, float value) noexcept;
    bool set(std::string_view parameter, float value) noexcept;
    /// What was last set, without any snapshot's part. NaN if there is no such parameter.
    [[nodiscard]] float get(std::uint32_t index) const noexcept;
    [[nodiscard]] float get(std::string_view parameter) const noexcept;

    /// Crossfades to the untouched input over 10 ms. From then on the effect is empty, and costs nothing.
    void set_bypass(bool bypass) noexcept { bypass_ = bypass; }
    [[nodiscard]] bool bypass() const noexcept { return bypass_; }
    /// Fades out the tail over 10 ms, and forgets it.
    void reset() noexcept { ++resets_; }
    /// Blocks in which it made a sample that was not finite. Each was replaced by its input, and the effect cleared.
    [[nodiscard]] std::uint64_t faults() const noexcept { return faults_.load(std::memory_order_relaxed); }

    /// The bus that it listens to, or null.
    [[nodiscard]] Bus sidechain() const noexcept { return sidechain_; }

protected:
    /// Copies the parameters, but no text. Throws std::invalid_argument if there are too many, two share a name, or an
    /// initial value is outside its range.
    Effect(std::string_view name, std::span<const EffectParameter> parameters, Bus sidechain = {});

    /// On the game thread, when it joins an engine, and never beside `process`. Allocate here, and start empty. What it
    /// throws reaches the set-up call.
    virtual void prepare(const EffectFormat& format) = 0;
    /// When it leaves the engine, whose memory may then end: free what `prepare` took from the format's `memory`.
    virtual void release() noexcept {}
    /// On the audio thread: it must not allocate, free, lock, wait or do I/O. Returns whether it has a tail, which is
    /// whether more blocks of silence would still make a sound or change its state. If not, they are skipped.
    virtual bool process(const EffectBlock& block) noexcept = 0;
    /// On the audio thread: forget all past input.
    virtual void clear() noexcept = 0;
    /// On the audio thread: the gain of the input that is heard in its place while it is being cleared.
    [[nodiscard]] virtual float dry_gain(std::span<const float> /*values*/) const noexcept { return 1; }

private:
    friend class detail::EffectRunner;

    std::string_view name_;
    std::array<EffectParameter, limits::kEffectParameters> parameters_{};
    std::uint32_t count_;
    Bus sidechain_;

    std::array<float, limits::kEffectParameters> values_{};
    bool bypass_ = false;
    std::uint32_t resets_ = 0;
    std::atomic<bool> in_use_{false};
    std::atomic<std::uint64_t> faults_{0};
};

/// Runs an effect with no engine, as a bus would: for tests, plots and baking. The effect can be on no bus meanwhile.
class EffectPlayer {
public:
    /// Throws std::invalid_argument for a bad format, or if the effect is in use.
    EffectPlayer(std::shared_ptr<Effect> effect, const EffectFormat& format);
    ~EffectPlayer();
    EffectPlayer(const EffectPlayer&) = delete;
    EffectPlayer& operator=(const EffectPlayer&) = delete;

    /// In place, with the effect's settings as they are now. `sidechain` is as long, or empty. Only the last call may
    /// end within a block: one after that throws std::logic_error. Bad audio throws std::invalid_argument.
    void process(std::span<float> interleaved, std::span<const float> sidechain = {});
    /// Whether its tail has died, so that silence is skipped.
    [[nodiscard]] bool idle() const noexcept;
    [[nodiscard]] const EffectFormat& format() const noexcept;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

}  // namespace earful
