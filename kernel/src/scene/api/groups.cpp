// Blends' parameters, and swarms.
#include "scene/api/arguments.hpp"
#include "scene/scene_state.hpp"

namespace earful {

using namespace detail;

namespace {

/// False for kNone; refused as well for an emitter that is no swarm.
bool accept_swarm(Refusals& refusals, const Swarms& swarms, Row row) {
    return row != kNone &&
           (swarms.find(row) != nullptr || refusals.bad_value("swarm: this emitter was not started with play_swarm"));
}

bool valid_weights(const Kernels& kernels, std::span<const float> weights) {
    int negative = 0;  // an integer, so that the loop vectorises
    for (const float weight : weights) negative |= int(weight < 0);
    return negative == 0 && kernels.floats_within(weights.data(), weights.size(), limits::kWeight);
}

template <class Point>
bool put_points(Refusals& refusals, const Kernels& kernels, Edits& edits, Swarms& swarms, Emitter swarm,
                std::span<const Point> points, std::span<const float> weights, const Position& origin) {
    if (!weights.empty() && weights.size() != points.size())
        return refusals.bad_value("weights needs one entry for each position");
    if (!valid(origin) || !valid(kernels, points)) return refusals.bad_value(kBadPositions);
    if (!valid_weights(kernels, weights)) return refusals.bad_value("weights must be from 0 to 1e9");
    const Row row = edits.find(swarm);
    if (!accept_swarm(refusals, swarms, row)) return false;
    return swarms.set_points(row, points, weights, origin) ||
           refusals.refuse(Refusal::Kind::no_room, "positions: there are more than the swarm's max_points");
}

}  // namespace

Parameter Scene::parameter(Sound blend, std::string_view name) const {
    const std::uint32_t index = state_.sounds.find(blend);
    if (index == kNone) reject("blend", "not a sound of this scene");
    return state_.blend_compiler.parameter(state_.sounds[index], name);
}

bool Scene::set_parameter(Emitter emitter, Parameter parameter, float value) noexcept {
    SceneState& s = state_;
    if (!valid(value)) return s.refusals.bad_value("value must be finite, and within 1e15");
    const Row row = s.edits.find(emitter);
    if (row == kNone) return false;
    return s.layers.set_parameter(row, parameter, value) ||
           s.refusals.bad_value("parameter is not one of this emitter's blend");
}

Emitter Scene::play_swarm(Sound sound, const SwarmDef& def) {
    SceneState& s = state_;
    s.refusals.require_idle();
    const std::uint32_t index = s.sounds.find(sound);
    if (index == kNone) reject("sound", "not a sound of this scene");
    if (s.sounds[index].streams())
        reject("sound", "a swarm reads its loop in several places, so it cannot be a stream");
    if (s.sounds[index].scatter) reject("sound", "a scatter cannot be a swarm");
    if (!(def.saturation > 0)) reject("saturation", "must be above 0", def.saturation);
    require_within("saturation", def.saturation, 0, limits::kCoordinate);
    require_within("gain", def.gain, 0, limits::kGain);
    require_within("pitch", def.pitch, limits::kMinPitch, limits::kMaxPitch);

    s.layers.reserve(s.sounds.slots());
    const std::uint32_t swarm = s.swarms.acquire(def);
    const Emitter emitter =
        s.launcher.start(index, {.position = Position{}, .gain = def.gain, .pitch = def.pitch}, swarm);
    if (!emitter) s.swarms.release(swarm);
    return emitter;
}

bool Scene::reserve_points(Emitter swarm, std::size_t max_points) {
    SceneState& s = state_;
    s.refusals.require_idle();
    const Row row = s.edits.find(swarm);
    if (!accept_swarm(s.refusals, s.swarms, row)) return false;
    s.swarms.reserve_points(row, max_points);
    return true;
}

bool Scene::set_points(Emitter swarm, std::span<const Position> positions, std::span<const float> weights,
                       const Position& origin) noexcept {
    SceneState& s = state_;
    return put_points(s.refusals, s.context.kernels, s.edits, s.swarms, swarm, positions, weights, origin);
}

bool Scene::set_points(Emitter swarm, std::span<const Vector> positions, std::span<const float> weights,
                       const Position& origin) noexcept {
    SceneState& s = state_;
    return put_points(s.refusals, s.context.kernels, s.edits, s.swarms, swarm, positions, weights, origin);
}

bool Scene::set_points(Emitter swarm, const SwarmGrid& grid) noexcept {
    return set_points(swarm, grid.positions(), grid.weights());
}

std::optional<SwarmInfo> Scene::swarm_info(Emitter swarm) const noexcept {
    const Row row = state_.pool.find(swarm);
    const SwarmState* const found = row != kNone ? state_.swarms.find(row) : nullptr;
    return found != nullptr ? std::optional(found->info) : std::nullopt;
}

}  // namespace earful
