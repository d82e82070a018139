#include "earful/measure.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "base/checks.hpp"
#include "dsp/loudness_meter.hpp"
#include "dsp/true_peak.hpp"

namespace earful {
namespace {

std::size_t measurable_frames(std::span<const float> interleaved, std::uint32_t sample_rate, std::uint32_t channels) {
    detail::require_within("sample_rate", sample_rate, limits::kMinEngineRate, limits::kMaxClipRate);
    detail::require_within("channels", channels, 1, limits::kChannels);
    if (interleaved.empty()) detail::reject("audio", "it has no samples");
    if (interleaved.size() % channels != 0) detail::reject("audio", "its length must be a multiple of the channels");
    for (const float sample : interleaved) {
        if (!(std::abs(sample) <= 1e18f)) detail::reject("audio", "must be finite and within 1e18", sample);
    }
    return interleaved.size() / channels;
}

double mean_above(const std::vector<double>& powers, double gate_lufs) {
    double sum = 0;
    std::size_t count = 0;
    for (const double power : powers) {
        if (detail::KWeighting::loudness(power) <= gate_lufs) continue;
        sum += power;
        ++count;
    }
    return count != 0 ? sum / double(count) : 0;
}

}  // namespace

double measure_loudness(std::span<const float> interleaved, std::uint32_t sample_rate, std::uint32_t channels) {
    const std::size_t frames = measurable_frames(interleaved, sample_rate, channels);
    const std::size_t hop = (sample_rate + 5) / 10;
    if (frames < 4 * hop) detail::reject("audio", "must last 0.4 s or more", double(frames) / sample_rate);

    detail::KWeighting weighting(sample_rate, channels);
    std::array<double, 4> hops{};
    std::vector<double> powers;  // of windows of 400 ms, one every 100
    for (std::size_t n = 0; n < frames / hop; ++n) {
        double& energy = hops[n % 4] = 0;
        for (std::uint32_t c = 0; c < channels; ++c) {
            energy += weighting.add(c, &interleaved[n * hop * channels + c], hop, channels);
        }
        if (n >= 3) powers.push_back(std::accumulate(hops.begin(), hops.end(), 0.0) / double(4 * hop));
    }
    constexpr double kAbsoluteGate = -70;
    const double relative_gate = detail::KWeighting::loudness(mean_above(powers, kAbsoluteGate)) - 10;
    return detail::KWeighting::loudness(mean_above(powers, std::max(kAbsoluteGate, relative_gate)));
}

double measure_true_peak(std::span<const float> interleaved, std::uint32_t sample_rate, std::uint32_t channels) {
    const std::size_t frames = measurable_frames(interleaved, sample_rate, channels);
    constexpr std::uint32_t kBlock = 512;
    detail::TruePeakDetector detector(detail::or_default(nullptr), detail::kernels_for({}), channels, kBlock);
    std::array<float, kBlock> row{};
    std::array<float, kBlock> peaks{};
    float peak = 0;
    for (std::size_t first = 0; first < frames + detail::TruePeakDetector::kTaps; first += kBlock) {
        for (std::uint32_t c = 0; c < channels; ++c) {
            for (std::size_t i = 0; i < kBlock; ++i)
                row[i] = first + i < frames ? interleaved[(first + i) * channels + c] : 0;
            detector.raise(c, row.data(), peak, peaks.data());
        }
        peak = std::ranges::max(peaks);
    }
    return 20 * std::log10(double(peak));
}

double measure_decay_time(std::span<const float> interleaved, std::uint32_t sample_rate, std::uint32_t channels) {
    const std::size_t frames = measurable_frames(interleaved, sample_rate, channels);
    std::vector<double> left(frames + 1);  // Schroeder's integral
    for (std::size_t i = frames; i-- > 0;) {
        const std::span frame = interleaved.subspan(i * channels, channels);
        left[i] =
            std::accumulate(frame.begin(), frame.end(), left[i + 1], [](double sum, double x) { return sum + x * x; });
    }
    if (left[0] == 0) detail::reject("response", "it is silent");
    const auto first_below = [&](double db) {
        const double level = left[0] * std::pow(10.0, db / 10);
        return std::size_t(std::ranges::find_if(left, [level](double energy) { return energy <= level; }) -
                           left.begin());
    };
    const std::size_t first = first_below(-5);
    const std::size_t end = first_below(-35);
    if (end - first < 2 || left[first] == left[end - 1]) detail::reject("response", "it has no tail");
    // The integral of any cut-off sound plunges at its end. A true decay has 5 dB more to go, in a sixth of the span.
    if (frames - end < (end - first) / 6) detail::reject("response", "it ends before it has fallen 40 dB");

    const double middle = double(first + end - 1) / 2;
    double moment = 0;
    double spread = 0;
    for (std::size_t i = first; i < end; ++i) {
        const double offset = double(i) - middle;
        moment += offset * 10 * std::log10(left[i] / left[0]);
        spread += offset * offset;
    }
    return -60 * spread / (moment * sample_rate);
}

}  // namespace earful
