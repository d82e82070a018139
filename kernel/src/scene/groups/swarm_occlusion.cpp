#include "scene/groups/swarm_occlusion.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "simd/scalar.hpp"

namespace earful::detail {
namespace {

/// Each counts by the power that gets through.
SwarmSample mean_of(std::span<const SwarmSample> samples) {
    double power = 0, weights = 0, blocked = 0, bent = 0;
    Position at{};
    for (const SwarmSample& sample : samples) {
        const double weight = sample.power + 1e-20, turned = weight * sample.bent;
        power += sample.power;
        weights += weight;
        blocked += weight * sample.blocked;
        bent += turned;
        at = {at.x + turned * sample.apparent.x, at.y + turned * sample.apparent.y, at.z + turned * sample.apparent.z};
    }
    if (bent > 0) at = {at.x / bent, at.y / bent, at.z / bent};
    return {float(power / double(samples.size())), float(blocked / weights), float(bent / weights), at};
}

}  // namespace

SwarmSample SwarmSample::of(const Falloff& falloff, float straight, const OcclusionAnswer& answer) noexcept {
    float gain = scalar::evaluate(falloff.occlusion_gain, answer.blocked);
    if (!answer.path) return {gain * gain, answer.blocked};

    const float length = std::max(straight, answer.path->length);
    const float direct = scalar::attenuation(falloff.rolloff, straight);
    if (const float round_about = scalar::attenuation(falloff.rolloff, length); round_about < direct)
        gain *= round_about / direct;
    // A slight detour leaves the swarm its width.
    const float directness = length > straight ? straight / length : 1;
    return {gain * gain, answer.blocked, 1 - directness * directness, answer.path->apparent_position};
}

double SwarmOcclusion::next_share() noexcept {
    // Any kSamples draws in a row cover the shares evenly, so a swarm that stands still has a steady level.
    constexpr std::uint32_t kStride = 7;
    return (double((kSamples / 2 + kStride * drawn_++) % kSamples) + 0.5) / kSamples;
}

OcclusionAnswer SwarmOcclusion::add(const SwarmSample& sample, bool same_asking) noexcept {
    const bool first_ray = !same_asking || answered_ == 0;
    if (first_ray) ++answered_;
    SwarmSample& kept = samples_[(answered_ - 1) % kSamples];
    if (first_ray || std::pair{sample.power, -sample.blocked} > std::pair{kept.power, -kept.blocked}) kept = sample;

    mean_ = mean_of(std::span(samples_).first(std::size_t(std::min<std::uint64_t>(answered_, kSamples))));
    return {mean_.blocked, mean_.bent > 0 ? std::optional(SoundPath{mean_.apparent, 0}) : std::nullopt};
}

void SwarmOcclusion::seek(const Falloff& falloff, float step) noexcept {
    const float muffled = scalar::evaluate(falloff.occlusion_gain, mean_.blocked);
    const float left = std::sqrt(mean_.power), gain = left < 0.99999f * muffled ? left / muffled : 1;
    gain_ = std::clamp(gain, gain_ - step, gain_ + step);
    bent_ = std::clamp(mean_.bent, bent_ - step, bent_ + step);
}

}  // namespace earful::detail
