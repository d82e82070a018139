#include "dsp/effect_runner.hpp"

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>

#include "base/checks.hpp"

namespace earful::detail {
namespace {

constexpr double kEffectFadeSeconds = 0.01;
constexpr double kShortestEffectGlide = 0.02;  // seconds; a filter swept faster than this thumps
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
      dry_(or_default(format.memory), channels_ + 3, frames_),
      resets_(effect_->resets_),
      input_level_(fade_blocks_),
      output_level_(fade_blocks_) {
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
    input_level_ = 0;
    bypass_share_ = 1;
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
    stale_ = true;
    input_level_ = 0;
    output_level_ = fade_blocks_;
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
    for (std::uint32_t c = 0; c < channels_; ++c) {
        if (kernels_.floats_within(input.channels[c], frames_, kLoudestEffectSample)) continue;
        effect_->faults_.fetch_add(1, std::memory_order_relaxed);
        empty();
        pass_dry(input);
        return false;
    }
    return true;
}

void EffectRunner::pass_dry(const EffectInput& input) noexcept {
    const float gain = std::lerp(effect_->dry_gain({after_.data(), effect_->count_}), 1.0f, bypass_share_);
    for (std::uint32_t c = 0; c < channels_; ++c) {
        std::transform(dry_[c], dry_[c] + frames_, input.channels[c], [gain](float x) { return gain * x; });
    }
}

void EffectRunner::crossfade(const EffectInput& input, bool changed, bool bypass) noexcept {
    const bool leaving = bypass || resetting_;
    const float step = 1 / float(fade_blocks_);
    const float input_from = float(input_level_) * step;
    const float output_from = float(output_level_) * step;
    const float share_from = bypass_share_;
    if (leaving) --output_level_;
    if (!leaving && output_level_ < fade_blocks_) ++output_level_;
    if (!leaving && input_level_ < fade_blocks_) ++input_level_;
    if (bypass) bypass_share_ = output_from * input_from > 0.999f ? 1 : std::min(1.0f, bypass_share_ + step);
    const float share_start = output_from * input_from > 0.999f ? bypass_share_ : share_from;
    if (output_level_ == 0 && bypass) bypass_share_ = 1;

    const float dry_from = std::lerp(effect_->dry_gain({before_.data(), effect_->count_}), 1.0f, share_start);
    const float dry_to = std::lerp(effect_->dry_gain({after_.data(), effect_->count_}), 1.0f, bypass_share_);
    float* const in_gains = dry_[channels_];
    float* const out_gains = dry_[channels_ + 1];
    float* const dry_gains = dry_[channels_ + 2];
    for (std::uint32_t i = 0; i < frames_; ++i) {
        const float along = float(i + 1) / float(frames_);
        in_gains[i] = smooth_step(input_from + (float(input_level_) * step - input_from) * along);
        out_gains[i] = smooth_step(output_from + (float(output_level_) * step - output_from) * along);
        dry_gains[i] = (1 - in_gains[i] * out_gains[i]) * (dry_from + (dry_to - dry_from) * along);
    }

    for (std::uint32_t c = 0; c < channels_; ++c) {
        for (std::uint32_t i = 0; i < frames_; ++i) input.channels[c][i] *= in_gains[i];
    }
    if (!process(input, changed)) return;
    for (std::uint32_t c = 0; c < channels_; ++c) {
        float* const row = input.channels[c];
        for (std::uint32_t i = 0; i < frames_; ++i) row[i] = row[i] * out_gains[i] + dry_[c][i] * dry_gains[i];
    }
    if (output_level_ == 0) empty();
}

bool EffectRunner::run(const EffectControls& controls, const EffectInput& input) noexcept {
    const bool reset = std::exchange(resets_, controls.resets) != controls.resets;
    if (resting_) {
        // Nothing is heard that a jump could break.
        jump(controls.values);
        input_level_ = controls.bypass ? 0 : fade_blocks_;
        output_level_ = fade_blocks_;
        bypass_share_ = controls.bypass ? 1 : 0;
        resetting_ = false;
    } else if (reset && input_level_ != 0) {
        resetting_ = true;
    }
    if (input_level_ == 0) jump(controls.values);

    if (controls.bypass && input_level_ == 0 && bypass_share_ == 1) {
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
    if (controls.bypass || resetting_ || input_level_ < fade_blocks_ || output_level_ < fade_blocks_) {
        crossfade(input, changed, controls.bypass);
    } else {
        bypass_share_ = 0;
        process(input, changed);
    }
    resting_ = !ringing_ && !input.sounding;
    return true;
}

}  // namespace earful::detail
