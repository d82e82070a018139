// earful's own effects. Make one with std::make_shared and give it to a bus. Each field of a definition is also a
// parameter of the same name and range, to be set on any frame: `reverb->set(Reverb::kDecay, 3)`.
// The constructors throw std::invalid_argument, naming the field. A tail ends below -134 dB.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "earful/effect.hpp"
#include "earful/rolloff.hpp"

namespace earful {

namespace limits {
inline constexpr std::uint32_t kEqualizerBands = 8;
inline constexpr float kEchoSeconds = 10;
}  // namespace limits

namespace detail {

/// What a built-in effect keeps while it belongs to an engine.
class Processor {
public:
    virtual ~Processor() = default;
    virtual bool process(const EffectBlock& block) noexcept = 0;
    virtual void clear() noexcept = 0;
};

/// An effect whose state is a Processor, in the engine's memory.
class BuiltInEffect : public Effect {
protected:
    using Effect::Effect;

    void release() noexcept final { processor_.reset(); }
    bool process(const EffectBlock& block) noexcept final { return processor_->process(block); }
    void clear() noexcept final { processor_->clear(); }

    template <class State, class... Arguments>
    void start(const EffectFormat& format, Arguments&&... arguments) {
        processor_ =
            std::allocate_shared<State>(std::pmr::polymorphic_allocator<>(format.memory), format, arguments...);
    }

private:
    std::shared_ptr<Processor> processor_;
};

}  // namespace detail

struct ReverbDef {
    float decay = 1.8f;       ///< Seconds to fall 60 dB, 0.1 to 20.
    float low_ratio = 1;      ///< The decay below 250 Hz, as a share of `decay`: 0.1 to 4.
    float high_ratio = 0.5f;  ///< The decay above 4 kHz, likewise: 0.1 to 2.
    float pre_delay = 0.02f;  ///< Seconds before the first reflection, 0 to 0.25.
    float size = 1;           ///< 0.25 to 4. At 1, a hall, sound travels about 10 m between walls.
    float wet = 1;            ///< 0 to 10. At 1 the middle band comes out with the energy that went in, at any decay.
    float dry = 0;            ///< 0 to 10.
    float early = 1;          ///< The gain of the early reflections, 0 to 4.
};

/// Early reflections and a diffuse tail, different for each speaker. The LFE gets only its dry signal.
/// `size` and `pre_delay` crossfade, at most every 0.12 s. Each step of `size` takes about 0.6 dB off the tail.
class Reverb : public detail::BuiltInEffect {
public:
    enum Index : std::uint8_t { kDecay, kLowRatio, kHighRatio, kPreDelay, kSize, kWet, kDry, kEarly };

    explicit Reverb(const ReverbDef& def = {});

    /// Throws std::invalid_argument, listing the names.
    [[nodiscard]] static ReverbDef preset(std::string_view name);
    /// From the smallest space to the largest. Each text ends in a zero.
    [[nodiscard]] static std::span<const std::string_view> presets() noexcept;

private:
    void prepare(const EffectFormat& format) override;
    [[nodiscard]] float dry_gain(std::span<const float> values) const noexcept override { return values[kDry]; }
};

/// A two-pole filter, with the response of the Audio EQ Cookbook's.
struct Band {
    enum class Kind : std::uint8_t { peak, low_shelf, high_shelf, low_pass, high_pass };

    Kind kind = Kind::peak;
    float hz = 1'000;          ///< 10 to 24,000, and held below 0.49 of the sample rate.
    float gain_db = 0;         ///< -48 to 24. A low-pass or a high-pass has none, and takes only 0.
    std::optional<float> q{};  ///< 0.1 to 30. None is 1 for a peak, and otherwise 0.7071, which does not overshoot.
};

/// Bands in series. Its parameters are named "bands[0].hz", "bands[0].gain_db", "bands[0].q", "bands[1].hz" and so on.
class Equalizer : public detail::BuiltInEffect {
public:
    enum Field : std::uint8_t { kHz, kGainDb, kQ };
    [[nodiscard]] static constexpr std::uint32_t index(std::uint32_t band, Field field) noexcept {
        return 3 * band + field;
    }

    /// Up to limits::kEqualizerBands.
    explicit Equalizer(std::span<const Band> bands);

    [[nodiscard]] std::span<const Band::Kind> kinds() const noexcept {
        return {kinds_.data(), parameters().size() / 3};
    }

private:
    void prepare(const EffectFormat& format) override;

    std::array<Band::Kind, limits::kEqualizerBands> kinds_{};
};

struct CompressorDef {
    float threshold_db = -20;  ///< -80 to 20, of the peak of the loudest channel.
    float ratio = 4;           ///< 1 to infinity.
    float attack = 0.005f;     ///< The time constant with which it turns down, 0 to 2 seconds.
    float release = 0.1f;      ///< And with which it recovers, 0 to 10 seconds.
    float knee_db = 0;         ///< The width of the bend round the threshold, 0 to 48.
    float makeup_db = 0;       ///< -48 to 48.
    Bus sidechain{};           ///< The bus whose level drives it; null is its own input. It is not a parameter.
};

/// One gain for all channels, so that the image holds still. It does not look ahead.
class Compressor : public detail::BuiltInEffect {
public:
    enum Index : std::uint8_t { kThresholdDb, kRatio, kAttack, kRelease, kKneeDb, kMakeupDb };

    explicit Compressor(const CompressorDef& def = {});

    /// By how much it turned down the last frame that was mixed: 0 or more, without the make-up gain.
    [[nodiscard]] float reduction_db() const noexcept { return reduction_db_.load(std::memory_order_relaxed); }

private:
    void prepare(const EffectFormat& format) override;

    std::atomic<float> reduction_db_{0};
};

struct EchoDef {
    float delay = 0.3f;           ///< Seconds between repeats, from 0.001 to `max_delay`, to the nearest frame.
    float feedback = 0.4f;        ///< Each repeat's gain on the last, 0 to 0.99.
    float cutoff_hz = kInfinity;  ///< Of a low-pass that each repeat goes through once more; from 10.
    float wet = 0.5f;             ///< The first repeat's gain, 0 to 10.
    float dry = 1;                ///< 0 to 10.
    float max_delay = 2;          ///< Sets its memory, and is raised to `delay`. Up to 10. It is not a parameter.
};

/// Each channel repeats itself. A new `delay` crossfades, and bends no pitch.
class Echo : public detail::BuiltInEffect {
public:
    enum Index : std::uint8_t { kDelay, kFeedback, kCutoffHz, kWet, kDry };

    explicit Echo(const EchoDef& def = {});

private:
    void prepare(const EffectFormat& format) override;
    [[nodiscard]] float dry_gain(std::span<const float> values) const noexcept override { return values[kDry]; }
};

}  // namespace earful
