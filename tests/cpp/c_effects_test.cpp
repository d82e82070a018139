#include <cmath>

#include "c_support.hpp"
#include "earful/effects.hpp"

namespace earful::test {
namespace {

template <class... Parameters, class... Arguments>
Owned<earful_effect> make_effect(earful_status (*create)(Parameters...), Arguments... arguments) {
    earful_effect* effect = nullptr;
    EXPECT_OK(create(arguments..., &effect));
    return {effect, earful_effect_destroy};
}

Samples through_c(earful_effect* effect, const float* sidechain = nullptr) {
    Samples audio = noise(16'384);
    earful_effect_player* player = nullptr;
    EXPECT_OK(earful_effect_player_create(effect, nullptr, &player));
    EXPECT_OK(earful_effect_player_process(player, audio.data(), sidechain, audio.size() / 2));
    earful_effect_player_destroy(player);
    return audio;
}

Samples through_cpp(std::shared_ptr<Effect> effect) {
    Samples audio = noise(16'384);
    EffectPlayer(std::move(effect), {}).process(audio);
    return audio;
}

TEST(CEffects, EveryFieldReachesItsEffect) {
    const earful_reverb_def reverb{sizeof reverb, 1, 2, 0.3f, 0.01f, 0.6f, 0.7f, 0.2f, 1.5f};
    EXPECT_EQ(through_c(make_effect(earful_reverb_create, &reverb).get()),
              through_cpp(std::make_shared<Reverb>(ReverbDef{1, 2, 0.3f, 0.01f, 0.6f, 0.7f, 0.2f, 1.5f})));
    const earful_compressor_def compressor{sizeof compressor, -30, 3, 0.01f, 0.2f, 40, 2, {}};
    EXPECT_EQ(through_c(make_effect(earful_compressor_create, &compressor).get()),
              through_cpp(std::make_shared<Compressor>(CompressorDef{-30, 3, 0.01f, 0.2f, 40, 2})));
    const earful_echo_def echo{sizeof echo, 0.01f, 0.6f, 900, 0.7f, 0.2f, 3};
    EXPECT_EQ(through_c(make_effect(earful_echo_create, &echo).get()),
              through_cpp(std::make_shared<Echo>(EchoDef{0.01f, 0.6f, 900, 0.7f, 0.2f, 3})));
    const std::array<earful_band, 2> bands{{{EARFUL_BAND_HIGH_SHELF, 900, 4, 2}, {EARFUL_BAND_HIGH_PASS, 100, 0, 0}}};
    EXPECT_EQ(through_c(make_effect(earful_equalizer_create, bands.data(), bands.size()).get()),
              through_cpp(std::make_shared<Equalizer>(
                  std::array{Band{Band::Kind::high_shelf, 900, 4, 2}, Band{Band::Kind::high_pass, 100}})));
}

TEST(CEffects, PresetsAndParametersGoByName) {
    auto def = sized<earful_reverb_def>();
    EXPECT_OK(earful_reverb_preset("cave", &def));
    const auto cave = make_effect(earful_reverb_create, &def);
    EXPECT_EQ(through_c(cave.get()), through_cpp(std::make_shared<Reverb>(Reverb::preset("cave"))));
    EXPECT_STREQ(earful_reverb_preset_name(0), "small_room");
    EXPECT_EQ(earful_reverb_preset_name(99), nullptr);
    EXPECT_EQ(earful_reverb_preset("cavern", &def), EARFUL_BAD_VALUE);

    uint32_t index = 0;
    EXPECT_OK(earful_effect_find(cave.get(), "size", &index));
    EXPECT_EQ(index, uint32_t{EARFUL_REVERB_SIZE});
    EXPECT_EQ(earful_effect_find(cave.get(), "sise", &index), EARFUL_BAD_VALUE);
    EXPECT_NE(std::string(earful_last_error()).find("pre_delay, size"), std::string::npos);
    EXPECT_EQ(earful_effect_set(cave.get(), index, 3), EARFUL_OK);
    EXPECT_EQ(earful_effect_set(cave.get(), index, 5), EARFUL_BAD_VALUE);
    EXPECT_EQ(earful_effect_get(cave.get(), index), 3);
    EXPECT_TRUE(std::isnan(earful_compressor_reduction_db(cave.get())));
    EXPECT_EQ(earful_effect_set_bypass(cave.get(), true), EARFUL_OK);
    EXPECT_EQ(through_c(cave.get()), noise(16'384));
}

TEST(CEffects, AGamesOwnKeepsItsTextsHearsItsSideChainAndIsDestroyedOnce) {
    struct State {
        int code = 0, destroyed = 0;
    } state;
    std::string text = "level";
    const earful_effect_parameter level{text.c_str(), 0, 4, 2, EARFUL_SCALE_LINEAR};
    auto def = defaults(earful_effect_def_init);
    def.name = text.c_str();
    def.parameters = &level;
    def.parameter_count = 1;
    def.user = &state;
    def.prepare = [](void* user, const earful_effect_format*, uint32_t) { return static_cast<State*>(user)->code; };
    def.destroy = [](void* user) { ++static_cast<State*>(user)->destroyed; };
    earful_effect* refused = nullptr;
    EXPECT_EQ(earful_effect_create(&def, &refused), EARFUL_BAD_VALUE);
    EXPECT_STREQ(earful_last_error(), "process is null");

    def.process = [](void*, const earful_effect_block* block) {
        for (uint32_t c = 0; c < block->channel_count; ++c) {
            for (uint32_t i = 0; i < block->frames; ++i)
                block->channels[c][i] = block->after[0] * block->sidechain[c][i];
        }
        return false;
    };
    auto effect = make_effect(earful_effect_create, &def);
    text = "other";
    earful_effect_parameter kept{};
    ASSERT_TRUE(earful_effect_get_parameter(effect.get(), 0, &kept));
    EXPECT_STREQ(kept.name, "level");
    EXPECT_STREQ(earful_effect_name(effect.get()), "level");
    EXPECT_EQ(through_c(effect.get(), Samples(16'384, 0.25f).data()), Samples(16'384, 0.5f));

    state.code = 7;
    earful_effect_player* player = nullptr;
    EXPECT_NE(earful_effect_player_create(effect.get(), nullptr, &player), EARFUL_OK);
    EXPECT_STREQ(earful_last_error(), "level: its prepare returned 7");
    EXPECT_EQ(state.destroyed, 0);
    effect.reset();
    EXPECT_EQ(state.destroyed, 1);
}

TEST(CEffects, MeasuresAndTheTruePeakModeAreThere) {
    Samples tone = sine(48'000, 48);
    double value = 0;
    EXPECT_OK(earful_measure_loudness(tone.data(), tone.size(), 48'000, 1, &value));
    EXPECT_NEAR(value, -9.03, 0.02);
    EXPECT_OK(earful_measure_true_peak(tone.data(), tone.size(), 48'000, 1, &value));
    EXPECT_NEAR(value, -6.02, 0.02);
    for (std::size_t i = 0; i < tone.size(); ++i) tone[i] *= std::pow(1e-6f, float(i) / 48'000);
    EXPECT_OK(earful_measure_decay_time(tone.data(), tone.size(), 48'000, 1, &value));
    EXPECT_NEAR(value, 0.5, 0.005);
    EXPECT_EQ(earful_measure_loudness(nullptr, 10, 48'000, 1, &value), EARFUL_BAD_VALUE);

    auto config = defaults(earful_engine_config_init);
    config.output_limiter = config.true_peak = true;
    EXPECT_EQ(earful_engine_latency_frames(make_engine(&config).get()), 96U + 40);
}

}  // namespace
}  // namespace earful::test
