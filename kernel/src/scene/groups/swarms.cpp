#include "scene/groups/swarms.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"

namespace earful::detail {
namespace {

// Each speaker gets either the common read of the loop or its own, never a lasting mixture: two reads of a tone or a
// hum are not independent, so a mixture would have the wrong level. An even arc of 110 degrees has an envelopment of
// 0.15.
constexpr float kEnvelopsAbove = 0.15f, kNarrowsBelow = 0.1f;
constexpr double kDecorrelationSeconds = 0.1;
constexpr double kSwarmFadeOutSeconds = 0.15;  // when the last point goes

}  // namespace

Swarms::Swarms(const SceneContext& context, const EmitterPool& pool, const SoundTable& sounds, const GroupTable& groups,
               const Overrides& overrides, const Listeners& listeners, const Headphones& headphones,
               Placement& placement)
    : context_(context),
      pool_(pool),
      sounds_(sounds),
      groups_(groups),
      overrides_(overrides),
      listeners_(listeners),
      headphones_(headphones),
      placement_(placement),
      swarms_(context.config.memory) {}

void Swarms::reserve(Swarm& swarm, std::size_t points) {
    require_within("max_points", double(points), 0, limits::kSwarmPoints);
    for (Column<float>* column : {&swarm.x, &swarm.y, &swarm.z, &swarm.weight}) column->grow(points);
    swarm.capacity = std::max(swarm.capacity, std::uint32_t(points));
}

std::uint32_t Swarms::acquire(const SwarmDef& def) {
    const auto unused = std::find_if(swarms_.begin(), swarms_.end(), [](const Swarm& old) { return !old.in_use; });
    Swarm& swarm = unused != swarms_.end() ? *unused : swarms_.emplace_back(context_.config.memory);
    swarm.capacity = 0;
    reserve(swarm, def.max_points);
    swarm.origin = {};
    swarm.in_use = true;
    swarm.enveloping = false;
    swarm.saturation = def.saturation;
    swarm.energy = swarm.last_intensity = 0;
    swarm.state = {};
    return std::uint32_t(&swarm - swarms_.data());
}

void Swarms::release(std::uint32_t index) noexcept {
    if (index != kNone) swarms_[index].in_use = false;
}

/// A point near enough to a listener that the ones which are heard keep their precision as floats from it.
template <class Point>
std::size_t Swarms::nearest_point(std::span<const Point> points, const Position& origin) const noexcept {
    constexpr float kNearEnough = 4096;  // where a float has steps of half a millimetre
    std::size_t nearest = 0;
    float least = kInfinity;
    for (std::size_t i = 0; i < points.size() && least > kNearEnough; ++i) {
        const Position at{origin.x + points[i].x, origin.y + points[i].y, origin.z + points[i].z};
        const float distance = listeners_.nearest(at).distance;
        if (distance >= least) continue;
        least = distance;
        nearest = i;
    }
    return nearest;
}

template <class Point>
bool Swarms::set_points(Row row, std::span<const Point> points, std::span<const float> weights,
                        const Position& origin) noexcept {
    Swarm& swarm = swarm_of(row);
    const std::size_t count = points.size();
    if (count > swarm.capacity) return false;
    swarm.state.info.points = std::uint32_t(count);
    if (count == 0) return true;
    const std::size_t nearest = nearest_point(points, origin);
    const Point base = points[nearest];
    swarm.origin = {origin.x + base.x, origin.y + base.y, origin.z + base.z};
    if (nearest != 0) {
        for (std::size_t i = 0; i < count; ++i) {
            swarm.x[i] = float(points[i].x - base.x);
            swarm.y[i] = float(points[i].y - base.y);
            swarm.z[i] = float(points[i].z - base.z);
        }
    } else if constexpr (std::is_same_v<Point, Vector>) {
        context_.kernels.split_points(reinterpret_cast<const float*>(points.data()), count, swarm.x.data(),
                                      swarm.y.data(), swarm.z.data());
    } else {
        scalar::split_points(reinterpret_cast<const double*>(points.data()), count, swarm.x.data(), swarm.y.data(),
                             swarm.z.data());
    }
    float* const weight = swarm.weight.data();
    float* const end =
        weights.empty() ? std::fill_n(weight, count, 1.0f) : std::copy(weights.begin(), weights.end(), weight);
    std::fill(end, weight + round_up(count, kLanes), 0.0f);
    return true;
}

template bool Swarms::set_points(Row, std::span<const Position>, std::span<const float>, const Position&) noexcept;
template bool Swarms::set_points(Row, std::span<const Vector>, std::span<const float>, const Position&) noexcept;

std::uint32_t Swarms::leading_sound(Row row) const noexcept {
    const auto& slots = groups_.of(row).layer_slots;
    const auto first = std::find_if(slots.begin(), slots.end(), [](std::uint32_t slot) { return slot != kNone; });
    return pool_.sound_of(pool_.row_of(*first));
}

/// Over `count` points from `first`. The vector kernels take whole pages, or else run to the last point.
SwarmSums Swarms::sum_points(const Swarm& swarm, Row row, std::uint32_t first, std::uint32_t count) const noexcept {
    std::array<ListenerPose, limits::kListeners> poses = listeners_.poses();
    for (ListenerPose& pose : poses) {
        pose.position[0] -= swarm.origin.x;
        pose.position[1] -= swarm.origin.y;
        pose.position[2] -= swarm.origin.z;
    }
    const CompiledSound& sound = sounds_[leading_sound(row)];
    const SpeakerMap& speakers = is_binaural(row) ? headphones_.virtual_speakers() : context_.speakers;
    const SwarmArgs args{.x = swarm.x.data() + first,
                         .y = swarm.y.data() + first,
                         .z = swarm.z.data() + first,
                         .weight = swarm.weight.data() + first,
                         .count = count,
                         .listeners = poses.data(),
                         .listener_count = listeners_.count(),
                         .rolloff = &sound.falloff.rolloff,
                         .ring = &speakers.ring,
                         .focus = overrides_.focus(row, sound.focus),
                         .pan_radius = sound.pan_radius};
    const bool whole = first % kLanes == 0 && (count % kLanes == 0 || first + count == swarm.state.info.points);
    SwarmSums sums{};
    (whole ? context_.kernels.swarm : scalar::swarm)(args, sums);
    if (sound.pan) return sums;

    for (std::uint32_t speaker = 0; speaker < speakers.ring.count; ++speaker) {
        const float centre = speakers.routing[0][0][speaker];
        sums.power[speaker] =
            sums.energy * (args.focus * centre * centre + (1 - args.focus) / float(speakers.ring.count));
    }
    sums.direction[0] = sums.direction[1] = 0;
    sums.direction[2] = sums.energy;
    return sums;
}

/// The row's own position, if the point is out of bounds.
Position Swarms::point_of(const Swarm& swarm, std::uint32_t point, Row row) const noexcept {
    const Position& origin = swarm.origin;
    const Position at{origin.x + swarm.x[point], origin.y + swarm.y[point], origin.z + swarm.z[point]};
    return valid(at) ? at : pool_.position(row);
}

void Swarms::take_sums(Swarm& swarm, const SwarmSums& sums, double dt) const noexcept {
    SwarmState& state = swarm.state;
    SwarmInfo& info = state.info;
    const bool was_silent = info.intensity == 0;
    swarm.last_intensity = info.intensity = float(std::min(1.0, std::sqrt(sums.energy / swarm.saturation)));
    info.centre = {swarm.origin.x + sums.position[0] / sums.energy, swarm.origin.y + sums.position[1] / sums.energy,
                   swarm.origin.z + sums.position[2] / sums.energy};
    info.envelopment =
        float(std::max(0.0, 1 - std::hypot(sums.direction[0], sums.direction[1], sums.direction[2]) / sums.energy));
    state.pan = std::clamp(float(sums.direction[0] / sums.energy), -1.0f, 1.0f);
    state.direction = {state.pan, float(sums.direction[1] / sums.energy), float(-sums.direction[2] / sums.energy)};
    for (std::uint32_t speaker = 0; speaker < kChannels; ++speaker)
        state.gains[speaker] = float(std::sqrt(std::max(sums.power[speaker], 0.0) / sums.energy));

    swarm.enveloping = info.envelopment > (swarm.enveloping ? kNarrowsBelow : kEnvelopsAbove);
    const float step = was_silent ? 1 : float(dt / kDecorrelationSeconds);
    state.decorrelation = std::clamp(state.decorrelation + (swarm.enveloping ? step : -step), 0.0f, 1.0f);
}

void Swarms::sum(double dt, double seek_seconds) noexcept {
    for (const GroupIndex group : groups_.playing()) {
        if (groups_[group].swarm == kNone) continue;
        const Row row = groups_.row_of(group);
        Swarm& swarm = swarm_of(row);
        SwarmInfo& info = swarm.state.info;
        const SwarmSums sums = sum_points(swarm, row, 0, info.points);
        swarm.energy = sums.energy;
        if (sums.energy > 1e-30) {
            take_sums(swarm, sums, dt);
            swarm.state.binaural = is_binaural(row);
            // Its centre may lie where nothing sounds, even inside a wall.
            placement_.move(row, point_of(swarm, sums.loudest, row));
        } else {
            info.intensity = std::max(0.0f, info.intensity - swarm.last_intensity * float(dt / kSwarmFadeOutSeconds));
        }
        const bool answered = pool_.occlusion[row].answered;
        if (!answered) swarm.state.occlusion.set(sample_of(row, pool_.position(row), {0, pool_.path(row)}));
        seek_occlusion(row, answered && dt < seek_seconds ? float(dt / seek_seconds) : 1);
    }
}

Position Swarms::draw_point(Row row) noexcept {
    Swarm& swarm = swarm_of(row);
    const double energy = swarm.state.occlusion.next_share() * swarm.energy;
    return swarm.energy == 0 ? pool_.position(row) : point_at(swarm, row, 0, swarm.state.info.points, energy);
}

void Swarms::draw_points(Row row, std::span<Position> points) const noexcept {
    constexpr std::uint32_t kRuns = 64;
    const Swarm& swarm = swarms_[groups_.of(row).swarm];
    std::ranges::fill(points, pool_.position(row));
    const std::uint32_t total = swarm.energy > 0 ? swarm.state.info.points : 0;
    const auto run = std::uint32_t(round_up(total / kRuns + 1, kLanes));
    const double apart = swarm.energy / double(points.size());
    double energy = apart / 2;  // to the next point, from the start of the run
    auto next = points.begin();
    for (std::uint32_t first = 0; first < total && next != points.end(); first += run) {
        const std::uint32_t count = std::min(run, total - first);
        const double in_run = sum_points(swarm, row, first, count).energy;
        for (; energy < in_run && next != points.end(); energy += apart)
            *next++ = point_at(swarm, row, first, count, energy);
        energy -= in_run;
    }
}

Position Swarms::point_at(const Swarm& swarm, Row row, std::uint32_t first, std::uint32_t count,
                          double energy) const noexcept {
    while (count > 1) {
        const auto half = std::uint32_t(count > kLanes ? round_up(count / 2, kLanes) : count / 2);
        const double in_half = sum_points(swarm, row, first, half).energy;
        if (energy < in_half) {
            count = half;
        } else {
            energy -= in_half;
            first += half;
            count -= half;
        }
    }
    return point_of(swarm, first, row);
}

SwarmSample Swarms::sample_of(Row row, const Position& point, const OcclusionAnswer& answer) const noexcept {
    return SwarmSample::of(sounds_[leading_sound(row)].falloff, listeners_.nearest(point).distance, answer);
}

OcclusionAnswer Swarms::add_answer(Row row, const Position& point, const OcclusionAnswer& answer, bool same_asking,
                                   bool afresh) noexcept {
    SwarmOcclusion& occlusion = swarm_of(row).state.occlusion;
    if (afresh) occlusion.start_afresh();
    return occlusion.add(sample_of(row, point, answer), same_asking);
}

void Swarms::seek_occlusion(Row row, float step) noexcept {
    swarm_of(row).state.occlusion.seek(sounds_[leading_sound(row)].falloff, step);
}

}  // namespace earful::detail
