#include <algorithm>
#include <cmath>
#include <numbers>

#include "simd/scalar.hpp"

namespace earful::detail::scalar {
namespace {

constexpr double kPi = std::numbers::pi;

float cone_gain(const Falloff& falloff, const Triple& axis, const Triple& offset) {
    if (length(offset) == 0) return 1;
    const double x = -offset[0];
    const double y = -offset[1];
    const double z = -offset[2];
    const double across = std::hypot(axis[1] * z - axis[2] * y, axis[2] * x - axis[0] * z, axis[0] * y - axis[1] * x);
    const auto angle = float(std::atan2(across, axis[0] * x + axis[1] * y + axis[2] * z));
    return 1 +
           std::clamp((angle - falloff.cone_inner) / falloff.cone_width, 0.0f, 1.0f) * (falloff.cone_outer_gain - 1);
}

double squared_quarter_sine(double t) {
    const double sine = std::sin(std::clamp(t, 0.0, 1.0) * kPi / 2);
    return sine * sine;
}

double speaker_power(const SpeakerRing& ring, std::uint32_t speaker, float side, float ahead) {
    if (ring.count == 1) return 1;
    if (ring.count == 2) return squared_quarter_sine((1.0 + (speaker == 0 ? -side : side)) / 2);
    const double span = std::hypot(side, ahead);
    const double focus = span > 0.999999 ? 1 : span;
    const double turn = std::remainder(std::atan2(double(side), double(ahead)) - ring.angle[speaker], 2 * kPi);
    const double way = turn >= 0 ? turn / ring.after[speaker] : -turn / ring.before[speaker];
    return focus * squared_quarter_sine(1 - way) + (1 - focus) / ring.count;
}

LevelOverride override_of(const MeasureArgs& a, std::size_t row) {
    return (a.page_traits[row / kLanes] & kPageOverridden) != 0 ? a.overrides[a.override_index[row]] : LevelOverride{};
}

Triple to_listener(const ListenerPose& listener, const Triple& v) {
    return {dot(v.data(), listener.right), dot(v.data(), listener.up), dot(v.data(), listener.forward)};
}

}  // namespace

float length(const Triple& v) noexcept { return std::sqrt(dot(v.data(), v.data())); }

float evaluate(const CurveView& curve, float x) noexcept {
    const Segment* segment = curve.segments;
    if (x <= segment->x) return segment->y;
    while (segment + 1 < curve.segments + curve.count && x >= segment[1].x) ++segment;
    return segment->y + (x - segment->x) * segment->slope;
}

float attenuation(const RolloffParams& p, float distance) noexcept {
    const float r = p.min_distance;
    const float x = std::min(std::max(distance, r), p.max_distance);
    float gain = 1;
    if (p.model == Rolloff::Model::inverse) gain = r / (r + p.factor * (x - r));
    if (p.model == Rolloff::Model::linear) gain = std::max(0.0f, 1 - p.factor * ((x - r) / (p.max_distance - r)));
    if (p.model == Rolloff::Model::exponential) gain = std::pow(x / r, -p.factor);
    if (p.model == Rolloff::Model::custom) gain = std::max(0.0f, evaluate(p.curve, distance));
    return p.silent_at > 0 ? gain * std::clamp((p.silent_at - distance) * (10 / p.silent_at), 0.0f, 1.0f) : gain;
}

std::uint32_t pack_direction(const Triple& direction) noexcept {
    const double sum = double(std::abs(direction[0])) + std::abs(direction[1]) + std::abs(direction[2]);
    const double x = direction[0] / sum;
    const double y = direction[1] / sum;
    const double u = direction[2] >= 0 ? x : std::copysign(1 - std::abs(y), x);
    const double v = direction[2] >= 0 ? y : std::copysign(1 - std::abs(x), y);
    const auto bits = [](double unit) { return std::uint32_t(std::uint16_t(std::lround(unit * kDirectionScale))); };
    return bits(u) | bits(v) << 16;
}

Triple unpack_direction(std::uint32_t packed) noexcept {
    const auto u = float(std::int16_t(packed & 0xffff));
    const auto v = float(std::int16_t(packed >> 16));
    const float z = kDirectionScale - std::abs(u) - std::abs(v);
    const float fold = std::min(z, 0.0f);
    const Triple axis{u + (u < 0 ? -fold : fold), v + (v < 0 ? -fold : fold), z};
    const float size = length(axis);
    return {axis[0] / size, axis[1] / size, axis[2] / size};
}

Heard hear(const MeasureArgs& a, std::size_t row, const ListenerPose& listener) noexcept {
    const std::uint32_t flags = a.flags[row];
    const Falloff& falloff = a.falloffs[a.page_sound[row / kLanes]];
    Heard heard;
    if ((flags & kNoPosition) != 0) return heard;
    const auto origin = [&](int axis) { return (flags & kRelative) != 0 ? 0 : listener.position[axis]; };
    heard.offset = {float(a.x[row] - origin(0)), float(a.y[row] - origin(1)), float(a.z[row] - origin(2))};
    heard.distance = std::max(length(heard.offset), a.as_if_clear ? 0 : a.path_length[row]);
    if ((flags & kSwarmVoice) != 0) return heard;
    heard.distance_gain = attenuation(falloff.rolloff, heard.distance * override_of(a, row).distance_factor);
    if (falloff.has_cone && (flags & kDirected) != 0) {
        heard.cone_gain = cone_gain(falloff, unpack_direction(a.direction[row]), heard.offset);
    }
    return heard;
}

float occlusion_gain(const MeasureArgs& a, std::size_t row) noexcept {
    if ((a.flags[row] & kNoPosition) != 0) return 1;
    const CurveView& curve = a.falloffs[a.page_sound[row / kLanes]].occlusion_gain;
    return std::max(0.0f, evaluate(curve, a.as_if_clear ? 0 : a.blocked[row]));
}

void rolloff(const RolloffParams& params, const float* distance, float* gain, std::size_t count) noexcept {
    for (std::size_t i = 0; i < count; ++i) gain[i] = attenuation(params, distance[i]);
}

void measure(const MeasureArgs& a, std::uint32_t first_page, std::uint32_t pages, float* loudness,
             float* peaks) noexcept {
    for (std::uint32_t page = 0; page < pages; ++page) {
        peaks[page] = 0;
        if ((a.page_traits[first_page + page] & kPageSkipped) != 0) continue;
        for (std::uint32_t i = page * kLanes; i < (page + 1) * kLanes; ++i) {
            const std::size_t row = std::size_t{first_page} * kLanes + i;
            float gain = 0;
            for (std::uint32_t listener = 0; listener < a.listener_count && (a.flags[row] & kSilent) == 0; ++listener) {
                const Heard heard = hear(a, row, a.listeners[listener]);
                gain = std::max(gain, heard.distance_gain * heard.cone_gain);
            }
            loudness[i] =
                gain * occlusion_gain(a, row) * std::max(a.gain[row], a.fade_from[row]) * override_of(a, row).trim;
            peaks[page] = std::max(peaks[page], loudness[i]);
        }
    }
}

bool seek(float* value, const float* target, float step, std::size_t count) noexcept {
    bool moved = false;
    for (std::size_t i = 0; i < count; ++i) {
        const float after = std::clamp(target[i], value[i] - step, value[i] + step);
        moved = moved || after != value[i];
        value[i] = after;
    }
    return moved;
}

void pan(const PanArgs& a, std::size_t count) noexcept {
    for (std::size_t i = 0; i < count; ++i) {
        const Triple offset{a.x[i], a.y[i], a.z[i]};
        const Triple local = to_listener(*a.listener, offset);
        const float reach = std::max(length(offset), a.min_distance[i]);
        const float side = local[0] / reach * a.focus[i];
        const float ahead = local[2] / reach * a.focus[i];
        const float weight = a.weight != nullptr ? a.weight[i] : 1;
        a.pan[i] = side * weight + (a.first ? 0 : a.pan[i]);
        for (std::uint32_t speaker = 0; speaker < a.ring->count; ++speaker) {
            float& out = a.gains[speaker][i];
            const float sum = float(speaker_power(*a.ring, speaker, side, ahead)) * weight + (a.first ? 0 : out);
            out = a.last ? std::sqrt(sum) * a.gain[i] : sum;
        }
    }
}

void swarm(const SwarmArgs& a, SwarmSums& sums) noexcept {
    for (std::uint32_t i = 0; i < a.count; ++i) {
        const Triple point{a.x[i], a.y[i], a.z[i]};
        std::array<Triple, limits::kListeners> offset{};
        std::array<double, limits::kListeners> heard{};
        double loudest = 0;
        double sum = 0;
        for (std::uint32_t listener = 0; listener < a.listener_count; ++listener) {
            for (int axis = 0; axis < 3; ++axis)
                offset[listener][axis] = point[axis] - float(a.listeners[listener].position[axis]);
            const double gain = attenuation(*a.rolloff, length(offset[listener]));
            heard[listener] = gain * gain;
            loudest = std::max(loudest, heard[listener]);
            sum += heard[listener];
        }
        const double energy = loudest * a.weight[i];
        if (energy == 0) continue;
        sums.energy += energy;
        if (float(energy) > sums.loudest_energy) {
            sums.loudest_energy = float(energy);
            sums.loudest = i;
        }
        for (int axis = 0; axis < 3; ++axis) sums.position[axis] += energy * point[axis];
        for (std::uint32_t listener = 0; listener < a.listener_count; ++listener) {
            const Triple local = to_listener(a.listeners[listener], offset[listener]);
            const float distance = std::max(length(offset[listener]), 1e-15f);
            const float scale = a.focus / std::max(distance, a.pan_radius);
            const double share = energy * heard[listener] / sum;
            for (int axis = 0; axis < 3; ++axis) sums.direction[axis] += share * local[axis] / distance;
            for (std::uint32_t speaker = 0; speaker < a.ring->count; ++speaker) {
                sums.power[speaker] += share * speaker_power(*a.ring, speaker, local[0] * scale, local[2] * scale);
            }
        }
    }
}

}  // namespace earful::detail::scalar
