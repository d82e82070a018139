#include "mixer/track_high_pass.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "mixer/track_filter.hpp"

namespace earful::detail {

TrackHighPass::TrackHighPass(const Format& format, const Kernels& kernels, TrackPool& pool) noexcept
    : kernels_(kernels),
      pool_(pool),
      frames_(format.pace.block_frames),
      fade_blocks_(format.pace.fade_blocks()),
      rate_octave_(std::log2(float(format.pace.sample_rate))),
      highest_octave_(std::log2(format.open_cutoff_hz())),
      sweep_(TrackFilter::kOctavesPerSecond * float(frames_) / float(format.pace.sample_rate)) {}

bool TrackHighPass::rings_on(Track& track) noexcept {
    HighPassState& state = track.high_pass;
    if (state.in_path() && std::abs(state.band) + std::abs(state.low) > TrackFilter::kRestingState) return true;
    state.band = 0;
    state.low = 0;
    if (!state.wanted) state = {};
    return false;
}

bool TrackHighPass::add(std::uint32_t index, const float* samples) noexcept {
    assert(count_ < kLanes);
    HighPassState& state = pool_.tracks[index].high_pass;
    if (!state.running) {  // it starts as if it had been following the signal
        state.running = true;
        state.octave = state.target_octave;
        state.band = 0;
        state.low = samples[0];
    }
    const float next = glide(state.octave, state.target_octave, pool_.blocks_left()[index]);
    state.octave = std::clamp(next, state.octave - sweep_, state.octave + sweep_);

    batch_.band[count_] = state.band;
    batch_.low[count_] = state.low;
    batch_.octave[count_] = std::min(state.octave, highest_octave_) - rate_octave_;
    if (samples != next_row()) std::copy_n(samples, frames_, next_row());
    if (!state.wanted || state.wet_blocks < fade_blocks_) std::copy_n(samples, frames_, dry_[count_]);
    tracks_[count_] = index;
    return ++count_ == kLanes;
}

std::uint32_t TrackHighPass::run() noexcept {
    const std::uint32_t count = count_;
    // Spare lanes run too, and would otherwise filter their own output again and again.
    for (std::uint32_t lane = count; lane < round_up(count, kLanes / 2); ++lane) {
        batch_.band[lane] = 0;
        batch_.low[lane] = 0;
        batch_.octave[lane] = highest_octave_ - rate_octave_;
        std::fill_n(batch_.rows[lane], frames_, 0.0f);
    }
    kernels_.high_pass(batch_, count, frames_);
    for (std::uint32_t lane = 0; lane < count; ++lane) {
        HighPassState& state = pool_.tracks[tracks_[lane]].high_pass;
        // Each by itself, since a constant input holds `low` while `band` dies away.
        const auto flushed = [](float value) { return std::abs(value) < TrackFilter::kFlushedState ? 0 : value; };
        state.band = flushed(batch_.band[lane]);
        state.low = flushed(batch_.low[lane]);
        if (!state.wanted || state.wet_blocks < fade_blocks_) crossfade(lane, state);
    }
    count_ = 0;
    return count;
}

void TrackHighPass::crossfade(std::uint32_t lane, HighPassState& state) noexcept {
    assert(state.in_path());
    const float before = float(state.wet_blocks) / float(fade_blocks_);
    const float step = (state.wanted ? 1.0f : -1.0f) / float(fade_blocks_ * frames_);
    float* const wet = batch_.rows[lane];
    const float* const dry = dry_[lane];
    for (int i = 0, frames = int(frames_); i < frames; ++i) {
        wet[i] = dry[i] + (wet[i] - dry[i]) * (before + step * float(i));
    }
    state.wet_blocks = std::uint16_t(state.wanted ? state.wet_blocks + 1 : state.wet_blocks - 1);
    state.running = state.wet_blocks > 0;
}

}  // namespace earful::detail
