// Blends: their definitions, and the stage that sets each layer from its group's parameters.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/checks.hpp"
#include "scene/stages.hpp"

namespace earful {

using namespace detail;

namespace {

constexpr std::array<std::string_view, kInputs - kDistance> kBuiltInNames{"distance", "speed", "blocked", "intensity"};

std::size_t find_built_in(std::string_view name) {
    return std::size_t(std::find(kBuiltInNames.begin(), kBuiltInNames.end(), name) - kBuiltInNames.begin());
}

/// Gathers a blend's parameters, and the range that its layers span on each.
class Inputs {
public:
    Inputs(Sounds& sounds, SoundRecord& blend) : sounds_(sounds), blend_(blend) {
        low_.fill(kInfinity), high_.fill(-kInfinity);
    }

    std::uint8_t use(std::string_view name, float low, float high) {
        if (name.empty()) reject("parameter", "a layer with a curve or a fade needs one");
        if (const std::size_t built_in = find_built_in(name); built_in < kBuiltInNames.size())
            return std::uint8_t(kDistance + built_in);

        auto& names = sounds_.parameter_names;
        const Parameter id{std::uint64_t(std::find(names.begin(), names.end(), name) - names.begin()) + 1};
        if (id.id > names.size()) names.emplace_back(name);
        if (parameter_index(blend_, id) == kNone) {
            if (blend_.parameters.size() == limits::kParameters)
                reject("parameter", "a blend has at most 16 of its own");
            blend_.parameters.push_back({id});
        }
        const std::uint32_t index = parameter_index(blend_, id);
        low_[index] = std::min(low_[index], low), high_[index] = std::max(high_[index], high);
        return std::uint8_t(index);
    }

    std::uint8_t use(std::string_view name, const Curve& curve) {
        return use(name, curve.points().front().x, curve.points().back().x);
    }

