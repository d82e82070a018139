#include "mixer/sinc_bank.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>
#include <span>
#include <utility>

namespace earful::detail {
namespace {

struct SincDesign {
    double top_step;
    std::uint32_t taps;
    std::uint32_t phase_bits = kInt16PhaseBits;  // a lower cutoff is smoother between frames, so it needs fewer phases
};

constexpr double kSlowStep = 0.7;

constexpr auto kFloatDesigns = std::to_array<SincDesign>({{kSlowStep, 16, 6},
                                                          {1.25, 12, 6},
                                                          {1.36, 16, 6},
                                                          {1.5, 20, 6},
                                                          {1.75, 24, 6},
                                                          {2, 28, 6},
                                                          {2.4, 32, 5},
                                                          {3, 40, 5},
                                                          {3.5, 48, 5},
                                                          {4, 56, 5},
                                                          {5, 68, 4},
                                                          {6, 80, 4},
                                                          {8, 112, 4},
                                                          {10, 136, 3},
                                                          {12, 164, 3},
                                                          {16, 224, 3},
                                                          {24, 336, 2},
                                                          {40, 560, 2},
                                                          {64, 896, 1}});
constexpr auto kInt16Designs =
    std::to_array<SincDesign>({{kSlowStep, 16}, {1.25, 16}, {1.36, 16}, {1.75, 32}, {2, 32}, {2.4, 32}});
constexpr std::uint32_t kMostTaps = kFloatDesigns.back().taps;
constexpr std::uint32_t kMostInt16Taps = kInt16Designs.back().taps;
static_assert(kMostTaps / 2 <= kMaxReach && kFloatDesigns.back().top_step == limits::kMaxStep);

constexpr double kBeta = 7.7;             // sidelobes 78 dB down
constexpr double kHalfTransition = 2.45;  // from the cutoff to the stop band, in cycles over the filter's length

/// The slow filter's response at each 16th of the clip's rate. A windowed sinc would need 24 taps for what this does
/// in 16. A linear program found the values that make the largest image least: it is 74.6 dB down for tones up to 0.4
/// of the rate, 85 up to 0.24 and 88 up to 0.1. The level is held within 0.05 dB up to 0.24, 0.3 dB up to 0.39 and
/// 0.44 dB at 0.4, and the impulse response to 0 at its ends.
constexpr std::array kSlowResponse{1.0,         1.00073413,  0.99886368, 1.00374335, 0.99071287,
                                   1.00233859,  1.02175024,  0.71702106, 0.22945736, 0.01726126,
                                   -0.00002504, -0.00017108, 0.00009136, -0.00007684};

double slow_impulse(double x) {
    const double turn = std::cos(2 * std::numbers::pi * x / 16);
    double before = 1;
    double cosine = turn;
    double sum = kSlowResponse[0];
    for (const double level : std::span(kSlowResponse).subspan(1)) {
        sum += 2 * level * cosine;
        before = std::exchange(cosine, 2 * turn * cosine - before);
    }
    return sum;
}

/// In cycles a clip frame. Up to a step of 1.25 nothing in a clip can alias below the limit, so only images matter.
double cutoff(const SincDesign& design) {
    return design.top_step <= 1.25 ? 0.475 : 0.625 / design.top_step - kHalfTransition / design.taps;
}

double bessel_i0(double x) {
    double sum = 1;
    double term = 1;
    for (int k = 1; term > 1e-10 * sum; ++k) {
        term *= x * x / (4.0 * k * k);
        sum += term;
    }
    return sum;
}

double kaiser_impulse(const SincDesign& design, double x) {
    const double half = design.taps / 2.0;
    const double angle = 2 * std::numbers::pi * cutoff(design) * x;
    // Less its pedestal, the window reaches 0 at its ends, and the filter has no step as a frame enters or leaves.
    const double window = bessel_i0(kBeta * std::sqrt(std::max(0.0, 1 - x * x / (half * half)))) - 1;
    return window * (angle == 0 ? 1 : std::sin(angle) / angle);
}

/// Scaled to a sum of 1, so that the level does not flutter with the phase.
void design_phase(const SincDesign& design, double phase, std::span<double> taps) {
    for (std::size_t tap = 0; tap < taps.size(); ++tap) {
        const double x = double(tap) - (design.taps / 2.0 - 1) - phase;
        taps[tap] = design.top_step == kSlowStep ? slow_impulse(x) : kaiser_impulse(design, x);
    }
    const double sum = std::accumulate(taps.begin(), taps.end(), 0.0);
    for (double& tap : taps) tap /= sum;
}

/// Calls use(the taps at a phase's start, those at its end) for each phase in turn.
template <class Use>
void for_each_phase(const SincDesign& design, Use use) {
    std::array<double, kMostTaps> first{};
    std::array<double, kMostTaps> second{};
    std::span<double> start(first.data(), design.taps);
    std::span<double> end(second.data(), design.taps);
    design_phase(design, 0, start);
    for (std::uint32_t phase = 1, phases = 1U << design.phase_bits; phase <= phases; ++phase) {
        design_phase(design, double(phase) / phases, end);
        use(start, end);
        std::swap(start, end);
    }
}

std::size_t size_of(const SincDesign& design) { return std::size_t{2} * design.taps << design.phase_bits; }

std::size_t size_of(std::span<const SincDesign> designs) {
    std::size_t size = 0;
    for (const SincDesign& design : designs) size += size_of(design);
    return size;
}

SincTable fill_floats(const SincDesign& design, float* rows) {
    float* row = rows;
    for_each_phase(design, [&](std::span<const double> start, std::span<const double> end) {
        for (std::size_t tap = 0; tap < design.taps; ++tap) {
            row[tap / 4 * 8 + tap % 4] = float(start[tap]);
            row[tap / 4 * 8 + tap % 4 + 4] = float(end[tap] - start[tap]);
        }
        row += std::size_t{2} * design.taps;
    });
    return {rows, design.taps, design.phase_bits};
}

/// What a tap of 1 becomes: as much as lets each tap fit 16 bits, and their products with full-scale samples of the
/// worst signs fit 32. The largest tap is at phase 0, and the largest sum near 1/2.
double int16_unit(const SincDesign& design) {
    std::array<double, kMostInt16Taps> taps{};
    double unit = std::numeric_limits<double>::infinity();
    for (const double phase : {0.0, 0.25, 0.5}) {
        design_phase(design, phase, std::span(taps).first(design.taps));
        double magnitudes = 0;
        for (const double tap : taps) magnitudes += std::abs(tap);
        unit = std::min({unit, 32'700 / std::ranges::max(taps), 65'000 / magnitudes});
    }
    return std::floor(unit);
}

/// Keeps the sum, by rounding the other way those that are nearest to half-way.
void round_together(std::span<const double> exact, std::int16_t* rounded) {
    long excess = -std::lround(std::accumulate(exact.begin(), exact.end(), 0.0));
    for (std::size_t i = 0; i < exact.size(); ++i) {
        rounded[i] = std::int16_t(std::lround(exact[i]));
        excess += rounded[i];
    }
    for (const int way = excess > 0 ? 1 : -1; excess != 0; excess -= way) {
        std::size_t furthest = 0;
        for (std::size_t i = 1; i < exact.size(); ++i) {
            if (way * (rounded[i] - exact[i]) > way * (rounded[furthest] - exact[furthest])) furthest = i;
        }
        rounded[furthest] = std::int16_t(rounded[furthest] - way);
    }
}

SincTable fill_int16(const SincDesign& design, std::int16_t* rows) {
    const double unit = int16_unit(design);
    std::int16_t* row = rows;
    for_each_phase(design, [&](std::span<const double> start, std::span<const double> end) {
        std::array<double, kMostInt16Taps> room{};
        const std::span<double> exact(room.data(), design.taps);
        std::int16_t* const rises = row + design.taps;
        for (std::size_t tap = 0; tap < design.taps; ++tap) exact[tap] = (end[tap] - start[tap]) * unit;
        round_together(exact, rises);
        // The kernels round a rise's share down, which loses a half on average.
        for (std::size_t tap = 0; tap < design.taps; ++tap)
            exact[tap] = (start[tap] + end[tap]) / 2 * unit + (rises[tap] != 0 ? 0.5 : 0);
        round_together(exact, row);
        row += std::size_t{2} * design.taps;
    });
    return {nullptr, design.taps, design.phase_bits, rows, float(1 / unit)};
}

}  // namespace

void SincBank::build() {
    const auto fill_bands = [](auto& bands, const auto& designs, auto& rows, auto fill) {
        static_assert(std::tuple_size_v<std::decay_t<decltype(bands)>> ==
                      std::tuple_size_v<std::decay_t<decltype(designs)>>);
        rows.grow(size_of(designs));
        auto* row = rows.data();
        for (std::size_t i = 0; i < bands.size(); ++i) {
            bands[i] = {Cursor(designs[i].top_step * kOneFrame), fill(designs[i], row)};
            row += size_of(designs[i]);
        }
    };
    fill_bands(float_bands_, kFloatDesigns, float_rows_, fill_floats);
    fill_bands(int16_bands_, kInt16Designs, int16_rows_, fill_int16);
    float_bands_.back().top_step = std::numeric_limits<Cursor>::max();  // ends every search
    // A pitch is a float, so a step that is meant to be 0.7 may be a little more.
    float_bands_.front().top_step += kOneFrame >> 20;
    int16_bands_.front().top_step += kOneFrame >> 20;
}

}  // namespace earful::detail
