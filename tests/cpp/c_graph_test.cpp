#include <array>
#include <cmath>

#include "c_support.hpp"

namespace earful::test {
namespace {

class CGraph : public testing::Test {
protected:
    void SetUp() override {
        auto config = defaults(earful_engine_config_init);
        config.layout = EARFUL_LAYOUT_QUAD;
        owner_ = make_engine(&config);
        engine = owner_.get();
        EXPECT_OK(earful_add_bus(engine, "world", {}, &world));
        EXPECT_OK(earful_add_bus(engine, "hall", {}, &hall));

        auto echo = defaults(earful_echo_def_init);
        echo.wet = 0;
        echo.dry = 0.5f;
        earful_effect* effect = nullptr;
        EXPECT_OK(earful_echo_create(&echo, &effect));
        EXPECT_OK(earful_set_effects(engine, hall, &effect, 1));
        earful_effect_destroy(effect);

        const auto clip = make_clip(Samples(100, 1.0f));
        const earful_send send{hall, 0.4f};
        auto def = defaults(earful_sound_def_init);
        def.clip = clip.get();
        def.loop = true;
        def.bus = world;
        def.sends = &send;
        def.send_count = 1;
        earful_sound sound{};
        EXPECT_OK(earful_add_sound(engine, &def, &sound));
        const earful_position front_left{-std::sqrt(8.0), 0, -std::sqrt(8.0)};
        auto play = defaults(earful_play_def_init);
        play.position = &front_left;
        EXPECT_OK(earful_play(engine, sound, &play, &emitter));
    }

    /// At the back right, where the voice is not heard but through the hall.
    float wet() { return advance(engine, 6).back(); }

    // The send, the root of the distance gain, the share of one of four speakers, and the effect.
    static constexpr float kWet = 0.4f * 0.5f * 0.5f * 0.5f;

