// The effects' kernels in plain C++: the vector ones' reference.
#include <algorithm>
#include <array>
#include <cmath>

#include "simd/effect_kernels.hpp"

namespace earful::detail {
namespace scalar_effects {
namespace {

float value_at(Ramp ramp, std::uint32_t frame, std::uint32_t frames) noexcept {
    return ramp.before + (ramp.after - ramp.before) * (float(frame) / float(frames));
}

void weigh(const WeighedRow* rows, std::uint32_t count, float* out, std::uint32_t frames) noexcept {
    for (std::uint32_t i = 0; i < frames; ++i) {
        float sum = kSubnormalSink;
        for (std::uint32_t r = 0; r < count; ++r) sum += rows[r].samples[i] * value_at(rows[r].gain, i, frames);
        out[i] = sum - kSubnormalSink;
    }
}

void diffuse(const DiffuseArgs& a, std::uint32_t frames) noexcept {
    for (std::uint32_t side = 0; side < kReverbSides; ++side) {
        for (std::uint32_t i = 0; i < frames; ++i) {
            float x = a.in[side][i] * value_at(a.gain, i, frames) + kDiffuserBias;
            for (const Diffuser& stage : a.stages[side]) {
                const float old = stage.delayed[i] * value_at(stage.damping, i, frames);
                const float fed = old * kDiffusion + x;
                stage.head[i] = stage.mirror[i] = fed;
                x = old - kDiffusion * fed;
            }
            a.out[side][i] = (x + kBiasSink) - kBiasSink;
        }
    }
}

void butterflies(float* x, std::uint32_t span) noexcept {
    for (std::uint32_t line = 0; line < kReverbLines; ++line) {
        if ((line & span) != 0) continue;
        const float difference = x[line] - x[line + span];
        x[line] += x[line + span];
        x[line + span] = difference;
    }
}

void absorb(const AbsorbArgs& a, ReverbFrames& out, std::uint32_t frames) noexcept {
    ShelfStates& s = *a.states;
    for (std::uint32_t i = 0; i < frames; ++i) {
        for (std::uint32_t line = 0; line < kReverbLines; ++line) {
            const auto zero = [&](std::size_t k) {
                return value_at({a.before->factors[k][line], a.after->factors[k][line]}, i, frames);
            };
            const float x = a.lines[line][i];
            const float shelved =
                x + zero(ShelfZeros::kLowBand) * s.band[line] + zero(ShelfZeros::kLowLevel) * s.low[line];
            if (a.low_shelf) {
                const float error = x - s.low[line];
                s.low[line] += a.poles.low_push * s.band[line];
                s.band[line] = a.poles.low_keep * s.band[line] + error;
            }

            const float now = shelved + a.poles.high_far * s.far[line] + a.poles.high_near * s.near[line];
            out[i][line] = zero(ShelfZeros::kHighFar) * s.far[line] + zero(ShelfZeros::kHighNear) * s.near[line] +
                           zero(ShelfZeros::kHighNow) * now;
            s.far[line] = s.near[line];
            s.near[line] = now;
        }
        butterflies(out[i], kReverbHalf);
    }
}

void scatter(const ScatterArgs& a, const ReverbFrames& absorbed, ReverbRows& rows, std::uint32_t frames) noexcept {
    for (std::uint32_t i = 0; i < frames; ++i) {
        std::array x = std::to_array(absorbed[i]);
        for (std::uint32_t span = 1; span < kReverbHalf; span *= 2) butterflies(x.data(), span);
        for (std::uint32_t line = 0; line < kReverbLines; ++line) {
            const float input = (kInvertedLines >> line & 1) != 0 ? -a.in[line % 2][i] : a.in[line % 2][i];
            const float partner = line % 2 == 0 ? x[line + 1] : -x[line - 1];
            a.heads[line][i] = value_at(a.cosine[line / 2], i, frames) * x[line] + input +
                               value_at(a.sine[line / 2], i, frames) * partner;
            if (line >= kReverbHalf) rows[line - kReverbHalf][i] = x[line];
        }
    }
}

void knee(const KneeArgs& a, float* reduction, std::uint32_t frames) noexcept {
    for (std::uint32_t i = 0; i < frames; ++i) {
        float peak = 1e-30f;
        for (std::uint32_t c = 0; c < a.channels; ++c) peak = std::max(peak, std::abs(a.rows[c][i]));
        const float width = value_at(a.width, i, frames);
        const float over = std::log2(peak) - value_at(a.threshold, i, frames);
        const float past_foot = over + width / 2;
        const float excess = over >= width / 2 ? over : past_foot <= 0 ? 0 : past_foot * past_foot / (2 * width);
        reduction[i] = value_at(a.slope, i, frames) * excess;
    }
}

void amplify(const float* levels, float* const* rows, std::uint32_t channels, std::uint32_t frames) noexcept {
    for (std::uint32_t i = 0; i < frames; ++i) {
        const float gain = std::exp2(levels[i]);
        for (std::uint32_t c = 0; c < channels; ++c) rows[c][i] *= gain;
    }
}

constexpr EffectKernels kTable{weigh, diffuse, absorb, scatter, knee, amplify};

}  // namespace
}  // namespace scalar_effects

constinit const EffectKernels kScalarEffectKernels = scalar_effects::kTable;

}  // namespace earful::detail
