// Turns a BlendDef into a compiled sound, and keeps the names of the scene's parameters.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "scene/sounds/sound_table.hpp"

namespace earful::detail {

/// Set-up only. Both calls throw std::invalid_argument.
class BlendCompiler {
public:
    BlendCompiler(const SceneContext& context, const SoundTable& sounds)
        : context_(context),
          sounds_(sounds),
          parameter_ids_(context.config.memory),
          parameter_names_(context.config.memory) {}

    std::shared_ptr<const CompiledSound> compile(const BlendDef& def);
    [[nodiscard]] Parameter parameter(const CompiledSound& blend, std::string_view name) const;

private:
    class Inputs;

    CompiledLayer compile_layer(const Layer& def, Inputs& inputs) const;
    Parameter intern(std::string_view name);

    const SceneContext& context_;
    const SoundTable& sounds_;
    std::pmr::map<std::pmr::string, Parameter, std::less<>> parameter_ids_;
    std::pmr::vector<std::string_view> parameter_names_;  // a Parameter's id is its index here, from 1
};

}  // namespace earful::detail
