// From a measured pair of responses to what the mixer runs: a short filter for each ear, and the lag between them.
#pragma once

#include <vector>

#include "head/fourier.hpp"
#include "head/measurements.hpp"

namespace earful::detail {

/// The filters are of minimum phase, so they all begin at once, and those of neighbouring directions can be averaged.
/// Averaging the measured responses, which begin at different times, would cancel the treble.
class EarFilters {
public:
    EarFilters(std::pmr::memory_resource* memory, const Measurements& head, std::uint32_t sample_rate,
               std::size_t taps);

    /// Writes the left ear's taps and then the right's. Returns the seconds by which the right must then be delayed.
    double design(std::size_t direction, std::span<float> filters) noexcept;

private:
    void factor_weights() noexcept;
    void take_powers() noexcept;
    void fit(std::span<float> filter) noexcept;
    [[nodiscard]] double lag_of_excess() const noexcept;

    const Measurements& head_;
    const double rate_;
    const std::size_t taps_;
    Fourier measured_, wanted_;
    std::pmr::vector<double> summed_;           // of the measured powers, up to each bin
    std::pmr::vector<float> powers_, weights_;  // by wanted bin
    std::pmr::vector<double> factor_;           // Cholesky's, of the fit's normal equations
    std::pmr::vector<double> solution_;

    /// A frequency at which the lag is fitted.
    struct Probe {
        std::size_t bin;
        double radians_per_second;
        std::complex<double> turn;    // in a frame of the filter
        std::complex<double> excess;  // left over right, of what the filters lack
    };
    std::pmr::vector<Probe> probes_;
};

}  // namespace earful::detail