    earful_engine* engine = nullptr;
    earful_bus world{};
    earful_bus hall{};
    earful_emitter emitter{};

private:
    Owned<earful_engine> owner_{nullptr, earful_engine_destroy};
};

TEST_F(CGraph, SendsOfSoundsEmittersAndBuses) {
    EXPECT_NEAR(wet(), kWet, 1e-6);
    EXPECT_OK(earful_set_send(engine, emitter, hall, 0.8f));
    EXPECT_NEAR(wet(), 2 * kWet, 1e-6);
    earful_send send{};
    std::size_t count = 0;
    EXPECT_OK(earful_get_sends(engine, emitter, &send, 1, &count));
    EXPECT_TRUE(count == 1 && send.bus.id == hall.id && send.gain == 0.8f);

    EXPECT_EQ(earful_set_bus_send(engine, hall, world, 1), EARFUL_BAD_VALUE);
    EXPECT_OK(earful_add_send(engine, hall, world, 0));
    EXPECT_OK(earful_set_bus_send(engine, hall, world, 1));
    EXPECT_NEAR(wet(), 4 * kWet, 1e-6);
    EXPECT_OK(earful_get_bus_sends(engine, hall, &send, 1, &count));
    EXPECT_TRUE(count == 1 && send.bus.id == world.id);
    EXPECT_EQ(earful_add_send(engine, world, hall, 1), EARFUL_BAD_VALUE);
    EXPECT_NE(std::string_view(earful_last_error()).find("'hall' -> 'world'"), std::string_view::npos);
    EXPECT_OK(earful_remove_send(engine, hall, world));
    EXPECT_EQ(earful_remove_send(engine, hall, world), EARFUL_STALE);
}

TEST_F(CGraph, APlacedBusAndItsMeters) {
    auto meters = sized<earful_bus_meters>();
    EXPECT_EQ(earful_read_bus_meters(engine, hall, &meters), EARFUL_STALE);
    EXPECT_OK(earful_set_metered(engine, hall, true));
    const earful_position back_right{5, 0, 5};
    EXPECT_OK(earful_set_bus_placement(engine, hall, &back_right, 0));
    EXPECT_NEAR(wet(), 2 * kWet, 1e-5);
    EXPECT_OK(earful_read_bus_meters(engine, hall, &meters));
    EXPECT_NEAR(meters.rms[3], kWet, 1e-6);
    EXPECT_EQ(meters.frames, 6U * 512);
    auto info = sized<earful_bus_info>();
    EXPECT_OK(earful_get_bus_info(engine, hall, &info));
    EXPECT_TRUE(info.buffered && info.metered && info.placed && info.position.z == 5);
}

TEST_F(CGraph, ASnapshot) {
    earful_effect* effect = nullptr;
    EXPECT_OK(earful_get_effect(engine, hall, 0, &effect));
    const std::array<earful_snapshot_value, 2> values{
        {{EARFUL_SNAPSHOT_GAIN, 3, hall, {}, nullptr, nullptr}, {EARFUL_SNAPSHOT_PARAMETER, 1, {}, {}, effect, "dry"}}};
    earful_snapshot snapshot{};
    EXPECT_OK(earful_add_snapshot(engine, "cave", values.data(), values.size(), &snapshot));
    earful_effect_destroy(effect);
    EXPECT_OK(earful_find_snapshot(engine, "cave", &snapshot));
    EXPECT_OK(earful_fade_snapshot(engine, snapshot, 1, 0.01));
    EXPECT_NEAR(wet(), 6 * kWet, 1e-6);
    auto info = sized<earful_snapshot_info>();
    EXPECT_OK(earful_get_snapshot_info(engine, snapshot, &info));
    EXPECT_TRUE(info.weight == 1 && std::string_view(info.name, info.name_length) == "cave");
    EXPECT_OK(earful_remove_snapshot(engine, snapshot));
    EXPECT_NEAR(wet(), kWet, 1e-6);
    EXPECT_EQ(earful_fade_snapshot(engine, snapshot, 1, 0), EARFUL_STALE);
}

TEST_F(CGraph, AnUpdatedSnapshotKeepsItsWeightAndGivesUpItsSend) {
    earful_bus spare{};
    EXPECT_OK(earful_add_bus(engine, "spare", {}, &spare));
    const earful_snapshot_value sent{EARFUL_SNAPSHOT_SEND, 1, hall, spare, nullptr, nullptr};
    earful_snapshot snapshot{};
    EXPECT_OK(earful_add_snapshot(engine, "cave", &sent, 1, &snapshot));
    EXPECT_OK(earful_fade_snapshot(engine, snapshot, 1, 0));
    EXPECT_NEAR(wet(), 2 * kWet, 1e-6);
    const earful_snapshot_value louder{EARFUL_SNAPSHOT_GAIN, 3, hall, {}, nullptr, nullptr};
    EXPECT_OK(earful_update_snapshot(engine, snapshot, &louder, 1));
    EXPECT_NEAR(wet(), 3 * kWet, 1e-6);
    EXPECT_EQ(earful_remove_send(engine, hall, spare), EARFUL_STALE);
}

TEST_F(CGraph, AnEmitterSendsToABusOnceItHasABuffer) {
    earful_bus spare{};
    EXPECT_OK(earful_add_bus(engine, "spare", {}, &spare));
    EXPECT_EQ(earful_set_send(engine, emitter, spare, 0.2f), EARFUL_BAD_VALUE);
    EXPECT_OK(earful_reserve_buffer(engine, spare));
    EXPECT_OK(earful_set_send(engine, emitter, spare, 0.2f));
    EXPECT_NEAR(wet(), 2 * kWet, 1e-6);
}

TEST_F(CGraph, AnEffectIsResetAndBypassed) {
    auto def = defaults(earful_echo_def_init);
    def.delay = 0.2f;
    def.wet = 1;
    def.dry = 0.5f;
    earful_effect* echo = nullptr;
    EXPECT_OK(earful_echo_create(&def, &echo));
    EXPECT_OK(earful_set_effects(engine, hall, &echo, 1));
    EXPECT_NEAR(advance(engine, 25).back(), 3 * kWet, 1e-6);  // with its first repeat
    EXPECT_OK(earful_effect_reset(echo));
    EXPECT_NEAR(wet(), kWet, 1e-6);
    EXPECT_FALSE(earful_effect_bypass(echo));
    EXPECT_OK(earful_effect_set_bypass(echo, true));
    EXPECT_TRUE(earful_effect_bypass(echo));
    EXPECT_NEAR(wet(), 2 * kWet, 1e-6);
    earful_effect_destroy(echo);
}

TEST_F(CGraph, AStem) {
    earful_stem_recorder* recorder = nullptr;
    EXPECT_OK(earful_stem_recorder_create(engine, &hall, 1, &recorder));
    Samples mix(400);
    Samples stem(400);
    float* const stems = stem.data();
    EXPECT_OK(earful_update(engine, 0.01));
    EXPECT_OK(earful_stem_recorder_render(recorder, mix.data(), &stems, 100));
    EXPECT_LT(largest_difference(stem, Samples(400, kWet)), 1e-6);
    EXPECT_EQ(earful_stem_recorder_render(recorder, mix.data(), nullptr, 100), EARFUL_BAD_VALUE);
    earful_stem_recorder_destroy(recorder);
}

}  // namespace
}  // namespace earful::test
