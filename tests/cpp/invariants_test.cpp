// Random sequences of calls that combine every feature, with the whole scene checked after each call.
#include <gtest/gtest.h>

#include "busy_game.hpp"
#include "scene/emitters/emitter_pool.hpp"
#include "support.hpp"

namespace earful::test {
namespace {

EngineConfig config_for(std::uint32_t seed) {
    return {.layout = kLayouts[seed % 5],
            .max_emitters = 64,
            .max_voices = 2 + seed % 4 * 5,
            .block_frames = 64U << seed / 2 % 4,
            .resampler = Resampler::linear,
            .seed = seed,
            .backend = seed % 4 == 3 ? std::make_shared<SilentBackend>(0) : nullptr};
}

TEST(Invariants, HoldAfterEveryCallOfARandomGame) {
    for (std::uint32_t seed = 0; seed < 24; ++seed) {
        BusyGame game(config_for(seed), seed + 1,
                      seed / 4 % 2 == 0 ? BusyGame::Provider::single : BusyGame::Provider::batch);
        game.validate_each_call();
        if (seed % 7 == 6) game.engine.scene().occlusion().set_provider(nullptr);
        for (std::uint32_t frame = 0; frame < 400; ++frame) {
            game.feed_streams();
            if (frame % 37 == 36) game.replace_a_sound();
            game.frame();
            ASSERT_STREQ(game.broken_invariant(), nullptr) << "seed " << seed << ", frame " << frame;
            if (frame % 9 != seed % 9) render(game.engine, frame * 37 % 700);  // otherwise the mixer stalls
        }
    }
}

TEST(Invariants, ABrokenOneIsNamed) {
    detail::EmitterPool pool(std::pmr::get_default_resource(), 16);
    pool.add(1, detail::kNoPosition, 0, 0);
    detail::Validation before;
    pool.validate(before);
    EXPECT_STREQ(before.broken(), nullptr);

    pool.set_reviewed(0, 0, 0);
    detail::Validation after;
    pool.validate(after);
    EXPECT_STREQ(after.broken(), "a page has the traits that its rows need");
}

}  // namespace
}  // namespace earful::test
