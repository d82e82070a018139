#include "scene/groups/layers.hpp"

#include <algorithm>
#include <utility>

namespace earful::detail {

Layers::Layers(std::pmr::memory_resource* memory, const EmitterPool& pool, const SoundTable& sounds, GroupTable& groups,
               const Overrides& overrides, const Variations& variations, const Perception& perception,
               const Swarms& swarms, Timelines& timelines)
    : pool_(pool),
      sounds_(sounds),
      groups_(groups),
      overrides_(overrides),
      variations_(variations),
      perception_(perception),
      swarms_(swarms),
      timelines_(timelines),
      states_(memory) {}

void Layers::reserve(std::uint32_t sounds) {
    states_.grow(groups_.capacity());
    groups_.reserve(sounds);
}

void Layers::start(GroupIndex group, std::span<const ParameterValue> parameters) noexcept {
    states_[group] = {};
    for (const ParameterValue& given : parameters) set_parameter(groups_.row_of(group), given.parameter, given.value);
}

void Layers::redefine(GroupIndex group, const CompiledSound& old) noexcept {
    const State before = states_[group];
    State& state = states_[group];
    const auto& parameters = played(groups_.row_of(group)).parameters;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const std::uint32_t was = old.parameter_index(parameters[i].id);
        state.inputs[i] = was != kNone ? before.inputs[was] : 0;
        state.targets[i] = was != kNone ? before.targets[was] : 0;
    }
    state.muffling = {};
}

bool Layers::set_parameter(Row row, Parameter parameter, float value) noexcept {
    const std::uint32_t index = played(row).parameter_index(parameter);
    if (index != kNone) states_[groups_.index_of(row)].targets[index] = value;
    return index != kNone;
}

void Layers::update_inputs(Row owner, State& state, double dt) const noexcept {
    const CompiledSound& blend = played(owner);
    for (std::size_t i = 0; i < blend.parameters.size(); ++i) {
        const float rate = blend.parameters[i].rate;
        const float step = state.driven && rate < kInfinity ? rate * float(dt) : kInfinity;
        state.inputs[i] = std::clamp(state.targets[i], state.inputs[i] - step, state.inputs[i] + step);
    }
    state.driven = true;

    const float scale = overrides_.of(owner).distance_scale;
    const float straight = perception_.straight_distance(owner) / scale;
    const float way = std::max(pool_.path_length[owner], perception_.propagated_length(owner));
    const float distance = pool_.has(owner, kNoPosition) ? 0 : std::max(straight, way / scale);
    const Vector& velocity = pool_.velocity[owner];
    state.inputs[kDistance] = distance;
    state.inputs[kSpeed] = scalar::length({velocity.x, velocity.y, velocity.z});
    state.inputs[kBlocked] = pool_.blocked[owner];
    const auto quieted = [&](const CompiledLayer& layer) {
        return layer.gain_input == kDistance && layer.gain_at(straight) > layer.gain_at(distance);
    };
    if (distance > straight && std::any_of(blend.layers.begin(), blend.layers.end(), quieted))
        state.quieted_by_path = true;
}

void Layers::drive(GroupIndex group, double dt) noexcept {
    State& state = states_[group];
    const Row owner = groups_.row_of(group);
    const CompiledSound& blend = played(owner);
    const SwarmState* const swarm = swarms_.find(owner);
    state.quieted_by_path = swarm != nullptr && swarm->occlusion.gain() < 1;
    if (swarm != nullptr) state.inputs[kIntensity] = swarm->info.intensity;
    if (blend.is_blend()) {
        update_inputs(owner, state, dt);
        timelines_.keep_in_step(group);
    }

    // A layer ranks by the louder end of its group's fade, as any emitter does by its own.
    const float level = pool_.peak_gain(owner) * (swarm != nullptr ? swarm->gain() : 1);
    groups_.for_each_layer(group, [&](Row row, std::uint32_t layer) {
        auto [gain, pitch] = variations_.of(row);
        if (blend.is_blend()) {
            const CompiledLayer& def = blend.layers[layer];
            gain *= def.gain_at(state.inputs[def.gain_input]);
            pitch *= std::max(def.pitch.at(state.inputs[def.pitch_input], 1), limits::kMinPitch);
            state.muffling[layer] = def.muffling.at(state.inputs[def.cutoff_input], 0);
        }
        state.gains[layer] = gain;
        timelines_.set_layer_gain(row, timelines_.played_out(row) ? 0 : gain * level);
        timelines_.set_pitch(row, pitch * pool_.pitch[owner]);
    });
}

void Layers::drive_all(double dt) noexcept {
    for (const GroupIndex group : groups_.playing()) drive(group, dt);
}

void Layers::mark_stale(Row row) noexcept {
    if (pool_.has(row, kGroup)) states_[groups_.index_of(row)].stale = true;
}

void Layers::drive_stale() noexcept {
    for (const GroupIndex group : groups_.playing()) {
        if (std::exchange(states_[group].stale, false)) drive(group, 0);
    }
}

float Layers::gain(Row row) const noexcept {
    if (!pool_.has(row, kLayer)) return variations_.of(row).gain;
    return states_[groups_.index_of(row)].gains[groups_.layer_of(row)];
}

float Layers::gain_at(Row row, float distance) const noexcept {
    if (!played(row).is_blend()) return 1;
    const CompiledLayer& layer = played(row).layers[groups_.layer_of(row)];
    return layer.gain_at(layer.gain_input == kDistance ? distance
                                                       : states_[groups_.index_of(row)].inputs[layer.gain_input]);
}

}  // namespace earful::detail