    void set_rates(double seek_seconds) {
        for (std::size_t i = 0; i < blend_.parameters.size(); ++i) {
            blend_.parameters[i].rate =
                seek_seconds > 0 && high_[i] > low_[i] ? float((high_[i] - low_[i]) / seek_seconds) : kInfinity;
        }
    }

private:
    Sounds& sounds_;
    SoundRecord& blend_;
    std::array<float, limits::kParameters> low_{}, high_{};
};

LayerRecord make_layer(SceneState& s, const Layer& def, Inputs& inputs) {
    const SoundRecord* const sound = s.sounds.find(def.sound);
    if (sound == nullptr) reject("sound", "a layer's sound is not in this scene");
    if (sound->clips.empty()) reject("sound", "a layer's sound must be made of clips, and not be a stream or a blend");

    LayerRecord layer(s.config.memory);
    layer.sound = def.sound, layer.fade_in = def.fade_in, layer.fade_out = def.fade_out;
    layer.gain.assign("gain", def.gain, 0, limits::kGain);
    layer.pitch.assign("pitch", def.pitch, limits::kMinPitch, limits::kMaxPitch);
    layer.cutoff.assign_cutoff("cutoff_hz", def.cutoff_hz);
    for (const auto& [name, fade] : {std::pair{"fade_in", def.fade_in}, std::pair{"fade_out", def.fade_out}}) {
        if (!fade) continue;
        if (!valid(fade->start) || !valid(fade->end) || fade->start >= fade->end)
            reject(name, "needs a finite start below its end");
        layer.gain_input = inputs.use(def.parameter, fade->start, fade->end);
    }
    if (def.gain) layer.gain_input = inputs.use(def.parameter, *def.gain);
    if (def.pitch)
        layer.pitch_input = inputs.use(def.pitch_parameter.empty() ? def.parameter : def.pitch_parameter, *def.pitch);
    if (def.cutoff_hz)
        layer.cutoff_input =
            inputs.use(def.cutoff_parameter.empty() ? def.parameter : def.cutoff_parameter, *def.cutoff_hz);
    if (!def.parameter.empty()) inputs.use(def.parameter, kInfinity, -kInfinity);
    return layer;
}

float layer_gain(const LayerRecord& layer, float input) {
    const auto rise = [&](float silent, float full) {
        return std::sin(std::clamp((input - silent) / (full - silent), 0.0f, 1.0f) * std::numbers::pi_v<float> / 2);
    };
    float gain = std::max(layer.gain.at(input, 1), 0.0f);
    if (layer.fade_in) gain *= rise(layer.fade_in->start, layer.fade_in->end);
    if (layer.fade_out) gain *= rise(layer.fade_out->end, layer.fade_out->start);
    return gain;
}

void update_inputs(const SceneState& s, Group& group, const SoundRecord& blend, double dt) {
    for (std::size_t i = 0; i < blend.parameters.size(); ++i) {
        const float rate = blend.parameters[i].rate,
                    step = group.heard_yet && rate < kInfinity ? rate * float(dt) : kInfinity;
        group.inputs[i] = std::clamp(group.targets[i], group.inputs[i] - step, group.inputs[i] + step);
    }
    group.heard_yet = true;

    const Row row = s.pool.row_of(group.slot);
    const float straight = straight_distance(s, row);
    const Vector& velocity = s.pool.velocity[row];
    group.inputs[kDistance] = s.pool.has(row, kNoPosition) ? 0 : std::max(straight, s.pool.path_length[row]);
    group.inputs[kSpeed] = scalar::length({velocity.x, velocity.y, velocity.z});
    group.inputs[kBlocked] = s.pool.blocked[row];
    const auto hushed = [&](const LayerRecord& layer) {
        return layer.gain_input == kDistance &&
               layer_gain(layer, straight) > layer_gain(layer, group.inputs[kDistance]);
    };
    if (group.inputs[kDistance] > straight && std::any_of(blend.layers.begin(), blend.layers.end(), hushed))
        group.hushed_by_path = true;
}

}  // namespace

void detail::reserve_groups(SceneState& s) {
    Groups& groups = s.groups;
    const std::uint32_t count = std::min(s.config.max_blends, s.config.max_emitters / 2);
    if (groups.all.size() >= count) return;
    groups.playing.reserve(count), groups.free.reserve(count), groups.all.grow(count);
    for (std::uint32_t index = count; index > 0; --index) groups.free.push(std::uint16_t(index - 1));
}

std::uint32_t detail::parameter_index(const SoundRecord& blend, Parameter parameter) noexcept {
    for (std::uint32_t index = 0; index < blend.parameters.size(); ++index) {
        if (blend.parameters[index].id == parameter) return index;
    }
    return kNone;
}

void detail::drive_layers(SceneState& s, Group& group, double dt) noexcept {
    EmitterPool& pool = s.pool;
    const SoundRecord& blend = s.sounds.records[std::uint32_t(group.sound.id)];
    const Row owner = pool.row_of(group.slot);
    const Swarm::State* const swarm = swarm_of(s, owner);
    group.hushed_by_path = swarm != nullptr && swarm->occlusion.gain < 1;
    if (blend.is_blend()) update_inputs(s, group, blend, dt), keep_in_step(s, group);

    // A layer ranks by the louder end of its group's fade, as any emitter does by its own.
    const float level = std::max(pool.gain[owner], pool.fade_from[owner]) *
                        (swarm != nullptr ? group.inputs[kIntensity] * swarm->occlusion.gain : 1);
    s.for_each_layer(group, [&](Row row, std::uint32_t layer) {
        const Variation variation = variation_of(s, row);
        float gain = variation.gain, pitch = variation.pitch;
        if (blend.is_blend()) {
            const LayerRecord& def = blend.layers[layer];
            gain *= layer_gain(def, group.inputs[def.gain_input]);
            pitch *= std::max(def.pitch.at(group.inputs[def.pitch_input], 1), limits::kMinPitch);
            group.closed[layer] = def.cutoff.at(group.inputs[def.cutoff_input], 0);
        }
        group.gains[layer] = gain;
        pool.gain[row] = gain * level;
        change_pitch(s, row, pitch * pool.pitch[owner]);
    });
}

float detail::layer_gain_at(const SceneState& s, Row row, float distance) noexcept {
    if (!s.pool.has(row, kLayer)) return 1;
    const Group& group = s.group_of(row);
    const SoundRecord& blend = s.sounds.records[std::uint32_t(group.sound.id)];
    if (!blend.is_blend()) return 1;
    const LayerRecord& layer = blend.layers[group.layer_of(s.pool.slot[row])];
    return layer_gain(layer, layer.gain_input == kDistance ? distance : group.inputs[layer.gain_input]);
}

void detail::drive_blends(SceneState& s, double dt) noexcept {
    for (const std::uint16_t index : s.groups.playing) drive_layers(s, s.groups.all[index], dt);
}

Sound Scene::add_blend(const BlendDef& def) {
    SceneState& s = state_;
    release_removed();
    require_within("the number of layers", double(def.layers.size()), 1, limits::kLayers);
    require_within("seek_seconds", def.seek_seconds, 0, limits::kFadeSeconds);
    SoundRecord blend(s.config.memory);
    Inputs inputs(s.sounds, blend);
    for (const Layer& layer : def.layers) blend.layers.push_back(make_layer(s, layer, inputs));
    blend.follows_blocked = std::any_of(blend.layers.begin(), blend.layers.end(),
                                        [](const LayerRecord& layer) { return layer.gain_input == kBlocked; });
    inputs.set_rates(def.seek_seconds);
    reserve_groups(s);
    return s.sounds.handle(store_sound(s, std::move(blend)));
}

Parameter Scene::parameter(Sound blend, std::string_view name) const {
    const SoundRecord* const record = state_.sounds.find(blend);
    if (record == nullptr) reject("blend", "not a sound of this scene");
    std::string known;
    for (const BlendParameter& parameter : record->parameters) {
        const std::string_view candidate = state_.sounds.parameter_names[parameter.id.id - 1];
        if (candidate == name) return parameter.id;
        known.append(known.empty() ? "'" : ", '").append(candidate).append("'");
    }
    const bool built_in = find_built_in(name) < kBuiltInNames.size();
    reject("parameter", std::string("'").append(name) +
                            (built_in ? "' is built in and set by the scene" : "' is unknown") + "; this sound has " +
                            (known.empty() ? "none to set" : known));
}

bool Scene::set_parameter(Emitter emitter, Parameter parameter, float value) noexcept {
    SceneState& s = state_;
    if (!valid(value)) return s.refuse("value must be finite, and within 1e15");
    const Row row = s.editable(emitter);
    if (row == kNone) return false;
    Group* const group = s.pool.has(row, kGroup) ? &s.group_of(row) : nullptr;
    const std::uint32_t index =
        group != nullptr ? parameter_index(s.sounds.records[std::uint32_t(group->sound.id)], parameter) : kNone;
    if (index == kNone) return s.refuse("parameter is not one of this emitter's blend");
    group->targets[index] = value;
    return true;
}

}  // namespace earful
