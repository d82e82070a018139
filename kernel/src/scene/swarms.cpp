// A swarm is a group whose level and pan come from a power sum over its points.
#include <algorithm>
#include <cmath>

#include "base/checks.hpp"
#include "scene/stages.hpp"

namespace earful {

using namespace detail;

namespace {

// Each speaker gets either the common read of the loop or its own, never a lasting mixture: two reads of a tone or a
// hum are not independent, so a mixture would have the wrong level. An even arc of 110 degrees has an envelopment of
// 0.15.
constexpr float kEnvelopsAbove = 0.15f, kNarrowsBelow = 0.1f;
constexpr double kCrossfadeSeconds = 0.1;
constexpr double kFadeOutSeconds = 0.15;  // when the last point goes

Swarm* find_swarm(SceneState& s, Row row) {
    if (row == kNone || !s.pool.has(row, kGroup | kLayer)) return nullptr;
    const std::uint32_t index = s.group_of(row).swarm;
    return index == kNone ? nullptr : &s.groups.swarms[index];
}

/// Null for a stale handle; refused as well for an emitter that is no swarm.
Swarm* editable_swarm(SceneState& s, Emitter emitter) {
    const Row row = s.editable(emitter);
    Swarm* const swarm = find_swarm(s, row);
    if (row != kNone && swarm == nullptr) s.refuse("swarm: this emitter was not started with play_swarm");
    return swarm;
}

void reserve(Swarm& swarm, std::size_t points) {
    require_within("max_points", double(points), 0, limits::kSwarmPoints);
    for (Column<float>* column : {&swarm.x, &swarm.y, &swarm.z, &swarm.weight}) column->grow(points);
    swarm.state.capacity = std::max(swarm.state.capacity, std::uint32_t(points));
}

bool valid_weights(const Kernels& kernels, std::span<const float> weights) {
    int negative = 0;  // an integer, so that the loop vectorises
    for (const float weight : weights) negative |= int(weight < 0);
    return negative == 0 && kernels.floats_within(weights.data(), weights.size(), limits::kWeight);
}

template <class Point>
bool put_points(SceneState& s, Emitter emitter, std::span<const Point> points, std::span<const float> weights,
                const Position& origin) {
    if (!weights.empty() && weights.size() != points.size())
        return s.refuse("weights needs one entry for each position");
    if (!valid(origin) || !valid(s.kernels, points))
        return s.refuse("positions and origin must be finite, and within 1e15");
    if (!valid_weights(s.kernels, weights)) return s.refuse("weights must be from 0 to 1e9");
    Swarm* const swarm = editable_swarm(s, emitter);
    if (swarm == nullptr) return false;
    if (points.size() > swarm->state.capacity)
        return s.refuse(Refusal::Kind::no_room, "positions: there are more than the swarm's max_points");

    const std::size_t count = points.size();
    swarm->state.info.points = std::uint32_t(count);
    if (count == 0) return true;
    const Point first = points[0];
    swarm->state.origin = {origin.x + first.x, origin.y + first.y, origin.z + first.z};
    if constexpr (std::is_same_v<Point, Vector>) {
        s.kernels.split_points(reinterpret_cast<const float*>(points.data()), count, swarm->x.data(), swarm->y.data(),
                               swarm->z.data());
    } else {
        scalar::split_points(reinterpret_cast<const double*>(points.data()), count, swarm->x.data(), swarm->y.data(),
                             swarm->z.data());
    }
    float* const weight = swarm->weight.data();
    float* const end =
        weights.empty() ? std::fill_n(weight, count, 1.0f) : std::copy(weights.begin(), weights.end(), weight);
    std::fill(end, weight + round_up(count, kLanes), 0.0f);
    return true;
}

/// Over `count` points from `first`. The vector kernels take whole pages, or else run to the last point.
SwarmSums sum_points(const SceneState& s, const Swarm& swarm, std::uint32_t sound, std::uint32_t first,
                     std::uint32_t count) {
    std::array<ListenerPose, limits::kListeners> ears = s.listeners.ears;
    const Position& origin = swarm.state.origin;
    for (ListenerPose& ear : ears)
        ear.position[0] -= origin.x, ear.position[1] -= origin.y, ear.position[2] -= origin.z;
    const SoundRecord& record = s.sounds.records[sound];
    SwarmSums sums{};
    const bool whole = first % kLanes == 0 && (count % kLanes == 0 || first + count == swarm.state.info.points);
    (whole ? s.kernels.swarm : scalar::swarm)(
        {swarm.x.data() + first, swarm.y.data() + first, swarm.z.data() + first, swarm.weight.data() + first, count,
         ears.data(), s.listeners.count, &s.sounds.falloffs[sound].rolloff, &s.speakers.ring, record.focus},
        sums);
    if (!record.pan) {
        const std::uint32_t speakers = s.speakers.ring.count;
        for (std::uint32_t place = 0; place < speakers; ++place) {
            const float centre = s.speakers.routing[0][0][place];
            sums.power[place] = sums.energy * (record.focus * centre * centre + (1 - record.focus) / float(speakers));
        }
        sums.direction[0] = sums.direction[1] = 0, sums.direction[2] = sums.energy;
    }
    return sums;
}

/// The row's own position, if the point is out of bounds.
Position point_of(const SceneState& s, const Swarm& swarm, std::uint32_t i, Row row) {
    const Position& origin = swarm.state.origin;
    const Position point{origin.x + swarm.x[i], origin.y + swarm.y[i], origin.z + swarm.z[i]};
    return valid(point) ? point : s.pool.position(row);
}

void take_sums(Swarm::State& swarm, const SwarmSums& sums, std::uint32_t speakers, double dt) {
    SwarmInfo& info = swarm.info;
    const bool was_silent = info.intensity == 0;
    swarm.last_intensity = info.intensity = float(std::min(1.0, std::sqrt(sums.energy / swarm.saturation)));
    info.centre = {swarm.origin.x + sums.position[0] / sums.energy, swarm.origin.y + sums.position[1] / sums.energy,
                   swarm.origin.z + sums.position[2] / sums.energy};
    info.envelopment =
        float(std::max(0.0, 1 - std::hypot(sums.direction[0], sums.direction[1], sums.direction[2]) / sums.energy));
    swarm.pan = std::clamp(float(sums.direction[0] / sums.energy), -1.0f, 1.0f);
    for (std::uint32_t place = 0; place < speakers; ++place)
        swarm.gains[place] = float(std::sqrt(std::max(sums.power[place], 0.0) / sums.energy));

    swarm.enveloping = info.envelopment > (swarm.enveloping ? kNarrowsBelow : kEnvelopsAbove);
    const float step = was_silent ? 1 : float(dt / kCrossfadeSeconds);
    swarm.decorrelation = std::clamp(swarm.decorrelation + (swarm.enveloping ? step : -step), 0.0f, 1.0f);
}

}  // namespace

const Swarm::State* detail::swarm_of(const SceneState& s, Row row) noexcept {
    if (!s.pool.has(row, kGroup | kLayer)) return nullptr;
    const std::uint32_t index = s.group_of(row).swarm;
    return index == kNone ? nullptr : &s.groups.swarms[index].state;
}

std::uint32_t detail::swarm_sound(const SceneState& s, Row row) noexcept {
    const auto& slots = s.group_of(row).layer_slots;
    const std::uint32_t first =
        *std::find_if(slots.begin(), slots.end(), [](std::uint32_t slot) { return slot != kNone; });
    return s.pool.sound_of(s.pool.row_of(first));
}

Position detail::swarm_point_at(SceneState& s, Row row, double share) noexcept {
    const Swarm& swarm = *find_swarm(s, row);
    if (swarm.state.energy == 0) return s.pool.position(row);
    const std::uint32_t sound = swarm_sound(s, row);
    double energy = share * swarm.state.energy;
    std::uint32_t first = 0;
    for (std::uint32_t count = swarm.state.info.points; count > 1;) {
        const auto half = std::uint32_t(count > kLanes ? round_up(count / 2, kLanes) : count / 2);
        const double in_half = sum_points(s, swarm, sound, first, half).energy;
        if (energy < in_half) {
            count = half;
        } else {
            energy -= in_half, first += half, count -= half;
        }
    }
    return point_of(s, swarm, first, row);
}

void detail::sum_swarms(SceneState& s, double dt) noexcept {
    for (const std::uint16_t index : s.groups.playing) {
        Group& group = s.groups.all[index];
        if (group.swarm == kNone) continue;
        Swarm& swarm = s.groups.swarms[group.swarm];
        const Row row = s.pool.row_of(group.slot);
        const SwarmSums sums = sum_points(s, swarm, swarm_sound(s, row), 0, swarm.state.info.points);
        swarm.state.energy = sums.energy;
        SwarmInfo& info = swarm.state.info;
        if (sums.energy > 1e-30) {
            take_sums(swarm.state, sums, s.speakers.ring.count, dt);
            // Its centre may lie where nothing sounds, even inside a wall.
            place(s, row, point_of(s, swarm, sums.loudest, row));
        } else {
            info.intensity = std::max(0.0f, info.intensity - swarm.state.last_intensity * float(dt / kFadeOutSeconds));
        }
        group.inputs[kIntensity] = info.intensity;
        follow_swarm_samples(s, row, dt);
    }
}

Emitter Scene::play_swarm(Sound sound, const SwarmDef& def) {
    SceneState& s = state_;
    s.require_idle();
    const SoundRecord* const record = s.sounds.find(sound);
    if (record == nullptr) reject("sound", "not a sound of this scene");
    if (record->stream.ring) reject("sound", "a swarm reads its loop in several places, so it cannot be a stream");
    if (!(def.saturation > 0)) reject("saturation", "must be above 0", def.saturation);
    require_within("saturation", def.saturation, 0, limits::kCoordinate);
    require_within("gain", def.gain, 0, limits::kGain);
    require_within("pitch", def.pitch, limits::kMinPitch, limits::kMaxPitch);

    reserve_groups(s);
    auto& swarms = s.groups.swarms;
    const auto index =
        std::uint32_t(std::find_if(swarms.begin(), swarms.end(), [](const Swarm& old) { return !old.state.in_use; }) -
                      swarms.begin());
    Swarm& swarm = index < swarms.size() ? swarms[index] : swarms.emplace_back(s.config.memory);
    swarm.state = {.saturation = def.saturation};
    reserve(swarm, def.max_points);
    const Emitter emitter = start(s, sound, {.position = Position{}, .gain = def.gain, .pitch = def.pitch}, index);
    swarm.state.in_use = bool(emitter);
    return emitter;
}

bool Scene::reserve_points(Emitter swarm, std::size_t max_points) {
    state_.require_idle();
    Swarm* const found = editable_swarm(state_, swarm);
    if (found != nullptr) reserve(*found, max_points);
    return found != nullptr;
}

bool Scene::set_points(Emitter swarm, std::span<const Position> positions, std::span<const float> weights,
                       const Position& origin) noexcept {
    return put_points(state_, swarm, positions, weights, origin);
}

bool Scene::set_points(Emitter swarm, std::span<const Vector> positions, std::span<const float> weights,
                       const Position& origin) noexcept {
    return put_points(state_, swarm, positions, weights, origin);
}

bool Scene::set_points(Emitter swarm, const SwarmGrid& grid) noexcept {
    return set_points(swarm, grid.positions(), grid.weights());
}

std::optional<SwarmInfo> Scene::swarm_info(Emitter swarm) const noexcept {
    const Swarm* const found = find_swarm(state_, state_.pool.find(swarm));
    return found != nullptr ? std::optional(found->state.info) : std::nullopt;
}

}  // namespace earful
