#include "dsp/output_limiter.hpp"

#include <algorithm>
#include <cmath>

namespace earful::detail {

namespace {
constexpr double kHoldSeconds = 0.025;    // from one peak of a 20 Hz tone to the next, so that bass is not distorted
constexpr double kReleaseSeconds = 0.06;  // a time constant
}  // namespace

OutputLimiter::OutputLimiter(std::pmr::memory_resource* memory, const Kernels& kernels, const Pace& pace,
                             std::uint32_t channels, float ceiling, bool true_peak)
    : frames_(pace.block_frames),
      channels_(channels),
      window_(std::uint32_t(pace.frames(0.002))),
      margin_(true_peak ? 16 : 0),
      delay_(window_ + margin_ + (true_peak ? TruePeakDetector::kLatency : 0)),
      hold_(std::uint32_t(pace.frames(kHoldSeconds))),
      ceiling_(ceiling),
      release_(1 / (kReleaseSeconds * pace.sample_rate)),
      delayed_(memory, channels, delay_ + frames_),
      gains_(memory, frames_),
      needs_(memory, kRing),
      cuts_(memory, kRing) {
    if (true_peak) detector_.emplace(memory, kernels, channels, frames_);
}

float OutputLimiter::next_gain(float peak) noexcept {
    if (peak > ceiling_) {
        const double need = double(ceiling_) / peak;
        while (end_need_ > first_need_ && needs_[(end_need_ - 1) % kRing].gain >= need) --end_need_;
        needs_[end_need_++ % kRing] = {frame_, need};
        if (need < held_ * 1.02) release_frame_ = frame_ + hold_;
    }
    if (end_need_ > first_need_ && needs_[first_need_ % kRing].frame + window_ + std::uint64_t{2} * margin_ < frame_)
        ++first_need_;
    // Aiming a little past 1 gets there, so that afterwards the limiter again only delays.
    if (frame_ >= release_frame_) held_ += (1.001 - held_) * release_;
    held_ = std::min(held_, end_need_ > first_need_ ? needs_[first_need_ % kRing].gain : 1);

    cut_sum_ += cuts_[frame_ % kRing] = std::uint64_t((1 - held_) * kUnit);
    const auto gain = float(1 - double(cut_sum_) / (kUnit * (window_ + 1)));
    cut_sum_ -= cuts_[(frame_ - window_) % kRing];
    ++frame_;
    return gain;
}

void OutputLimiter::process(Columns<float>& block) noexcept {
    float* const gains = gains_.data();
    std::fill_n(gains, frames_, 0.0f);
    for (std::uint32_t channel = 0; channel < channels_; ++channel) {
        const float* const samples = block[channel];
        std::copy_n(samples, frames_, delayed_[channel] + delay_);
        if (detector_) {
            detector_->raise(channel, samples, ceiling_, gains);
        } else {
            for (std::uint32_t i = 0; i < frames_; ++i) gains[i] = std::max(gains[i], std::abs(samples[i]));
        }
    }
    for (std::uint32_t i = 0; i < frames_; ++i) gains[i] = next_gain(gains[i]);
    for (std::uint32_t channel = 0; channel < channels_; ++channel) {
        float* const old = delayed_[channel];
        float* const out = block[channel];
        // The clamp takes off rounding alone.
        for (std::uint32_t i = 0; i < frames_; ++i) out[i] = std::min(std::max(old[i] * gains[i], -ceiling_), ceiling_);
        std::copy_n(old + frames_, delay_, old);
    }
}

}  // namespace earful::detail
