// Names, edits and the controls of emitters and buses, through the C API. The source is a constant 1.
#include <array>
#include <cmath>
#include <numbers>
#include <string>

#include "c_support.hpp"

namespace earful::test {
namespace {

class CControl : public testing::Test {
protected:
    [[nodiscard]] earful_sound_def constant() const {
        auto def = defaults(earful_sound_def_init);
        def.clip = ones.get();
        def.loop = true;
        return def;
    }
    earful_sound add(const earful_sound_def& def) {
        earful_sound sound{};
        EXPECT_OK(earful_add_sound(engine, &def, &sound));
        return sound;
    }
    earful_bus add_bus(const char* name) {
        earful_bus bus{};
        EXPECT_OK(earful_add_bus(engine, name, {}, &bus));
        return bus;
    }
    earful_emitter play(earful_sound sound, const earful_play_def* def = nullptr) {
        earful_emitter emitter{};
        EXPECT_EQ(earful_play(engine, sound, def, &emitter), EARFUL_OK) << earful_last_refusal(engine);
        return emitter;
    }
    void expect_settled(float left, float right) {
        const Samples out = advance(engine, 12);
        EXPECT_NEAR(out[out.size() - 2], left, 1e-4);
        EXPECT_NEAR(out.back(), right, 1e-4);
    }
    earful_emitter_settings settings(earful_emitter emitter) {
        auto found = sized<earful_emitter_settings>();
        EXPECT_OK(earful_get_emitter_settings(engine, emitter, &found));
        return found;
    }
    earful_ending only_ending() {
        auto ending = sized<earful_ending>();
        EXPECT_OK(earful_get_ending(engine, 0, &ending));
        EXPECT_EQ(earful_get_ending(engine, 1, &ending), EARFUL_BAD_VALUE);
        return ending;
    }

    static constexpr float kCentre = std::numbers::sqrt2_v<float> / 2;
    static constexpr float kLeft = -1;
    static constexpr earful_position kTwoToTheRight{2, 0, 0};

