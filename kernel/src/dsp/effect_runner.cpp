#include "dsp/effect_runner.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "base/checks.hpp"

namespace earful::detail {
namespace {

constexpr double kEffectFadeSeconds = 0.01;
constexpr double kShortestEffectGlide = 0.03;  // seconds; a filter swept faster than this thumps
constexpr float kLoudestEffectSample = 1e18f;  // its square is still finite

std::uint32_t blocks_in(double seconds, const EffectFormat& format) {
    return std::max(1u, std::uint32_t(std::lround(seconds * format.sample_rate / format.block_frames)));
}

std::shared_ptr<Effect> present(std::shared_ptr<Effect> effect) {
    if (!effect) reject("effects", "one is null");
    return effect;
}

float smooth_step(float x) noexcept { return x * x * (3 - 2 * x); }

}  // namespace

EffectRunner::EffectRunner(std::shared_ptr<Effect> effect, const EffectFormat& format)
    : effect_(present(std::move(effect))),
      kernels_(kernels_for(format.isa)),
      channels_(format.channels()),
      frames_(format.block_frames),
      fade_blocks_(blocks_in(kEffectFadeSeconds, format)),
      shortest_glide_(blocks_in(kShortestEffectGlide, format)),
      dry_(or_default(format.memory), channels_ + 2, frames_),
      resets_(effect_->resets_) {
    if (effect_->in_use_.exchange(true)) {
        reject("effects", "this " + std::string(effect_->name()) + " is already in use; make one for each bus");
    }
    EffectFormat whole = format;
    whole.isa = kernels_.isa;
    whole.memory = or_default(format.memory);
    try {
        effect_->prepare(whole);
    } catch (...) {
        effect_->release();
        effect_->in_use_ = false;
        throw;
    }
}

EffectRunner::~EffectRunner() {
    effect_->release();
    effect_->in_use_ = false;
}

EffectControls EffectRunner::controls() const noexcept {
    EffectControls controls{.resets = effect_->resets_, .bypass = effect_->bypass_};
    for (std::uint32_t i = 0; i < effect_->count_; ++i) {
        controls.values[i] = std::min(effect_->values_[i], effect_->parameters_[i].max);
    }
    return controls;
}

void EffectRunner::fade_in() noexcept {
    if (!resting_) return;
    resting_ = false;
    phase_ = Phase::out;
    passes_input_ = true;
}

void EffectRunner::jump(const EffectValues& targets) noexcept {
    before_ = after_ = targets_ = targets;
    blocks_left_ = {};
    stale_ = true;
}

bool EffectRunner::glide(const EffectValues& targets, std::uint32_t blocks) noexcept {
    bool moved = false;
    for (std::uint32_t i = 0; i < effect_->count_; ++i) {
        const EffectParameter& parameter = effect_->parameters_[i];
        before_[i] = after_[i];
        if (targets[i] != targets_[i]) {
            targets_[i] = targets[i];
            blocks_left_[i] = parameter.scale == EffectParameter::Scale::stepped ? 1 : blocks;
        }
        if (blocks_left_[i] == 0) continue;
        after_[i] = parameter.between(after_[i], targets_[i], 1 / float(blocks_left_[i]--));
        moved = true;
    }
    return moved;
}

void EffectRunner::empty() noexcept {
    effect_->clear();
    ringing_ = resetting_ = false;
    phase_ = Phase::out;
}

float EffectRunner::stand_in_gain(const EffectValues& values) const noexcept {
    return passes_input_ ? 1 : effect_->dry_gain({values.data(), effect_->count_});
}

/// False if the effect failed.
bool EffectRunner::process(const EffectInput& input, bool changed) noexcept {
    ringing_ = effect_->process({.channels = {input.channels, channels_},
                                 .frames = frames_,
                                 .sidechain = {input.sidechain, input.sidechain != nullptr ? channels_ : 0},
                                 .before = {before_.data(), effect_->count_},
                                 .after = {after_.data(), effect_->count_},
                                 .changed = changed || stale_});
    stale_ = false;
    const auto finite = [&](const float* row) { return kernels_.floats_within(row, frames_, kLoudestEffectSample); };
    if (std::all_of(input.channels, input.channels + channels_, finite)) return true;

    effect_->faults_.fetch_add(1, std::memory_order_relaxed);
    empty();
    const float gain = stand_in_gain(after_);
    for (std::uint32_t c = 0; c < channels_; ++c) {
        std::transform(dry_[c], dry_[c] + frames_, input.channels[c], [gain](float x) { return gain * x; });
    }
    return false;
}

void EffectRunner::crossfade(const EffectInput& input, bool changed) noexcept {
    const bool entering = phase_ == Phase::entering;
    const float dry_before = stand_in_gain(before_);
    const float dry_after = stand_in_gain(after_);
    float* const gains = dry_[channels_];
    float* const dry_gains = dry_[channels_ + 1];
    for (std::uint32_t i = 0; i < frames_; ++i) {
        const float along = float(i + 1) / float(frames_);
        const float done = smooth_step((float(faded_blocks_) + along) / float(fade_blocks_));
        gains[i] = entering ? done : 1 - done;
        dry_gains[i] = (1 - gains[i]) * (dry_before + (dry_after - dry_before) * along);
    }

    for (std::uint32_t c = 0; entering && c < channels_; ++c) {
        for (std::uint32_t i = 0; i < frames_; ++i) input.channels[c][i] *= gains[i];
    }
    if (!process(input, changed)) return;
    for (std::uint32_t c = 0; c < channels_; ++c) {
        float* const row = input.channels[c];
        for (std::uint32_t i = 0; i < frames_; ++i)
            row[i] = row[i] * (entering ? 1 : gains[i]) + dry_[c][i] * dry_gains[i];
    }

    if (++faded_blocks_ < fade_blocks_) return;
    if (entering) {
        phase_ = Phase::active;
    } else {
        empty();
    }
}

void EffectRunner::choose_phase(bool bypass) noexcept {
    if (resting_) {
        phase_ = bypass ? Phase::out : Phase::active;
        passes_input_ = bypass;
        resetting_ = false;
    } else if (phase_ == Phase::active) {
        passes_input_ = bypass;
        if (bypass || resetting_) phase_ = Phase::leaving;
        faded_blocks_ = 0;
    } else if (phase_ == Phase::out) {
        // From its dry gain to the whole input it goes by way of itself, unless it keeps failing.
        if (bypass && (stand_in_gain(after_) == 1 || effect_->faults() != 0)) passes_input_ = true;
        if (!bypass || !passes_input_) phase_ = Phase::entering;
        faded_blocks_ = 0;
        resetting_ = false;
    }
}

bool EffectRunner::run(const EffectControls& controls, const EffectInput& input) noexcept {
    if (std::exchange(resets_, controls.resets) != controls.resets) resetting_ = true;
    // Nothing is heard of it that a jump could break.
    if (resting_ || (phase_ == Phase::out && passes_input_)) jump(controls.values);
    if (phase_ == Phase::out) stale_ = true;
    choose_phase(controls.bypass);

    if (phase_ == Phase::out) {
        ringing_ = false;
        resting_ = !input.sounding;
        return input.sounding;
    }
    if (!ringing_ && !input.sounding && !input.sidechain_sounding) {
        resting_ = true;
        return false;
    }

    const bool changed = glide(controls.values, std::max(input.glide_blocks, shortest_glide_));
    for (std::uint32_t c = 0; c < channels_; ++c) std::copy_n(input.channels[c], frames_, dry_[c]);
    if (phase_ == Phase::active) {
        process(input, changed);
    } else {
        crossfade(input, changed);
    }
    resting_ = !ringing_ && !input.sounding;
    return true;
}

}  // namespace earful::detail
