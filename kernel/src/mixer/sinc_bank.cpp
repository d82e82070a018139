#include "mixer/sinc_bank.hpp"

#include <cmath>
#include <numbers>

namespace earful::detail {
namespace {

struct Band {
    double top_step;
    std::uint32_t taps;
    std::uint32_t phase_bits;  // a lower cutoff is smoother between frames, so it needs fewer phases
};

constexpr std::array kDesign{
    Band{1.25, 12, 6}, Band{1.36, 16, 6}, Band{1.5, 20, 6}, Band{1.75, 24, 6}, Band{2, 28, 6},   Band{2.4, 32, 5},
    Band{3, 40, 5},    Band{3.5, 48, 5},  Band{4, 56, 5},   Band{5, 68, 4},    Band{6, 80, 4},   Band{8, 112, 4},
    Band{10, 136, 3},  Band{12, 164, 3},  Band{16, 224, 3}, Band{24, 336, 2},  Band{40, 560, 2}, Band{64, 896, 1}};
constexpr std::uint32_t kMostTaps = kDesign.back().taps;
static_assert(kMostTaps / 2 <= kMaxReach && kDesign.back().top_step == limits::kMaxStep);

constexpr double kBeta = 7.7;             // sidelobes 78 dB down
constexpr double kHalfTransition = 2.45;  // from the cutoff to the stop band, in cycles over the filter's length

/// In cycles a clip frame. Up to a step of 1.25 nothing in a clip can alias below the limit, so only images matter.
double cutoff(const Band& band) {
    return band.top_step <= 1.25 ? 0.475 : 0.625 / band.top_step - kHalfTransition / band.taps;
}

double bessel_i0(double x) {
    double sum = 1, term = 1;
    for (int k = 1; term > 1e-10 * sum; ++k) {
        term *= x * x / (4.0 * k * k);
        sum += term;
    }
    return sum;
}

/// Scaled to a sum of 1, so that the level does not flutter with the phase.
void design_phase(const Band& band, double phase, double* taps) {
    const double half = band.taps / 2.0;
    double sum = 0;
    for (std::uint32_t tap = 0; tap < band.taps; ++tap) {
        const double x = tap - (half - 1) - phase;
        const double angle = 2 * std::numbers::pi * cutoff(band) * x;
        // Less its pedestal, the window reaches 0 at its ends, and the filter has no step as a frame enters or leaves.
        const double window = bessel_i0(kBeta * std::sqrt(std::max(0.0, 1 - x * x / (half * half)))) - 1;
        sum += taps[tap] = window * (angle == 0 ? 1 : std::sin(angle) / angle);
    }
    for (std::uint32_t tap = 0; tap < band.taps; ++tap) taps[tap] /= sum;
}

}  // namespace

void SincBank::build() {
    static_assert(kDesign.size() == kBands);
    std::size_t size = 0;
    for (const Band& band : kDesign) size += std::size_t{2} * band.taps << band.phase_bits;
    rows_.grow(size);

    float* row = rows_.data();
    for (std::size_t index = 0; index < kBands; ++index) {
        const Band& band = kDesign[index];
        top_step_[index] = Cursor(band.top_step * kOneFrame);
        tables_[index] = {row, band.taps, band.phase_bits};
        std::array<double, kMostTaps> taps{}, next{};
        design_phase(band, 0, next.data());
        for (std::uint32_t phase = 1, phases = 1U << band.phase_bits; phase <= phases; ++phase) {
            std::copy_n(next.begin(), band.taps, taps.begin());
            design_phase(band, double(phase) / phases, next.data());
            for (std::size_t tap = 0; tap < band.taps; ++tap) {
                row[tap / 4 * 8 + tap % 4] = float(taps[tap]);
                row[tap / 4 * 8 + tap % 4 + 4] = float(next[tap] - taps[tap]);
            }
            row += std::size_t{2} * band.taps;
        }
    }
}

}  // namespace earful::detail
