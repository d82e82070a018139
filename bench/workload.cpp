#include "workload.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>

namespace earful::bench {
namespace {

constexpr float kAmplitude = 0.25f;
constexpr float kMetresPerMove = 0.08f;  // 5 m/s

float squared_length(const Vector& v) { return v.x * v.x + v.y * v.y + v.z * v.z; }

}  // namespace

std::vector<float> clip_samples(const Workload& workload, std::uint32_t index) {
    std::mt19937 random(index);
    std::uniform_real_distribution<float> noise(-kAmplitude, kAmplitude);
    std::vector<float> samples(std::size_t{workload.frames()} * workload.clip_channels);
    std::generate_n(samples.begin(), samples.size() / (workload.silent_tail ? 10 : 1), [&] { return noise(random); });
    return samples;
}

std::vector<std::int16_t> clip_pcm16(const Workload& workload, std::uint32_t index) {
    const std::vector<float> samples = clip_samples(workload, index);
    std::vector<std::int16_t> pcm(samples.size());
    std::ranges::transform(samples, pcm.begin(),
                           [](float sample) { return static_cast<std::int16_t>(sample * 32768); });
    return pcm;
}

Walkers::Walkers(const Workload& workload) : workload_(workload), walk_(workload.emitters > 10'000 ? 2 : 16) {
    std::mt19937 random(workload.emitters);
    const auto between = [&](float low, float high) {
        return low + (high - low) * std::generate_canonical<float, 24>(random);
    };
    const float radius = workload.emitters > workload.voices ? 200 : 30;
    constexpr float kTurn = 2 * std::numbers::pi_v<float>;
    for (std::uint32_t i = 0; i < workload.emitters; ++i) {
        sources_.push_back({.clip = i % workload.clips,
                            .offset_frames = static_cast<std::uint32_t>(random() % workload.frames()),
                            .pitch = between(workload.min_pitch, workload.max_pitch),
                            .filtered = workload.filter_every != 0 && i % workload.filter_every == 0});
        const float distance = std::sqrt(between(16, radius * radius));  // even over the ground, from 4 m out
        const float bearing = between(0, kTurn);
        const float heading = between(0, kTurn);
        Vector place{distance * std::sin(bearing), 0, distance * std::cos(bearing)};
        for (auto& positions : walk_) {
            positions.push_back(place);
            place.x += kMetresPerMove * std::sin(heading);
            place.z += kMetresPerMove * std::cos(heading);
        }
    }
}

std::span<const Vector> Walkers::positions() const noexcept {
    const std::size_t period = 2 * (walk_.size() - 1);
    const std::size_t phase = moves_ % period;
    return walk_[std::min(phase, period - phase)];
}

void Walkers::check_level(std::span<const float> interleaved) const {
    std::vector<double> powers;
    for (const Vector& place : positions()) powers.push_back(kAmplitude * kAmplitude / 3 / squared_length(place));
    std::ranges::nth_element(powers, powers.begin() + workload_.voices - 1, std::greater{});
    double expected = 0;
    double energy = 0;
    for (std::uint32_t i = 0; i < workload_.voices; ++i) expected += powers[i];
    for (const float sample : interleaved) energy += double{sample} * sample;
    const double power = energy * channel_count(workload_.layout) / static_cast<double>(interleaved.size());
    const double decibels = 10 * std::log10(power / expected);

    // Pan laws and interpolators differ by a few decibels. A low-pass takes most of white noise away, and so must show.
    const bool filtered = workload_.filter_every == 1;
    const double lowest = workload_.silent_tail ? -45 : filtered ? -25 : workload_.max_pitch > 1.5f ? -12 : -7;
    const double highest = filtered ? -6 : workload_.reverb ? 12 : 4;
    require(decibels > lowest && decibels < highest,
            "the output is " + std::to_string(decibels) + " dB from the sum of its voices");
}

NearestPool::NearestPool(const Workload& workload) : ranked_(workload.emitters), wanted_(workload.emitters) {
    for (std::uint32_t i = 0; i < workload.voices; ++i) slots_.push_back({i, false});
}

void NearestPool::choose(std::span<const Vector> positions) {
    if (positions.size() == slots_.size()) return;
    for (std::uint32_t i = 0; i < positions.size(); ++i) ranked_[i] = {squared_length(positions[i]), i};
    const auto nearest = std::span(ranked_).first(slots_.size());
    std::ranges::nth_element(ranked_, ranked_.begin() + std::ssize(nearest), {},
                             [](const auto& entry) { return entry.first; });
    for (const auto& entry : nearest) wanted_[entry.second] = true;
    for (Slot& slot : slots_) {
        slot.changed = !wanted_[slot.source];
        wanted_[slot.source] = false;
    }
    auto newcomer = nearest.begin();
    for (Slot& slot : slots_) {
        if (!slot.changed) continue;
        while (!wanted_[newcomer->second]) ++newcomer;
        slot.source = newcomer->second;
        wanted_[slot.source] = false;
    }
}

}  // namespace earful::bench
