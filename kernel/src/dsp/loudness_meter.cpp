#include "dsp/loudness_meter.hpp"

#include <cmath>
#include <limits>
#include <numeric>

namespace earful::detail {

KWeighting::KWeighting(std::uint32_t sample_rate, std::uint32_t channels) noexcept {
    // The standard gives coefficients for 48 kHz. These are the analogue filters whose bilinear transforms they are.
    const double shelf_gain = std::pow(10.0, 3.999843853973347 / 20);
    const double shelf_damping = 1 / 0.7071752369554196;
    const double shelf_middle = std::pow(shelf_gain, 0.4996667741545416);
    shelf_ = StateVariableFactors({StateVariableTuning::warp_at(1681.974450955533, sample_rate), shelf_damping,
                                   shelf_gain, shelf_damping * (shelf_middle - shelf_gain), 1 - shelf_gain});
    const double damping = 1 / 0.5003270373238773;
    const double gain = 1.004994898714688;  // the standard's high-pass is not normalised
    high_pass_ = StateVariableFactors(
        {StateVariableTuning::warp_at(38.13547087602444, sample_rate), damping, gain, -damping * gain, -gain});

    // The surround pair counts 1.5 dB more (in 7.1, the one at the sides), and the LFE not at all.
    weights_.fill(1);
    if (channels >= 6) weights_[3] = 0;
    if (channels >= 4) weights_[channels - 2] = weights_[channels - 1] = 1.41;
}

double KWeighting::add(std::uint32_t channel, const float* samples, std::size_t frames, std::size_t stride) noexcept {
    if (weights_[channel] == 0) return 0;
    auto [shelf, high_pass] = states_[channel];
    double energy = 0;
    for (std::size_t i = 0; i < frames; ++i) {
        const double weighted = high_pass.step(high_pass_, shelf.step(shelf_, samples[i * stride]));
        energy += weighted * weighted;
    }
    shelf.settle();
    high_pass.settle();
    states_[channel] = {shelf, high_pass};
    return weights_[channel] * energy;
}

double KWeighting::loudness(double power) noexcept {
    return power > 0 ? 10 * std::log10(power) - 0.691 : -std::numeric_limits<double>::infinity();
}

LoudnessMeter::LoudnessMeter(std::pmr::memory_resource* memory, std::uint32_t sample_rate, std::uint32_t channels,
                             std::uint32_t block_frames)
    : weighting_(sample_rate, channels),
      channels_(channels),
      frames_(block_frames),
      window_blocks_(0.4 * sample_rate / block_frames),
      blocks_(std::uint32_t(std::ceil(window_blocks_))),
      energies_(memory, blocks_),
      silent_blocks_(blocks_) {}

void LoudnessMeter::add_block(const float* const* rows) noexcept {
    double energy = 0;
    if (rows == nullptr) weighting_.clear();
    for (std::uint32_t c = 0; rows != nullptr && c < channels_; ++c) energy += weighting_.add(c, rows[c], frames_);
    energies_[oldest_] = energy;
    oldest_ = (oldest_ + 1) % blocks_;
    silent_blocks_ = energy > 0 ? 0 : std::min(silent_blocks_ + 1, blocks_);
}

float LoudnessMeter::momentary() const noexcept {
    const double sum = std::reduce(energies_.data(), energies_.data() + blocks_);
    const double past_window = energies_[oldest_] * (blocks_ - window_blocks_);
    return float(KWeighting::loudness((sum - past_window) / (window_blocks_ * frames_)));
}

}  // namespace earful::detail
