#include "scene/groups/blend_compiler.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/checks.hpp"

namespace earful::detail {
namespace {

constexpr std::array<std::string_view, kInputs - kDistance> kBuiltInNames{"distance", "speed", "blocked", "intensity"};

std::size_t find_built_in(std::string_view name) {
    return std::size_t(std::find(kBuiltInNames.begin(), kBuiltInNames.end(), name) - kBuiltInNames.begin());
}

}  // namespace

/// Gathers a blend's parameters, and the range that its layers span on each.
class BlendCompiler::Inputs {
public:
    Inputs(BlendCompiler& compiler, CompiledSound& blend) : compiler_(compiler), blend_(blend) {
        low_.fill(kInfinity);
        high_.fill(-kInfinity);
    }

    std::uint8_t use(std::string_view name, float low, float high) {
        if (name.empty()) reject("parameter", "a layer with a curve or a fade needs one");
        if (const std::size_t built_in = find_built_in(name); built_in < kBuiltInNames.size())
            return std::uint8_t(kDistance + built_in);

        const Parameter id = compiler_.intern(name);
        if (blend_.parameter_index(id) == kNone) {
            if (blend_.parameters.size() == limits::kParameters)
                reject("parameter", "a blend has at most 16 of its own");
            blend_.parameters.push_back({id});
        }
        const std::uint32_t index = blend_.parameter_index(id);
        low_[index] = std::min(low_[index], low);
        high_[index] = std::max(high_[index], high);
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
    BlendCompiler& compiler_;
    CompiledSound& blend_;
    std::array<float, limits::kParameters> low_{}, high_{};
};

Parameter BlendCompiler::intern(std::string_view name) {
    if (const auto found = parameter_ids_.find(name); found != parameter_ids_.end()) return found->second;
    const std::size_t count = parameter_names_.size();
    if (count == limits::kParameterNames) reject("parameter", "a scene holds at most 1048576 names");
    if (count == parameter_names_.capacity()) parameter_names_.reserve(2 * count + 1);
    parameter_names_.push_back(parameter_ids_.emplace(name, Parameter{count + 1}).first->first);
    return {count + 1};
}

CompiledLayer BlendCompiler::compile_layer(const Layer& def, Inputs& inputs) const {
    const std::uint32_t sound = sounds_.find(def.sound);
    if (sound == kNone) reject("sound", "a layer's sound is not in this scene");
    if (sounds_[sound].clips.empty())
        reject("sound", "a layer's sound must be made of clips, and not be a stream, a blend or a scatter");

    CompiledLayer layer(context_.config.memory);
    layer.sound = def.sound;
    layer.fade_in = def.fade_in;
    layer.fade_out = def.fade_out;
    layer.gain.assign("gain", def.gain, 0, limits::kGain);
    layer.pitch.assign("pitch", def.pitch, limits::kMinPitch, limits::kMaxPitch);
    layer.muffling.assign_cutoff("cutoff_hz", def.cutoff_hz);
    for (const auto& [name, fade] : {std::pair{"fade_in", def.fade_in}, std::pair{"fade_out", def.fade_out}}) {
        if (!fade) continue;
        if (!valid(fade->start) || !valid(fade->end) || fade->start >= fade->end)
            reject(name, "needs a finite start below its end");
        layer.gain_input = inputs.use(def.parameter, fade->start, fade->end);
    }
    const auto or_main = [&](const std::string& name) -> std::string_view {
        return name.empty() ? def.parameter : name;
    };
    if (def.gain) layer.gain_input = inputs.use(def.parameter, *def.gain);
    if (def.pitch) layer.pitch_input = inputs.use(or_main(def.pitch_parameter), *def.pitch);
    if (def.cutoff_hz) layer.cutoff_input = inputs.use(or_main(def.cutoff_parameter), *def.cutoff_hz);
    if (!def.parameter.empty()) inputs.use(def.parameter, kInfinity, -kInfinity);
    return layer;
}

std::shared_ptr<const CompiledSound> BlendCompiler::compile(const BlendDef& def) {
    require_within("the number of layers", double(def.layers.size()), 1, limits::kLayers);
    require_within("seek_seconds", def.seek_seconds, 0, limits::kFadeSeconds);
    const std::shared_ptr<CompiledSound> blend = new_compiled_sound(context_.config.memory);
    compile_limits(context_, def, *blend);
    blend->rank.priority = 1;  // a rank of 0 is none
    Inputs inputs(*this, *blend);
    for (const Layer& layer : def.layers) blend->layers.push_back(compile_layer(layer, inputs));
    blend->follows_blocked = std::any_of(blend->layers.begin(), blend->layers.end(),
                                         [](const CompiledLayer& layer) { return layer.gain_input == kBlocked; });
    inputs.set_rates(def.seek_seconds);
    blend->blend_definition =
        std::allocate_shared<StoredBlend>(std::pmr::polymorphic_allocator<>(blend->memory), blend->memory, def);
    return blend;
}

Parameter BlendCompiler::parameter(const CompiledSound& blend, std::string_view name) const {
    std::string known;
    for (const BlendParameter& parameter : blend.parameters) {
        const std::string_view candidate = parameter_names_[parameter.id.id - 1];
        if (candidate == name) return parameter.id;
        known.append(known.empty() ? "'" : ", '").append(candidate).append("'");
    }
    const bool built_in = find_built_in(name) < kBuiltInNames.size();
    reject("parameter", std::string("'").append(name) +
                            (built_in ? "' is built in and set by the scene" : "' is unknown") + "; this sound has " +
                            (known.empty() ? "none to set" : known));
}

}  // namespace earful::detail
