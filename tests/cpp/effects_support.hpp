#pragma once

#include "earful/effects.hpp"
#include "support.hpp"

namespace earful::test {

inline Effects one_of_each_effect() {
    return {std::make_shared<Equalizer>(std::array{Band{Band::Kind::peak, 300, 6}, Band{Band::Kind::low_pass, 3'000}}),
            std::make_shared<Echo>(EchoDef{.delay = 0.01f, .cutoff_hz = 3'000}),
            std::make_shared<Reverb>(ReverbDef{.decay = 1, .low_ratio = 1.2f, .high_ratio = 0.1f}),
            std::make_shared<Compressor>(CompressorDef{.threshold_db = -30, .attack = 0.001f})};
}

/// Noise through each built-in effect and the true-peak limiter.
struct EffectsGame {
    explicit EffectsGame(Layout layout, std::optional<Isa> isa = {})
        : engine({.layout = layout, .output_limiter = true, .isa = isa, .limiter_ceiling = 0.01f, .true_peak = true}) {
        Scene& scene = engine.scene();
        scene.set_effects(scene.master_bus(), effects);
        scene.play(scene.add_sound({.clip = Clip(noise(4'000)), .loop = true}));
    }

    /// Makes every per-frame call of an effect, over each parameter's whole range. False if one fails.
    bool frame(int number) noexcept {
        bool good = true;
        for (const auto& effect : effects) {
            const std::uint32_t index = std::uint32_t(number) % effect->parameters().size();
            const EffectParameter& parameter = effect->parameters()[index];
            good &=
                effect->set(parameter.name, parameter.between(parameter.min, parameter.max, float(number % 11) / 10));
            effect->set_bypass(number % 40 > 34);
            if (number % 23 == 22) effect->reset();
            good &= effect->faults() == 0;
        }
        good &= static_cast<const Compressor&>(*effects.back()).reduction_db() >= 0;
        engine.scene().update(0.01);
        return good;
    }

    Effects effects = one_of_each_effect();
    Engine engine;
};

}  // namespace earful::test
