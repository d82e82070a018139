// The settings that an emitter may have in place of its sound's.
#include "scene/api/arguments.hpp"
#include "scene/scene_state.hpp"

namespace earful {

using namespace detail;

namespace {

template <class Value>
bool set_override(Refusals& refusals, Overrides& overrides, Row row, Value EmitterOverrides::*field, Value value) {
    return row != kNone &&
           (overrides.set(row, field, value) || refusals.refuse(Refusal::Kind::no_room, Overrides::kFull));
}

}  // namespace

bool Scene::set_bus(Emitter emitter, Bus bus) noexcept {
    SceneState& s = state_;
    const Row row = s.edits.find(emitter);
    if (row == kNone) return false;
    if (s.buses.find(bus) == kNone) return s.refusals.refuse(Refusal::Kind::removed, kRemovedBus);
    const Clock::Freeze freeze(s.clock);
    return s.bus_control.move_to(row, bus ? s.buses.find(bus) : kNone) ||
           s.refusals.refuse(Refusal::Kind::no_room, Overrides::kFull);
}

bool Scene::set_pan(Emitter emitter, std::optional<float> pan) noexcept {
    SceneState& s = state_;
    if (!within(pan.value_or(0), -1, 1)) return s.refusals.bad_value(kBadPan);
    const Row row = s.edits.find(emitter);
    if (row != kNone && pan && !s.pool.has(row, kNoPosition)) return s.refusals.bad_value(kPanWithPosition);
    if (row != kNone && pan && s.sounds[s.pool.sound_of(row)].scatter) return s.refusals.bad_value(kPanOnScatter);
    return set_override(s.refusals, s.overrides, row, &EmitterOverrides::pan, pan);
}

bool Scene::set_spread(Emitter emitter, std::optional<float> spread) noexcept {
    SceneState& s = state_;
    if (!within(spread.value_or(0), 0, 1)) return s.refusals.bad_value(kBadSpread);
    return set_override(s.refusals, s.overrides, s.edits.find(emitter), &EmitterOverrides::spread, spread);
}

bool Scene::set_distance_scale(Emitter emitter, float distance_scale) noexcept {
    SceneState& s = state_;
    if (!valid_distance_scale(distance_scale)) return s.refusals.bad_value(kBadDistanceScale);
    const Row row = s.edits.find(emitter);
    if (row != kNone && distance_scale != 1 && s.swarms.find(row) != nullptr)
        return s.refusals.bad_value("distance_scale: a swarm takes its distances from its sound's rolloff alone");
    return set_override(s.refusals, s.overrides, row, &EmitterOverrides::distance_scale, distance_scale);
}

bool Scene::set_cutoff_hz(Emitter emitter, float cutoff_hz) noexcept {
    SceneState& s = state_;
    if (!valid_cutoff(cutoff_hz)) return s.refusals.bad_value(kBadCutoff);
    return set_override(s.refusals, s.overrides, s.edits.find(emitter), &EmitterOverrides::cutoff_hz, cutoff_hz);
}

bool Scene::set_high_pass_hz(Emitter emitter, float high_pass_hz) noexcept {
    SceneState& s = state_;
    if (!valid_high_pass(high_pass_hz)) return s.refusals.bad_value(kBadHighPass);
    return set_override(s.refusals, s.overrides, s.edits.find(emitter), &EmitterOverrides::high_pass_hz, high_pass_hz);
}

bool Scene::set_trim(Emitter emitter, float trim) noexcept {
    SceneState& s = state_;
    if (!valid_gain(trim)) return s.refusals.bad_value("trim must be from 0 to 10000");
    return set_override(s.refusals, s.overrides, s.edits.find(emitter), &EmitterOverrides::trim, trim);
}

}  // namespace earful