    Owned<earful_engine> owner = make_engine();
    earful_engine* engine = owner.get();
    Owned<earful_clip> ones = make_clip(Samples(256, 1));
};

TEST_F(CControl, FindsAndListsByName) {
    auto def = constant();
    def.name = "pistol";
    const earful_sound pistol = add(def);
    const earful_sound other = add(constant());
    const earful_bus music = add_bus("music");

    earful_sound sound{};
    earful_bus bus{};
    EXPECT_OK(earful_sound_named(engine, "pistol", &sound));
    EXPECT_OK(earful_bus_named(engine, "music", &bus));
    EXPECT_EQ(sound.id, pistol.id);
    EXPECT_EQ(bus.id, music.id);
    EXPECT_EQ(earful_sound_named(engine, "pistl", &sound), EARFUL_BAD_VALUE);
    EXPECT_NE(std::string(earful_last_error()).find("did you mean 'pistol'?"), std::string::npos);
    EXPECT_EQ(earful_find_sound(engine, "pistol").id, pistol.id);
    EXPECT_EQ(earful_find_sound(engine, nullptr).id, 0U);
    EXPECT_EQ(earful_find_bus(engine, "music").id, music.id);
    std::size_t count = 0;
    const char* const name = earful_sound_name(engine, pistol, &count);
    EXPECT_EQ(std::string(name, count), "pistol");

    std::array<earful_sound, 2> sounds{};
    EXPECT_OK(earful_list_sounds(engine, sounds.data(), 1, &count));
    EXPECT_EQ(count, 2U);
    EXPECT_EQ(sounds[0].id, pistol.id);
    EXPECT_EQ(sounds[1].id, 0U);
    EXPECT_OK(earful_list_buses(engine, nullptr, 0, &count));
    EXPECT_EQ(count, 2U);
    EXPECT_EQ(earful_list_buses(engine, nullptr, 1, &count), EARFUL_BAD_VALUE);

    play(pistol);
    const earful_emitter wanted = play(other);
    earful_emitter listed{};
    EXPECT_OK(earful_list_emitters(engine, other, {}, &listed, 1, &count));
    EXPECT_EQ(count, 1U);
    EXPECT_EQ(listed.id, wanted.id);
    EXPECT_OK(earful_list_emitters(engine, {}, music, nullptr, 0, &count));
    EXPECT_EQ(count, 0U);
}

TEST_F(CControl, AnUpdateKeepsTheClipUnlessItIsGivenOne) {
    EXPECT_OK(earful_reserve_sounds(engine, 100));
    auto def = constant();
    const earful_sound sound = add(def);
    auto at = defaults(earful_play_def_init);
    at.position = &kTwoToTheRight;
    play(sound, &at);

    def.clip = nullptr;
    def.gain = 0.5f;
    EXPECT_OK(earful_update_sound(engine, sound, &def));
    expect_settled(0, 0.25f);
    const auto negative = make_clip(Samples(99, -1));
    const float wide = 1e9f;
    def.clip = negative.get();
    def.pan_radius = &wide;
    EXPECT_OK(earful_update_sound(engine, sound, &def));
    expect_settled(-0.25f * kCentre, -0.25f * kCentre);
    def.high_pass_hz = -1;
    EXPECT_EQ(earful_update_sound(engine, sound, &def), EARFUL_BAD_VALUE);
    def.high_pass_hz = 1'000;
    EXPECT_OK(earful_update_sound(engine, sound, &def));
    expect_settled(0, 0);
    EXPECT_OK(earful_remove_sound(engine, sound));
    EXPECT_EQ(earful_update_sound(engine, sound, &def), EARFUL_STALE);
}

TEST_F(CControl, EachSettingOfPlayAndEachSetterReachesItsOwnField) {
    const float spread = 0.25f;
    auto def = defaults(earful_play_def_init);
    def.user_data = 77;
    def.bus = add_bus("radio");
    def.pan = &kLeft;
    def.spread = &spread;
    def.distance_scale = 3;
    def.cutoff_hz = 4'000;
    def.high_pass_hz = 200;
    const earful_sound sound = add(constant());
    const earful_emitter given = play(sound, &def);
    const earful_emitter set = play(sound);
    EXPECT_FALSE(settings(set).has_pan || settings(set).has_spread);
    EXPECT_EQ(settings(set).distance_scale, 1);
    EXPECT_OK(earful_set_user_data(engine, set, 77));
    EXPECT_OK(earful_set_bus(engine, set, def.bus));
    EXPECT_OK(earful_set_pan(engine, set, &kLeft));
    EXPECT_OK(earful_set_spread(engine, set, &spread));
    EXPECT_OK(earful_set_distance_scale(engine, set, 3));
    EXPECT_OK(earful_set_cutoff_hz(engine, set, 4'000));
    EXPECT_OK(earful_set_high_pass_hz(engine, set, 200));
    for (const earful_emitter_settings& found : {settings(given), settings(set)}) {
        EXPECT_EQ(found.user_data, 77U);
        EXPECT_EQ(found.bus.id, def.bus.id);
        EXPECT_TRUE(found.has_pan && found.has_spread);
        EXPECT_EQ(found.pan, kLeft);
        EXPECT_EQ(found.spread, spread);
        EXPECT_EQ(found.distance_scale, 3);
        EXPECT_FLOAT_EQ(found.cutoff_hz, 4'000);
        EXPECT_EQ(found.high_pass_hz, 200);
    }
    expect_settled(0, 0);
    auto voice = sized<earful_voice>();
    EXPECT_OK(earful_get_voice(engine, 0, &voice));
    EXPECT_EQ(voice.high_pass_hz, 200);

    EXPECT_OK(earful_set_high_pass_hz(engine, set, 0));
    EXPECT_OK(earful_set_spread(engine, set, nullptr));
    EXPECT_OK(earful_set_trim(engine, set, 0.5f));
    EXPECT_OK(earful_set_relative(engine, set, true));
    EXPECT_TRUE(settings(set).relative);
    EXPECT_EQ(settings(set).trim, 0.5f);
    expect_settled(0.5f, 0);
}

TEST_F(CControl, FadesTakeAShapeAFrameAndADelay) {
    constexpr double kSeconds = 400.0 / 48'000;
    const auto left = [](const Samples& out, std::size_t frame) { return out[2 * frame]; };
    auto def = defaults(earful_play_def_init);
    def.pan = &kLeft;
    def.delay = 100.0 / 48'000;
    def.fade_in = kSeconds;
    def.fade_shape = EARFUL_FADE_EQUAL_POWER;
    const earful_emitter emitter = play(add(constant()), &def);
    EXPECT_NEAR(left(advance(engine, 1), 300), kCentre, 1e-5);

    const std::uint64_t frame = 512 + 100;
    auto fade = defaults(earful_fade_def_init);
    fade.at_frame = &frame;
    fade.shape = EARFUL_FADE_EQUAL_POWER;
    EXPECT_OK(earful_fade_to_with(engine, emitter, 3, kSeconds, &fade));
    EXPECT_NEAR(left(advance(engine, 1), 300), std::sqrt((1.0 + 9.0) / 2), 1e-5);

    auto stop = defaults(earful_stop_def_init);
    stop.fade = 1'000.0 / 48'000;
    stop.shape = EARFUL_FADE_EQUAL_POWER;
    EXPECT_OK(earful_stop(engine, emitter, &stop));
    EXPECT_NEAR(left(advance(engine, 1), 500), 3 * kCentre, 1e-5);
    EXPECT_OK(earful_cancel_stop(engine, emitter, kSeconds));
    expect_settled(3, 0);

    def.fade_shape = fade.shape = stop.shape = 256;
    EXPECT_EQ(earful_play(engine, settings(emitter).sound, &def, nullptr), EARFUL_BAD_VALUE);
    EXPECT_EQ(earful_fade_to_with(engine, emitter, 0, 0, &fade), EARFUL_BAD_VALUE);
    EXPECT_EQ(earful_stop(engine, emitter, &stop), EARFUL_BAD_VALUE);
    expect_settled(3, 0);
}

TEST_F(CControl, ABusIsPitchedFadedStoppedAndRemoved) {
    auto def = constant();
    def.bus = add_bus("world");
    const earful_emitter emitter = play(add(def));
    EXPECT_OK(earful_set_user_data(engine, emitter, 5));
    EXPECT_OK(earful_bus_set_pitch(engine, def.bus, 0.5f));
    EXPECT_OK(earful_bus_fade_to(engine, def.bus, 0.25f, 0.05));
    expect_settled(0.25f * kCentre, 0.25f * kCentre);
    auto info = sized<earful_bus_info>();
    EXPECT_OK(earful_get_bus_info(engine, def.bus, &info));
    EXPECT_EQ(info.pitch, 0.5f);

    EXPECT_OK(earful_bus_stop(engine, def.bus, 0));
    advance(engine, 1);
    const earful_ending ending = only_ending();
    EXPECT_EQ(ending.emitter.id, emitter.id);
    EXPECT_EQ(ending.why, EARFUL_END_STOPPED);
    EXPECT_EQ(ending.user_data, 5U);
    EXPECT_OK(earful_remove_bus(engine, def.bus));
    EXPECT_EQ(earful_remove_bus(engine, def.bus), EARFUL_STALE);
    EXPECT_EQ(earful_bus_set_pitch(engine, def.bus, 1), EARFUL_STALE);
}

TEST_F(CControl, ADuckHasAThreshold) {
    auto def = constant();
    def.gain = 0.01f;
    def.bus = add_bus("speech");
    play(add(def));
    const earful_bus music = add_bus("music");
    auto duck = defaults(earful_duck_def_init);
    duck.by = def.bus;
    duck.depth_db = -20;
    const float threshold_db = -30;
    for (const float* threshold : {&threshold_db, static_cast<const float*>(nullptr)}) {
        duck.threshold_db = threshold;
        EXPECT_OK(earful_duck(engine, music, &duck));
        advance(engine, 12);
        auto info = sized<earful_bus_info>();
        EXPECT_OK(earful_get_bus_info(engine, music, &info));
        EXPECT_NEAR(info.duck_gain, threshold != nullptr ? 1 : 0.1, 1e-5);
    }
}

TEST_F(CControl, ABlendTakesANameAndLimits) {
    auto layer = defaults(earful_layer_init);
    layer.sound = add(constant());
    const float radius = 1;
    auto def = defaults(earful_blend_def_init);
    def.layers = &layer;
    def.layer_count = 1;
    def.name = "motor";
    def.max_instances = 1;
    def.when_virtual = EARFUL_WHEN_VIRTUAL_END;
    def.cooldown = 1;
    def.cooldown_radius = &radius;
    earful_sound blend{};
    EXPECT_OK(earful_add_blend(engine, &def, &blend));
    EXPECT_EQ(earful_find_sound(engine, "motor").id, blend.id);

    const earful_position far_left{-9, 0, 0};
    auto at = defaults(earful_play_def_init);
    at.position = &kTwoToTheRight;
    play(blend, &at);
    EXPECT_EQ(earful_play(engine, blend, &at, nullptr), EARFUL_COOLDOWN);
    at.position = &far_left;
    play(blend, &at);
    advance(engine, 1);
    EXPECT_EQ(only_ending().why, EARFUL_END_NO_VOICE);
    expect_settled(0, 0.5f);
}

TEST_F(CControl, AOneShotExpiresAndARemovedSoundIsACountedRefusal) {
    const double max_wait = 0.15;
    auto def = constant();
    def.loop = false;
    def.max_wait = &max_wait;
    const earful_sound sound = add(def);
    play(sound);
    std::size_t ended = 0;
    for (int update = 0; update < 4 && ended == 0; ++update) {  // and nothing renders
        EXPECT_OK(earful_update(engine, 0.1));
        earful_ended(engine, &ended);
    }
    EXPECT_EQ(only_ending().why, EARFUL_END_EXPIRED);

    EXPECT_OK(earful_remove_sound(engine, sound));
    EXPECT_EQ(earful_play(engine, sound, nullptr, nullptr), EARFUL_STALE);
    EXPECT_NE(std::string(earful_last_refusal(engine)).find("removed"), std::string::npos);
    EXPECT_EQ(earful_refused_by_kind(engine, EARFUL_REFUSAL_REMOVED), 1U);
    EXPECT_EQ(earful_refused_by_kind(engine, EARFUL_REFUSAL_COOLDOWN), 0U);
    EXPECT_EQ(earful_refused_by_kind(engine, -1), 0U);
}

TEST_F(CControl, TheSpeedOfSoundSetsTheDoppler) {
    EXPECT_OK(earful_set_speed_of_sound(engine, 100));
    EXPECT_EQ(earful_set_speed_of_sound(engine, 0), EARFUL_BAD_VALUE);
    EXPECT_EQ(earful_speed_of_sound(engine), 100);
    auto def = defaults(earful_play_def_init);
    def.position = &kTwoToTheRight;
    def.velocity = {-20, 0, 0};
    const earful_emitter emitter = play(add(constant()), &def);
    advance(engine, 1);
    auto info = sized<earful_emitter_info>();
    EXPECT_OK(earful_get_emitter_info(engine, emitter, &info));
    EXPECT_NEAR(info.doppler, 100.0 / (100 - 20), 1e-5);
}

TEST_F(CControl, OverridesComeFromAPoolOfTheirOwn) {
    auto config = defaults(earful_engine_config_init);
    config.max_overrides = 1;
    owner = make_engine(&config);
    engine = owner.get();
    const earful_sound sound = add(constant());
    EXPECT_OK(earful_set_trim(engine, play(sound), 0.5f));
    EXPECT_EQ(earful_set_trim(engine, play(sound), 0.5f), EARFUL_NO_ROOM);
}

}  // namespace
}  // namespace earful::test
