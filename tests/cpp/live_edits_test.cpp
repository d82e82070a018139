// Blends and scatters that are redefined at random while they play, with the whole scene checked after each call.
#include <gtest/gtest.h>

#include <array>
#include <random>

#include "support.hpp"

namespace earful::test {
namespace {

class EditedGame {
public:
    explicit EditedGame(std::uint32_t seed)
        : engine({.max_emitters = 200, .max_voices = 6, .seed = seed}), random_(seed + 1) {
        for (std::size_t i = 0; i < sounds_.size(); ++i) sounds_[i] = scene.add_sound(any_sound(i));
        blend_ = scene.add_blend(any_blend());
        scatter_ = scene.add_scatter(any_scatter());
    }

    void any_call() {
        Emitter& emitter = emitters_[below(emitters_.size())];
        const std::size_t sound = below(sounds_.size());
        // clang-format off
        switch (below(13)) {
            case 0: scene.update_sound(sounds_[sound], any_sound(sound)); break;
            case 1: scene.update_blend(blend_, any_blend()); break;
            case 2: scene.update_scatter(scatter_, any_scatter()); break;
            case 3: scene.pause(emitter); break;
            case 4: scene.resume(emitter); break;
            case 5: scene.seek(emitter, below(4'000)); break;
            case 6: scene.stop(emitter, {.fade = 0.05}); break;
            case 7: scene.leave_loop(emitter); break;
            case 8: scene.set_trim(emitter, 0.5f * float(below(3))); break;
            case 9: below(3) == 0 ? scene.pause(bus_) : scene.resume(bus_); break;
            case 10: (void)scene.info(emitter); break;
            default:
                scene.stop(emitter);
                emitter = scene.play(below(3) == 0 ? scatter_ : blend_, {.delay = 0.02 * below(2)});
        }
        // clang-format on
    }

    Engine engine;
    Scene& scene = engine.scene();

private:
    std::uint32_t below(std::size_t bound) { return std::uint32_t(random_() % bound); }

    /// The first never loops, so that it can be scattered.
    SoundDef any_sound(std::size_t index) {
        SoundDef def{.loop = index > 0 && below(2) == 0, .bus = below(2) == 0 ? bus_ : Bus{}};
        for (std::uint32_t count = 1 + below(3); count > 0; --count)
            def.clips.emplace_back(noise(1 + below(3'000)), ClipDef{.sample_rate = 16'000 * (1 + below(3))});
        def.pick = Pick(below(3));
        def.random_start = below(3) == 0;
        return def;
    }
    BlendDef any_blend() {
        BlendDef def;
        for (std::uint32_t count = 1 + below(4); count > 0; --count)
            def.layers.push_back({sounds_[below(sounds_.size())]});
        if (below(2) == 0) def.max_instances = 1 + below(3);
        return def;
    }
    ScatterDef any_scatter() { return {.sound = sounds_[0], .interval = {0.02, 0.02 * (1 + below(3))}}; }

    std::minstd_rand random_;
    Bus bus_ = scene.add_bus("world");
    std::array<Sound, 4> sounds_{};
    Sound blend_;
    Sound scatter_;
    std::array<Emitter, 6> emitters_{};
};

TEST(Invariants, HoldWhileBlendsAndScattersAreRedefined) {
    for (std::uint32_t seed = 0; seed < 8; ++seed) {
        EditedGame game(seed);
        std::size_t voices = 0;
        for (int call = 0; call < 1'000; ++call) {
            game.any_call();
            ASSERT_STREQ(detail::broken_invariant(game.scene), nullptr) << "seed " << seed << ", call " << call;
            if (call % 3 != 0) continue;
            ASSERT_LT(peak(advance(game.engine, 1)), 12);  // each voice and its fading twin, at full scale
            voices += game.scene.voices().size();
        }
        EXPECT_GT(voices, 300U);
    }
}

}  // namespace
}  // namespace earful::test
