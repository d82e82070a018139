// All that is the same for every effect: gliding its parameters, bypass, reset, skipping it, and containing its faults.
#pragma once

#include <array>
#include <cstdint>
#include <memory>

#include "base/column.hpp"
#include "earful/effect.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

using EffectValues = std::array<float, limits::kEffectParameters>;

/// An effect's part of a plan. It is state: a reset is a count, so a skipped plan loses none.
struct EffectControls {
    EffectValues values{};
    std::uint32_t resets = 0;
    bool bypass = false;
};

/// One block of a bus, on its way through an effect.
struct EffectInput {
    float* const* channels = nullptr;
    bool sounding = true;                     // if not, the rows hold zeros
    const float* const* sidechain = nullptr;  // null for none
    bool sidechain_sounding = false;          // if not, its rows hold zeros
    std::uint32_t glide_blocks = 1;           // the plan's
};

/// One for each effect in an engine. Graphs borrow it, so rebuilding one cuts no tail. It is made and destroyed on the
/// game thread, while no graph that the mixer may read names it.
class EffectRunner {
public:
    /// Prepares the effect. Throws std::invalid_argument if it is null or has another runner, and what `prepare`
    /// throws.
    EffectRunner(std::shared_ptr<Effect> effect, const EffectFormat& format);
    ~EffectRunner();
    EffectRunner(const EffectRunner&) = delete;
    EffectRunner& operator=(const EffectRunner&) = delete;

    // The game thread's.

    [[nodiscard]] const std::shared_ptr<Effect>& effect() const noexcept { return effect_; }
    /// What the game has set. A snapshot then moves `values` with EffectParameter::between.
    [[nodiscard]] EffectControls controls() const noexcept;

    // The audio thread's.

    /// Before its first block on a bus that is already sounding: it then comes in over a crossfade.
    void fade_in() noexcept;
    /// Returns whether the rows may now hold sound. A call may be left out while it is idle and both inputs are silent.
    bool run(const EffectControls& controls, const EffectInput& input) noexcept;
    /// It has no tail: it has died away, or is wholly bypassed.
    [[nodiscard]] bool idle() const noexcept {
        return !ringing_ && (resting_ || phase_ == Phase::active || phase_ == Phase::out);
    }

private:
    /// It leaves by fading its output, and enters by fading its input, so that what it then delays has no edge either.
    /// A fade that has begun is finished, since turning back would make a corner.
    enum class Phase : std::uint8_t { active, leaving, out, entering };

    void choose_phase(bool bypass) noexcept;
    [[nodiscard]] float stand_in_gain(const EffectValues& values) const noexcept;
    bool glide(const EffectValues& targets, std::uint32_t blocks) noexcept;
    void jump(const EffectValues& targets) noexcept;
    void empty() noexcept;
    bool process(const EffectInput& input, bool changed) noexcept;
    void crossfade(const EffectInput& input, bool changed) noexcept;

    const std::shared_ptr<Effect> effect_;
    const Kernels& kernels_;
    const std::uint32_t channels_, frames_, fade_blocks_, shortest_glide_;
    Columns<float> dry_;  // the input, then two rows of gains

    EffectValues before_{}, after_{}, targets_{};
    std::array<std::uint32_t, limits::kEffectParameters> blocks_left_{};
    std::uint32_t resets_;
    Phase phase_ = Phase::active;
    std::uint32_t faded_blocks_ = 0;
    bool passes_input_ = false;  // what is heard in its place: the whole input, or else its own dry gain
    bool ringing_ = true;        // at first too, so that an effect which makes sound from nothing can say so
    bool resting_ = true;        // no sound has passed since the last block that was skipped, so nothing need fade
    bool resetting_ = false;
    bool stale_ = true;  // the effect has not seen `after_`
};

}  // namespace earful::detail
