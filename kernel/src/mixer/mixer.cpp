#include "earful/mixer.hpp"

#include <algorithm>
#include <cassert>
#include <chrono>

#include "base/checks.hpp"
#include "base/denormals.hpp"
#include "mixer/mixer_state.hpp"

namespace earful {
namespace detail {

MixerState::MixerState(const EngineConfig& config, const Format& format, const Kernels& kernels,
                       const SpeakerMap& speakers, Handover& handover)
    : metering(kernels, speakers.channels, config.sample_rate),
      pace_(format.pace),
      channels_(speakers.channels),
      handover_(handover),
      pool_(config.memory, format),
      block_mixer_(config.memory, format, kernels, config.resampler, speakers, pool_),
      graph_(config.memory, format, kernels, speakers, config.hrtf),
      clock_(format.start_frame),
      delivered_(pace_.block_frames) {
    if (config.output_limiter) {
        limiter_.emplace(config.memory, kernels, pace_, channels_, config.limiter_ceiling, config.true_peak);
    } else if (config.true_peak) {
        reject("true_peak", "it is a mode of the limiter, so it needs output_limiter");
    }
}

void MixerState::adopt_newest_plan() noexcept {
    // Waiting for the fades means that none is cut short, and that the work stays within twice the voice limit.
    if (pool_.fading > 0 || !handover_.plans.refresh()) return;
    const Plan& plan = handover_.plans.latest();
    assert(plan.number > settled_plan_ && plan.glide_blocks >= pace_.fade_blocks());
    adoptions_.add(plan.number, clock_);
    pool_.adopt(plan, adoptions_, clock_);
    graph_.adopt(plan);
    glide_blocks_left_ = float(plan.glide_blocks);
}

void MixerState::mix_block(bool offline) noexcept {
    adopt_newest_plan();
    const Plan& plan = handover_.plans.latest();
    Ring::begin_blocks(plan.streams, adoptions_, {clock_, pace_, glide_blocks_left_, offline});
    for (std::uint32_t i = 0; i < pool_.fading; ++i) {
        if (Ring* ring = pool_.tracks[pool_.first_fading + i].planned.source.ring) ring->wind_down(clock_, pace_);
    }
    glide_blocks_left_ -= 1;

    block_mixer_.mix(clock_, graph_);
    if (limiter_) limiter_->process(graph_.output());
    metering.add_block(graph_.output(), pace_.block_frames);
    clock_ += pace_.block_frames;
    if (pool_.fading == 0) settled_plan_ = plan.number;
}

void MixerState::interleave(const Columns<float>& block, std::uint32_t frames, float* out) const noexcept {
    const std::uint32_t first = delivered_;
    assert(first + frames <= pace_.block_frames);
    if (channels_ == 2) {
        const float* const left = block[0] + first;
        const float* const right = block[1] + first;
        for (std::size_t i = 0; i < frames; ++i) {
            out[2 * i] = left[i];
            out[2 * i + 1] = right[i];
        }
        return;
    }
    for (std::size_t channel = 0, stride = channels_; channel < stride; ++channel) {
        const float* const samples = block[channel] + first;
        for (std::size_t i = 0; i < frames; ++i) out[i * stride + channel] = samples[i];
    }
}

void MixerState::report() noexcept {
    Report& report = handover_.reports.draft();
    report.clock = clock_;
    report.settled_plan = settled_plan_;
    report.adoptions = adoptions_;
    pool_.write_cursors(report.cursors);
    handover_.reports.publish();
}

void MixerState::render(std::span<float> interleaved, bool offline, std::span<const Tap> taps) noexcept {
    const DenormalGuard guard;
    const auto began = std::chrono::steady_clock::now();
    const std::uint64_t clock_before = clock_;
    float* out = interleaved.data();
    for (std::size_t left = interleaved.size() / channels_; left > 0;) {
        if (delivered_ == pace_.block_frames) {
            mix_block(offline);
            delivered_ = 0;
        }
        const auto frames = std::uint32_t(std::min<std::size_t>(left, pace_.block_frames - delivered_));
        interleave(graph_.output(), frames, out);
        for (const Tap& tap : taps) interleave(tap.node->rows, frames, tap.interleaved + (out - interleaved.data()));
        delivered_ += frames;
        left -= frames;
        out += std::size_t{frames} * channels_;
    }
    std::fill_n(out, interleaved.size() % channels_, 0.0f);
    if (clock_ != clock_before) report();
    metering.end_render(std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count());
}

}  // namespace detail

void Mixer::render(std::span<float> interleaved) noexcept { state_.render(interleaved, false); }
Meters Mixer::read_meters() noexcept { return state_.metering.read(); }
bool Mixer::try_claim() noexcept { return !state_.claimed.exchange(true, std::memory_order_acquire); }
void Mixer::release_claim() noexcept { state_.claimed.store(false, std::memory_order_release); }

}  // namespace earful
