// Picks, scatters and edits of blends, through the C API.
#include <array>

#include "c_support.hpp"

namespace earful::test {
namespace {

TEST(CScatter, SpawnsASequenceOnTimeAndTakesANewInterval) {
    auto config = defaults(earful_engine_config_init);
    config.layout = EARFUL_LAYOUT_MONO;
    const auto engine = make_engine(&config);
    const auto one = make_clip({1});
    const auto two = make_clip({2});
    const std::array<const earful_clip*, 2> clips{one.get(), two.get()};
    auto def = defaults(earful_sound_def_init);
    def.clips = clips.data();
    def.clip_count = clips.size();
    def.attenuate = false;
    def.pick = EARFUL_PICK_SEQUENCE;
    auto scatter_def = defaults(earful_scatter_def_init);
    EXPECT_OK(earful_add_sound(engine.get(), &def, &scatter_def.sound));
    scatter_def.interval = {0.01, 0.01};
    earful_sound scatter{};
    EXPECT_OK(earful_add_scatter(engine.get(), &scatter_def, &scatter));
    earful_emitter emitter{};
    EXPECT_OK(earful_play(engine.get(), scatter, nullptr, &emitter));

    scatter_def.interval = {0.02, 0.02};
    EXPECT_OK(earful_update_scatter(engine.get(), scatter, &scatter_def));
    Samples expected(2'560);
    expected[480] = expected[2'400] = 1;
    expected[1'440] = 2;
    EXPECT_EQ(advance(engine.get(), 5), expected);
}

TEST(CScatter, ABlendTakesAnotherLayerAndADuckCanBeRemoved) {
    const auto engine = make_engine();
    std::array layers{defaults(earful_layer_init), defaults(earful_layer_init)};
    for (earful_layer& layer : layers) layer.sound = add_loop(engine.get(), Samples(64, 1));
    auto def = defaults(earful_blend_def_init);
    def.layers = layers.data();
    def.layer_count = 1;
    earful_sound blend{};
    EXPECT_OK(earful_add_blend(engine.get(), &def, &blend));
    earful_emitter emitter{};
    EXPECT_OK(earful_play(engine.get(), blend, nullptr, &emitter));
    const float alone = advance(engine.get(), 2).back();
    def.layer_count = 2;
    EXPECT_OK(earful_update_blend(engine.get(), blend, &def));
    EXPECT_FLOAT_EQ(advance(engine.get(), 2).back(), 2 * alone);

    earful_bus music{};
    auto duck = defaults(earful_duck_def_init);
    EXPECT_OK(earful_add_bus(engine.get(), "music", {}, &music));
    EXPECT_OK(earful_add_bus(engine.get(), "speech", {}, &duck.by));
    EXPECT_OK(earful_duck(engine.get(), music, &duck));
    EXPECT_OK(earful_remove_duck(engine.get(), music, duck.by));
    EXPECT_EQ(earful_remove_duck(engine.get(), music, duck.by), EARFUL_STALE);
}

}  // namespace
}  // namespace earful::test
