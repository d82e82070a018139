// The binaural kernel's reference, a frame and a tap at a time.
#include <array>

#include "simd/binaural.hpp"
#include "simd/scalar.hpp"

namespace earful::detail::scalar {
namespace {

float head_tap(const HeadFilter& filter, std::size_t first, std::size_t tap) {
    float sum = tap == 0 ? filter.direct : 0;
    for (std::size_t corner = 0; corner < 3; ++corner)
        sum += filter.weights[corner] * filter.corners[corner][first + tap];
    return sum;
}

float delayed_sample(const BinauralArgs& a, const EarPath& ear, const float* in, std::int32_t frame) {
    constexpr std::int32_t kSpan = kDelaySpan;
    constexpr std::int32_t kPhaseUnit = 1 << (kDelayFractionBits - kDelayPhaseBits);
    const std::int32_t centre = (frame + kSpan / 2) / kSpan * kSpan;
    std::int32_t middle = ear.delay + ear.delay_step * centre;
    if (centre == 0) middle = ear.first_delay;
    if (centre == std::int32_t(a.frames)) middle = ear.last_delay;
    const std::int32_t anchor = (middle + kPhaseUnit / 2) >> (kDelayFractionBits - kDelayPhaseBits);
    const float rest = float(ear.delay + ear.delay_step * frame - anchor * kPhaseUnit) / (1 << kDelayFractionBits);
    const DelayPhase& phase = a.phases[anchor & ((1 << kDelayPhaseBits) - 1)];
    const float* const newest = in + frame - (anchor >> kDelayPhaseBits);
    float sum = 0;
    for (std::size_t tap = 0; tap < kDelayTaps; ++tap)
        sum += (phase.values[tap] + rest * phase.slopes[tap]) * *(newest - tap);
    return sum;
}

}  // namespace

void binaural(const BinauralArgs& a) noexcept {
    float* const input = a.rows->input + BinauralRows::kLead;
    float* const delayed = a.rows->delayed + BinauralRows::kLead;
    const float slope = (a.gain_after - a.gain_before) / float(a.frames);
    for (std::uint32_t i = 0; i < a.frames; ++i) input[i] = a.samples[i] * (a.gain_before + slope * float(i));

    for (std::size_t side = 0; side < 2; ++side) {
        const EarPath& ear = a.ears[side];
        if (ear.out == nullptr) continue;
        for (std::uint32_t i = 0; ear.interpolated && i < a.frames + kDelaySpan / 2; ++i)
            delayed[i] = delayed_sample(a, ear, input, std::int32_t(i));
        const float* const in = ear.interpolated ? delayed : input;
        for (std::uint32_t span = 0; span < a.frames + kDelaySpan + a.taps; span += kEarFilterSpan) {
            const float share = (float(span) + 0.5f * kEarFilterSpan) / float(a.frames);
            std::array<float, kEarFilterSpan> sums{};
            for (std::size_t tap = 0; tap < a.taps; ++tap) {
                const float before = head_tap(*a.before, side * a.taps, tap);
                const float weight = before + share * (head_tap(*a.after, side * a.taps, tap) - before);
                const float* const samples = in + span - tap;
                for (std::size_t i = 0; i < kEarFilterSpan; ++i) sums[i] += weight * samples[i];
            }
            for (std::size_t i = 0; i < kEarFilterSpan; ++i) ear.out[span + i] += sums[i];
        }
    }
}

}  // namespace earful::detail::scalar
