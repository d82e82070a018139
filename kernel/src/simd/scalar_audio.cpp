// The reference for the kernels that work on samples, and the scalar table.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "simd/effect_kernels.hpp"
#include "simd/scalar.hpp"

namespace earful::detail {
namespace scalar {
namespace {

template <class Value>
bool within(const Value* values, std::size_t count, float bound) noexcept {
    return std::all_of(values, values + count, [&](Value value) { return std::abs(float(value)) <= bound; });
}

/// Calls sample(the frame at the cursor, the cursor's fraction) for each output frame.
template <class Args, class Sample>
void resample(const Args& a, Sample sample) {
    for (std::uint32_t i = 0; i < a.frames; ++i) {
        const std::uint64_t cursor = a.fraction + i * a.step;
        a.out[i] = sample(a.source + (cursor >> 32), std::uint32_t(cursor));
    }
}

float unit(std::uint32_t fraction) { return float(fraction) * 0x1p-32f; }

void linear(const ResampleArgs& args) noexcept {
    resample(args, [](const float* x, std::uint32_t fraction) { return x[0] + (x[1] - x[0]) * unit(fraction); });
}

void cubic(const ResampleArgs& args) noexcept {
    resample(args, [](const float* x, std::uint32_t fraction) {
        const float t = unit(fraction);
        const float third = 3 * (x[0] - x[1]) + x[2] - x[-1];
        const float second = 2 * x[-1] - 5 * x[0] + 4 * x[1] - x[2];
        return x[0] + 0.5f * t * (x[1] - x[-1] + t * (second + t * third));
    });
}

void sinc(const ResampleArgs& args) noexcept {
    resample(args, [table = *args.sinc](const float* x, std::uint32_t fraction) {
        const std::size_t taps = table.taps;
        const float* const row = table.rows + (fraction >> (32 - table.phase_bits)) * 2 * taps;
        const float between = unit(fraction << table.phase_bits);
        x -= taps / 2 - 1;
        float sum = 0;
        for (std::size_t tap = 0; tap < taps; ++tap) {
            const float* const weight = row + tap / 4 * 8 + tap % 4;
            sum += x[tap] * (weight[0] + between * weight[4]);
        }
        return sum;
    });
}

void sinc_int16(const ResampleInt16Args& args) noexcept {
    const float scale = args.scale * args.sinc->int16_tap_value;
    resample(args, [table = *args.sinc, scale](const std::int16_t* x, std::uint32_t fraction) {
        const std::size_t taps = table.taps;
        const std::int16_t* const row = table.int16_rows + (fraction >> (32 - kInt16PhaseBits)) * 2 * taps;
        // From the phase's middle, in 65536ths. It is odd, so that its products are always rounded, as the taps expect.
        const std::int32_t way = (std::int32_t((fraction << kInt16PhaseBits) >> 16) - 32768) | 1;
        x -= taps / 2 - 1;
        std::int64_t sum = 0;
        for (std::size_t tap = 0; tap < taps; ++tap)
            sum += std::int64_t{x[tap]} * (row[tap] + (row[taps + tap] * way >> 16));
        return float(sum) * scale;
    });
}

void widen(const std::int16_t* in, const void* /*next*/, float scale, float* out, std::size_t count) noexcept {
    for (std::size_t i = 0; i < count; ++i) out[i] = float(in[i]) * scale;
}

void glide(const float* before, const float* target, const float* blocks_left, float* after,
           std::size_t count) noexcept {
    for (std::size_t i = 0; i < count; ++i) {
        after[i] = blocks_left[i] > 1 ? before[i] + (target[i] - before[i]) / blocks_left[i] : target[i];
    }
}

void ramp(const RampArgs& a, const float* in, float* out, std::uint32_t frames) noexcept {
    for (std::uint32_t i = 0; i < frames; ++i) {
        const float progress = std::clamp(a.progress + float(i) * a.progress_step, 0.0f, 1.0f);
        float level = a.from + a.span * progress;
        if (a.equal_power) {
            constexpr float kQuarterTurn = std::numbers::pi_v<float> / 2;
            level = std::hypot(a.from * std::sin((1 - progress) * kQuarterTurn),
                               (a.from + a.span) * std::sin(progress * kQuarterTurn));
        }
        out[i] = in[i] * (level + (a.residue + float(i) * a.residue_step));
    }
}

template <bool HighPass>
void filter(FilterBatch& batch, std::uint32_t rows, std::uint32_t frames) noexcept {
    for (std::uint32_t row = 0; row < rows; ++row) {
        const double g = std::tan(std::numbers::pi * std::exp2(double(batch.octave[row])));
        const double damping = 1 / (1 + g * (g + std::numbers::sqrt2));
        double band = batch.band[row];
        double low = batch.low[row];
        for (std::uint32_t i = 0; i < frames; ++i) {
            const double band_now = damping * (band + g * (batch.rows[row][i] - low));
            const double low_now = low + g * band_now;
            band = 2 * band_now - band;
            low = 2 * low_now - low;
            const double high_now = batch.rows[row][i] - std::numbers::sqrt2 * band_now - low_now;
            batch.rows[row][i] = float(HighPass ? high_now : low_now);
        }
        batch.band[row] = float(band);
        batch.low[row] = float(low);
    }
}

void mix(const MixArgs& a, const MixInput* inputs, std::uint32_t count) noexcept {
    for (const MixInput* input = inputs; input < inputs + count; ++input) {
        for (std::uint32_t c = 0; c < a.channels; ++c) {
            const float before = a.before[c][input->track] * input->level_before;
            const float slope = (a.after[c][input->track] * input->level_after - before) / float(a.frames);
            for (std::uint32_t i = 0; i < a.frames; ++i) a.out[c][i] += input->samples[i] * (before + slope * float(i));
        }
    }
}

float meter(const float* row, std::uint32_t frames, float& peak) noexcept {
    float energy = 0;
    for (std::uint32_t i = 0; i < frames; ++i) {
        peak = std::max(peak, std::abs(row[i]));
        energy += row[i] * row[i];
    }
    return energy;
}

constexpr Kernels kTable{Isa::scalar,
                         rolloff,
                         measure,
                         seek,
                         pan,
                         swarm,
                         split_points<float>,
                         within<float>,
                         within<double>,
                         linear,
                         cubic,
                         sinc,
                         sinc_int16,
                         widen,
                         glide,
                         ramp,
                         filter<false>,
                         filter<true>,
                         mix,
                         binaural,
                         meter,
                         &kScalarEffectKernels};

}  // namespace
}  // namespace scalar

constinit const Kernels kScalarKernels = scalar::kTable;

}  // namespace earful::detail
