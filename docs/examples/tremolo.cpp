// A game's own effect, on a bus.
#include <array>
#include <cmath>
#include <earful/earful.hpp>
#include <numbers>
#include <vector>

class Tremolo final : public earful::Effect {
public:
    enum Index : std::uint8_t { kDepth, kRate };
    Tremolo() : Effect("tremolo", kParameters) {}

private:
    static constexpr std::array<earful::EffectParameter, 2> kParameters{{
        {.name = "depth", .min = 0, .max = 1, .initial = 0.5f},
        {.name = "rate_hz", .min = 0.1f, .max = 20, .initial = 5},
    }};

    void prepare(const earful::EffectFormat& format) override {
        sample_rate_ = format.sample_rate;
        clear();
    }

    bool process(const earful::EffectBlock& block) noexcept override {
        for (std::uint32_t i = 0; i < block.frames; ++i) {
            const float depth = std::lerp(block.before[kDepth], block.after[kDepth], float(i) / float(block.frames));
            const float gain = 1 - depth * float(std::pow(std::sin(std::numbers::pi * phase_), 2));
            for (float* channel : block.channels) channel[i] *= gain;
            phase_ = std::fmod(phase_ + block.after[kRate] / sample_rate_, 1);
        }
        return false;  // it has no tail
    }

    void clear() noexcept override { phase_ = 0; }

    double sample_rate_ = 1, phase_ = 0;
};

int main() {
    earful::Engine engine({.layout = earful::Layout::mono});
    earful::Scene& scene = engine.scene();
    const auto tremolo = std::make_shared<Tremolo>();
    const auto reverb = std::make_shared<earful::Reverb>(earful::Reverb::preset("cave"));
    const earful::Bus ghosts = scene.add_bus("ghosts", {}, {tremolo, reverb});
    tremolo->set(Tremolo::kDepth, 1);  // on any frame

    // Without the reverb, a steady sound is silent at the bottom of the first cycle.
    reverb->set_bypass(true);
    scene.play(scene.add_sound({.clip = earful::Clip(std::array{1.0f}), .loop = true, .bus = ghosts}));
    std::vector<float> audio(9'601);
    engine.run(audio);
    return std::abs(audio[4'800]) < 1e-3f && audio[9'600] > 0.999f ? 0 : 1;
}
