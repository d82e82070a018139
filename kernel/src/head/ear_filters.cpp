#include "head/ear_filters.hpp"

#include <algorithm>
#include <bit>

namespace earful::detail {
namespace {

// Outside these a measurement shows the loudspeaker and not the head, so the level at each end is held.
constexpr double kLowestMeasuredHz = 220;
constexpr double kHighestMeasuredHz = 20'000;
constexpr float kDeepestNotch = 1e-6f;  // -60 dB

// The ear follows the phase between the two sides only in this band.
constexpr int kLagFromHz = 200;
constexpr int kLagToHz = 1'500;
constexpr int kLagEveryHz = 100;

/// An error counts by the ear's bandwidth, which is in proportion to the frequency plus 230 Hz.
float fit_weight(double hz) {
    const double heard = std::clamp(hz, kLowestMeasuredHz, kHighestMeasuredHz);
    return float((hz > 17'000 ? 0.2 : 1) / (heard + 230));
}

}  // namespace

EarFilters::EarFilters(std::pmr::memory_resource* memory, const Measurements& head, std::uint32_t sample_rate,
                       std::size_t taps)
    : head_(head),
      rate_(sample_rate),
      taps_(taps),
      measured_(memory, std::bit_ceil(std::max<std::size_t>(head.frames, head.sample_rate / kLagEveryHz))),
      wanted_(memory, std::bit_ceil(8 * taps)),
      summed_(measured_.bins().size() + 1, memory),
      powers_(wanted_.bins().size(), memory),
      weights_(wanted_.bins().size(), memory),
      factor_(taps * taps, memory),
      solution_(taps, memory),
      probes_(memory) {
    for (std::size_t bin = 0; bin < weights_.size(); ++bin)
        weights_[bin] = fit_weight(double(bin) * rate_ / double(wanted_.size()));
    factor_weights();
    const double bin_hz = head.sample_rate / double(measured_.size());
    for (int hz = kLagFromHz; hz <= kLagToHz; hz += kLagEveryHz) {
        const auto bin = std::size_t(std::lround(hz / bin_hz));
        const double speed = 2 * std::numbers::pi * double(bin) * bin_hz;
        probes_.push_back({bin, speed, std::polar(1.0, -speed / rate_), {}});
    }
}

/// The normal equations of a weighted least-squares fit are the Toeplitz matrix of the weights' autocorrelation.
void EarFilters::factor_weights() noexcept {
    const std::span<float> correlation = std::span(powers_).first(taps_);
    std::copy(weights_.begin(), weights_.end(), wanted_.bins().begin());
    wanted_.synthesise(correlation);
    for (std::size_t row = 0; row < taps_; ++row) {
        for (std::size_t column = 0; column <= row; ++column) {
            double rest = correlation[row - column];
            for (std::size_t i = 0; i < column; ++i) rest -= factor_[row * taps_ + i] * factor_[column * taps_ + i];
            factor_[row * taps_ + column] = row == column ? std::sqrt(rest) : rest / factor_[column * taps_ + column];
        }
    }
}

/// The mean measured power across each wanted bin.
void EarFilters::take_powers() noexcept {
    const std::span<const Fourier::Bin> bins = measured_.bins();
    for (std::size_t bin = 0; bin < bins.size(); ++bin) summed_[bin + 1] = summed_[bin] + std::norm(bins[bin]);
    const double bin_hz = head_.sample_rate / double(measured_.size());
    const auto summed_to = [&](double hz) {
        const double at = hz / bin_hz + 0.5;
        const auto bin = std::size_t(at);
        return summed_[bin] + (at - double(bin)) * (summed_[bin + 1] - summed_[bin]);
    };

    const double spacing = rate_ / double(wanted_.size());
    const double width = std::max(spacing, bin_hz);
    const double highest = std::min(kHighestMeasuredHz, 0.45 * head_.sample_rate);
    for (std::size_t bin = 0; bin < powers_.size(); ++bin) {
        const double hz = std::clamp(double(bin) * spacing, kLowestMeasuredHz, highest);
        const double power = (summed_to(hz + width / 2) - summed_to(hz - width / 2)) * bin_hz / width;
        powers_[bin] = std::max(float(power), kDeepestNotch);
    }
}

/// Cutting the filter short would leave the bass up to 3 dB out, so the taps are fitted.
void EarFilters::fit(std::span<float> filter) noexcept {
    wanted_.set_minimum_phase(powers_);
    for (std::size_t bin = 0; bin < weights_.size(); ++bin) wanted_.bins()[bin] *= weights_[bin];
    wanted_.synthesise(filter);
    for (std::size_t row = 0; row < taps_; ++row) {
        double rest = filter[row];
        for (std::size_t i = 0; i < row; ++i) rest -= factor_[row * taps_ + i] * solution_[i];
        solution_[row] = rest / factor_[row * taps_ + row];
    }
    for (std::size_t row = taps_; row-- > 0;) {
        const double tap = solution_[row] / factor_[row * taps_ + row];
        for (std::size_t i = 0; i < row; ++i) solution_[i] -= factor_[row * taps_ + i] * tap;
        filter[row] = float(tap);
    }
}

/// The slope of a line through the phases. Each is unwrapped by the line through those below it.
double EarFilters::lag_of_excess() const noexcept {
    double lag = 0;
    double moment = 0;
    double squares = 0;
    for (const Probe& probe : probes_) {
        const double speed = probe.radians_per_second;
        moment += speed * (speed * lag + std::remainder(std::arg(probe.excess) - speed * lag, 2 * std::numbers::pi));
        squares += speed * speed;
        lag = moment / squares;
    }
    return lag;
}

double EarFilters::design(std::size_t direction, std::span<float> filters) noexcept {
    for (std::size_t ear = 0; ear < 2; ++ear) {
        const std::span<float> filter = filters.subspan(ear * taps_, taps_);
        measured_.analyse(head_.response(direction, ear));
        take_powers();
        fit(filter);
        for (Probe& probe : probes_) {
            std::complex<double> fitted;
            for (std::size_t tap = taps_; tap-- > 0;) fitted = fitted * probe.turn + double(filter[tap]);
            const std::complex<double> excess = std::complex<double>(measured_.bins()[probe.bin]) * std::conj(fitted);
            probe.excess = ear == 0 ? excess : probe.excess * std::conj(excess);
        }
    }
    return lag_of_excess() + double(head_.delays[2 * direction + 1] - head_.delays[2 * direction]) / head_.sample_rate;
}

}  // namespace earful::detail
