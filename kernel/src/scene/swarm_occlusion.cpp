// One ray cannot speak for a whole swarm. Each asking draws a point by its share of the energy, and the latest answers
// are averaged in power, so that a wall takes away only what lies behind it.
#include <algorithm>
#include <cmath>
#include <utility>

#include "scene/stages.hpp"

namespace earful::detail {
namespace {

constexpr std::uint32_t kSamples = SwarmOcclusion::kSamples;
// A swarm that comes back from longer than this unasked starts afresh.
constexpr std::uint16_t kStaleUpdates = 60;

SwarmOcclusion& occlusion_of(SceneState& s, Row row) { return s.groups.swarms[s.group_of(row).swarm].state.occlusion; }

const Falloff& falloff_of(const SceneState& s, Row row) { return s.sounds.falloffs[swarm_sound(s, row)]; }

SwarmSample sample_of(const SceneState& s, Row row, const Position& point, const OcclusionAnswer& answer) {
    const Falloff& falloff = falloff_of(s, row);
    float gain = scalar::evaluate(falloff.occlusion_gain, answer.blocked);
    if (!answer.path) return {gain * gain, answer.blocked};

    const float straight = nearest_ear(s, point).distance, length = std::max(straight, answer.path->length);
    const float direct = scalar::attenuation(falloff.rolloff, straight);
    if (const float round_about = scalar::attenuation(falloff.rolloff, length); round_about < direct)
        gain *= round_about / direct;
    // A slight detour leaves the swarm its width.
    const float directness = length > straight ? straight / length : 1;
    return {gain * gain, answer.blocked, 1 - directness * directness, answer.path->apparent_position};
}

/// Each counts by the power that gets through.
SwarmSample mean_of(std::span<const SwarmSample> samples) {
    double power = 0, weights = 0, blocked = 0, bent = 0;
    Position at{};
    for (const SwarmSample& sample : samples) {
        const double weight = sample.power + 1e-20, turned = weight * sample.bent;
        power += sample.power, weights += weight, blocked += weight * sample.blocked, bent += turned;
        at = {at.x + turned * sample.apparent.x, at.y + turned * sample.apparent.y, at.z + turned * sample.apparent.z};
    }
    if (bent > 0) at = {at.x / bent, at.y / bent, at.z / bent};
    return {float(power / double(samples.size())), float(blocked / weights), float(bent / weights), at};
}

}  // namespace

Position draw_swarm_point(SceneState& s, Row row) noexcept {
    // Any kSamples draws in a row cover the shares evenly, so a swarm that stands still has a steady level.
    constexpr std::uint32_t kStride = 7;
    const std::uint64_t place = (kSamples / 2 + kStride * occlusion_of(s, row).drawn++) % kSamples;
    return swarm_point_at(s, row, (double(place) + 0.5) / kSamples);
}

OcclusionAnswer add_swarm_sample(SceneState& s, Row row, const Position& point, const OcclusionAnswer& answer,
                                 bool same_asking) noexcept {
    SwarmOcclusion& o = occlusion_of(s, row);
    const auto updates_ago = std::uint16_t(s.occlusion.ticket - s.pool.answered[row]);
    if (!s.pool.has(row, kAnswered) || (s.pool.has(row, kSnap) && updates_ago > kStaleUpdates)) o.answered = 0;
    const bool first_ray = !same_asking || o.answered == 0;
    if (first_ray) ++o.answered;
    const SwarmSample sample = sample_of(s, row, point, answer);
    SwarmSample& kept = o.samples[(o.answered - 1) % kSamples];
    if (first_ray || std::pair{sample.power, -sample.blocked} > std::pair{kept.power, -kept.blocked}) kept = sample;

    o.mean = mean_of(std::span(o.samples).first(std::min<std::uint64_t>(o.answered, kSamples)));
    return {o.mean.blocked, o.mean.bent > 0 ? std::optional(SoundPath{o.mean.apparent, 0}) : std::nullopt};
}

void follow_swarm_samples(SceneState& s, Row row, double dt) noexcept {
    SwarmOcclusion& o = occlusion_of(s, row);
    const bool answered = s.pool.has(row, kAnswered);
    if (!answered) o.mean = sample_of(s, row, s.pool.position(row), {0, s.pool.path(row)});  // the game's own
    const float muffled = scalar::evaluate(falloff_of(s, row).occlusion_gain, o.mean.blocked);
    const float left = std::sqrt(o.mean.power), gain = left < 0.99999f * muffled ? left / muffled : 1;
    const double seconds = answered ? s.occlusion.seek_seconds : 0;
    const float step = dt < seconds ? float(dt / seconds) : 1;
    o.gain = std::clamp(gain, o.gain - step, o.gain + step);
    o.bent = std::clamp(o.mean.bent, o.bent - step, o.bent + step);
}

}  // namespace earful::detail
