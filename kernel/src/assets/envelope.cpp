#include "assets/envelope.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "assets/products.hpp"

namespace earful::detail {
namespace {

constexpr std::uint32_t kHopsPerSecond = 200;
constexpr std::uint32_t kShortestHop = 32;  // frames; bounds the scratch memory of a clip at a very low rate
constexpr std::size_t kWindowHops = 7;      // 35 ms holds a cycle of 30 Hz, so a low tone does not seem to pulse
constexpr std::size_t kLastHops = 20;       // the end is judged by its last 100 ms, since one window of noise may dip

/// By rungs passed: 1, then -3 dB, and 2 dB less for each further one.
constexpr auto kRungLevels = [] {
    std::array<float, Envelope::kRungs + 1> levels{1};
    double level = 0.7079457843841379;
    for (std::size_t rung = 1; rung < levels.size(); ++rung) {
        levels[rung] = float(level);
        level *= 0.7943282347242815;
    }
    return levels;
}();

double energy_of(const Clip& clip, std::size_t first, std::size_t count) {
    double energy = 0;
    const auto add = [&](auto samples) { energy += sum_of_products(&samples[first], &samples[first], count); };
    for (std::uint32_t channel = 0; channel < clip.channels(); ++channel) {
        clip.storage() == ClipStorage::int16 ? add(clip.channel_int16(channel)) : add(clip.channel(channel));
    }
    return energy;
}

}  // namespace

Envelope::Envelope(const Clip& clip, std::pmr::memory_resource* scratch) {
    const std::size_t hop = std::max(clip.sample_rate() / kHopsPerSecond, kShortestHop);
    const std::size_t hops = clip.frames() / hop;
    if (hops <= kWindowHops) return;

    // Each entry is first a hop's energy, then that of the window that starts there, then the most from there on.
    std::pmr::vector<float> energy(hops, scratch);
    for (std::size_t i = 0; i < hops; ++i) {
        const std::size_t frames = i + 1 < hops ? hop : clip.frames() - i * hop;
        energy[i] = float(energy_of(clip, i * hop, frames));
    }
    const std::size_t windows = hops - kWindowHops + 1;
    for (std::size_t i = 0; i < windows; ++i) energy[i] = std::accumulate(&energy[i], &energy[i] + kWindowHops, 0.0f);
    for (std::size_t i = windows - 1; i > 0; --i) energy[i - 1] = std::max(energy[i - 1], energy[i]);

    const std::size_t judged = windows - std::min(kLastHops, windows / 8);
    for (std::size_t i = 1; i < judged && energy[0] > 0; ++i) {
        while (count_ < kRungs && energy[i] / energy[0] <= kRungLevels[count_ + 1] * kRungLevels[count_ + 1]) {
            drops_[count_++] = std::uint32_t(i * hop);
        }
    }
}

std::uint32_t Envelope::rungs_passed(std::uint64_t frame) const noexcept {
    return std::uint32_t(std::upper_bound(drops_.begin(), drops_.begin() + count_, frame) - drops_.begin());
}

float Envelope::loudest_from(std::uint64_t frame) const noexcept { return kRungLevels[rungs_passed(frame)]; }

std::uint64_t Envelope::next_drop(std::uint64_t frame, std::uint64_t otherwise) const noexcept {
    const std::uint32_t passed = rungs_passed(frame);
    return passed < count_ ? drops_[passed] : otherwise;
}

}  // namespace earful::detail
