#include "dsp/reverb_design.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace earful::detail {
namespace {

constexpr double kTunedRate = 48'000;  // of the lengths below, which are primes
// A line and the one eight after it are a short and a long one. The speakers' rows of the matrix differ only within
// such eights, so they stay uncorrelated although short lines come out louder.
constexpr std::array<std::uint32_t, kReverbLines> kLineLengths{751,  827,  919,  1013, 1109, 1229, 1361, 1657,
                                                               3623, 3299, 2971, 2689, 2437, 2221, 2011, 1823};
constexpr std::uint32_t kDiffuserLengths[kReverbSides][kDiffusers]{{59, 103, 179, 293, 139}, {67, 113, 163, 271, 151}};

// They fill the time before the tail begins. Left and right are never within 1 ms of each other, where the ear would
// fuse them, and no two speakers repeat a difference.
constexpr float kReflectionMs[kReverbSpeakers][kReflections]{
    {0.0f, 4.9f, 7.6f, 12.9f, 15.7f, 21.3f},  {1.3f, 3.4f, 9.5f, 11.2f, 17.9f, 19.9f},
    {2.2f, 5.6f, 8.4f, 10.3f, 16.6f, 22.4f},  {0.6f, 6.4f, 8.9f, 14.1f, 17.1f, 19.0f},
    {2.7f, 4.1f, 10.6f, 13.6f, 14.9f, 20.7f}, {1.7f, 6.9f, 8.0f, 12.1f, 18.5f, 21.8f},
    {0.9f, 4.5f, 10.0f, 14.5f, 16.2f, 18.2f}};
constexpr std::array<float, kReflections> kMeanReflectionMs{0.7f, 4.2f, 8.6f, 12.1f, 16.8f, 20.6f};
// As loud as one line's first arrival, so that energy arrives evenly from the first reflection on. Then each band's
// energy is in proportion to its decay time, as in a room.
constexpr float kReflectionEnergy = 0.065f;

constexpr double kLowCrossoverHz = 250;
constexpr double kHighCrossoverHz = 4'000;
// A pass loses at most 60 dB. That bounds a shelf's boost, so that the two shelves' skirts cannot multiply to 1.
constexpr float kLeastPassGain = 1e-3f;

std::uint32_t chunk_at(std::uint32_t sample_rate) noexcept { return sample_rate >= 32'000 ? kReverbChunk : 32; }
std::uint32_t nearest_frame(double frames) noexcept { return std::uint32_t(std::lrint(frames)); }

/// The gain of a delay, in a room that falls 60 dB in `decay` of the same unit.
float surviving(float delay, float decay) noexcept { return std::exp(-6.9077553f * delay / decay); }

/// high s^2 + sqrt(2 high low) s + low, after the bilinear transform. Over the same with both at 1 it is a shelf whose
/// power is a crossfade of low^2 and high^2, and so never above either.
std::array<double, 3> shelf_section(double warp, double low, double high) noexcept {
    const double middle = std::sqrt(2 * low * high) * warp;
    const double lowest = low * warp * warp;
    return {high + middle + lowest, 2 * (lowest - high), high - middle + lowest};
}

double warp_of(double hz, std::uint32_t rate) noexcept { return std::tan(std::numbers::pi * std::min(hz / rate, 0.4)); }

}  // namespace

ReverbTaps::ReverbTaps(std::uint32_t sample_rate, float room_size, float pre_delay_seconds) noexcept
    : size(room_size), pre_delay(pre_delay_seconds) {
    // Past a hall the lines grow more slowly than the room, or the tail would be grainy. It starts later instead.
    const double line_size = size <= 1 ? size : std::sqrt(size);
    const double scale =
        std::max(line_size * sample_rate / kTunedRate, double(chunk_at(sample_rate)) / kLineLengths[0]);
    for (std::uint32_t line = 0; line < kReverbLines; ++line) lines[line] = nearest_frame(kLineLengths[line] * scale);
    longest_line = std::ranges::max(lines);

    const double first = double(pre_delay) * sample_rate;
    tail = longest_input = nearest_frame(first + (size - line_size) * kLineLengths[0] * sample_rate / kTunedRate);
    for (std::uint32_t speaker = 0; speaker < kReverbSpeakers; ++speaker) {
        for (std::uint32_t k = 0; k < kReflections; ++k) {
            reflections[speaker][k] = nearest_frame(first + 1e-3 * kReflectionMs[speaker][k] * size * sample_rate);
            longest_input = std::max(longest_input, reflections[speaker][k]);
        }
    }
}

ReverbTuning::ReverbTuning(std::uint32_t rate) noexcept
    : sample_rate(rate),
      longest_chunk(chunk_at(rate)),
      low_warp(warp_of(kLowCrossoverHz, rate)),
      high_warp(warp_of(kHighCrossoverHz, rate)) {
    for (std::uint32_t side = 0; side < kReverbSides; ++side) {
        for (std::uint32_t k = 0; k < kDiffusers; ++k) {
            diffusers[side][k] = nearest_frame(kDiffuserLengths[side][k] * (rate / kTunedRate)) | 1;
        }
    }
    const std::array low = shelf_section(low_warp, 1, 1);
    poles.low_keep = float(-low[1] / low[0] - 1);
    poles.low_push = float(4 * low_warp * low_warp / low[0]);
    const std::array high = shelf_section(high_warp, 1, 1);
    poles.high_near = float(-high[1] / high[0]);
    poles.high_far = float(-high[2] / high[0]);
}

ReverbGains::ReverbGains(const ReverbTuning& tuning, const ReverbTaps& taps, const DecayTimes& decay) noexcept {
    const auto rate = float(tuning.sample_rate);
    const std::array low_poles = shelf_section(tuning.low_warp, 1, 1);
    const std::array high_poles = shelf_section(tuning.high_warp, 1, 1);
    double kept = 0;  // of the energy, by a pass
    double kept_high = 0;
    for (std::uint32_t line = 0; line < kReverbLines; ++line) {
        const auto pass_gain = [&](float seconds) {
            return double(std::max(surviving(float(taps.lines[line]), seconds * rate), kLeastPassGain));
        };
        const double middle = pass_gain(decay.middle);
        const double treble = pass_gain(decay.high);
        kept += middle * middle / kReverbLines;
        kept_high += treble * treble / kReverbLines;

        const double boost = pass_gain(decay.low) / middle;
        const std::array low = shelf_section(tuning.low_warp, boost, 1);
        const double leading = low[0] / low_poles[0];  // left to the high shelf, like the matrix's 1/4
        shelves.factors[ShelfZeros::kLowBand][line] = float(low[1] / low[0] - low_poles[1] / low_poles[0]);
        shelves.factors[ShelfZeros::kLowLevel][line] = float(boost / leading - 1);
        const std::array high = shelf_section(tuning.high_warp, middle, treble);
        for (std::size_t k = 0; k < high.size(); ++k) {
            shelves.factors[ShelfZeros::kHighNow + k][line] = float(high[k] * leading / (4 * high_poles[0]));
        }
    }

    constexpr float kEchoed = kDiffusion * kDiffusion;
    double diffused = 0;
    for (std::uint32_t side = 0; side < kReverbSides; ++side) {
        double energy = 1;
        for (std::uint32_t k = 0; k < kDiffusers; ++k) {
            const float gain = damping[side][k] = surviving(float(tuning.diffusers[side][k]), decay.middle * rate);
            energy *= kEchoed + (1 - kEchoed) * (1 - kEchoed) * gain * gain / (1 - kEchoed * gain * gain);
        }
        diffused += energy / kReverbSides;
    }

    tail = surviving(float(taps.tail - taps.reflections[0][0]), decay.middle * rate);
    double early = 0;
    for (std::uint32_t k = 0; k < kReflections; ++k) {
        reflections[k] =
            std::sqrt(kReflectionEnergy) * surviving(1e-3f * kMeanReflectionMs[k] * taps.size, decay.middle);
        early += reflections[k] * reflections[k];
    }
    const auto energy_at = [&](double share) { return early + diffused * tail * tail * share / (1 - share); };
    // Reflections lose no treble, so a short decay is brighter than a long one. The level gives way by half of what
    // that adds to white noise, of which three quarters is treble, and by 0.7 dB at most.
    const double brightness = (1 + 3 * energy_at(kept_high) / energy_at(kept)) / (1 + 3 * decay.high / decay.middle);
    const double energy = energy_at(kept) * std::clamp(std::sqrt(brightness), 1 / 1.175, 1.175);
    // Each side has half of the input's energy.
    const auto level = float(std::sqrt(kReverbSides / energy));
    tail *= level;
    for (float& reflection : reflections) reflection *= level;
}

ReverbGains between(const ReverbGains& from, const ReverbGains& to, float share) noexcept {
    const auto mix = [share](float a, float b) { return a + (b - a) * share; };
    ReverbGains gains;
    for (std::size_t k = 0; k < ShelfZeros::kCount; ++k) {
        std::ranges::transform(from.shelves.factors[k], to.shelves.factors[k], gains.shelves.factors[k], mix);
    }
    for (std::uint32_t side = 0; side < kReverbSides; ++side) {
        std::ranges::transform(from.damping[side], to.damping[side], gains.damping[side].begin(), mix);
    }
    std::ranges::transform(from.reflections, to.reflections, gains.reflections.begin(), mix);
    gains.tail = mix(from.tail, to.tail);
    return gains;
}

}  // namespace earful::detail
