// The same scene through both APIs gives the same bits, so that no field is dropped or crossed on the way.
#include <array>

#include "c_support.hpp"

namespace earful::test {
namespace {

class CParity : public testing::Test {
protected:
    static earful_engine_config c_config() {
        auto c = defaults(earful_engine_config_init);
        c.sample_rate = 44'100;
        c.layout = EARFUL_LAYOUT_51;
        c.max_voices = 6;
        c.block_frames = 64;
        c.resampler = EARFUL_RESAMPLER_CUBIC;
        c.output_limiter = true;
        c.isa = EARFUL_ISA_SCALAR;
        c.seed = 7;
        c.limiter_ceiling = 0.4f;
        c.start_frame = 1'024;
        return c;
    }

    void expect_same_sound() {
        const Samples expected = advance(cpp, 4);
        EXPECT_GT(peak(expected), 0);
        EXPECT_EQ(largest_difference(advance(c, 4), expected), 0);
    }

    Engine cpp{{.sample_rate = 44'100,
                .layout = Layout::surround_51,
                .max_voices = 6,
                .block_frames = 64,
                .resampler = Resampler::cubic,
                .output_limiter = true,
                .isa = Isa::scalar,
                .seed = 7,
                .limiter_ceiling = 0.4f,
                .start_frame = 1'024}};
    Scene& scene = cpp.scene();
    earful_engine_config config = c_config();
    Owned<earful_engine> owner = make_engine(&config);
    earful_engine* c = owner.get();
    Samples samples = noise(3'000);
};

#define BOTH(cpp_call, c_call) \
    {                          \
        SCOPED_TRACE(#c_call); \
        cpp_call;              \
        EXPECT_OK(c_call);     \
        expect_same_sound();   \
    }

TEST_F(CParity, EveryFieldOfASoundAndAPlay) {
    const Clip clip(samples, {.sample_rate = 32'000, .channels = 2, .loop_region = LoopRegion{100, 900}});
    const Sound sound = scene.add_sound({.clips = {clip, Clip(samples)},
                                         .gain = 0.8f,
                                         .pitch = 1.2f,
                                         .loop = true,
                                         .rolloff = Rolloff::exponential({2, 9, 0.7f, 30}),
                                         .max_instances = 2,
                                         .cone = Cone(20, 300, 0.3f),
                                         .spread = 0.25f,
                                         .doppler = 2,
                                         .occlusion_gain = Curve{{0, 1}, {1, 0.5f}},
                                         .occlusion_cutoff_hz = Curve{{0, 9'000}, {1, 300}},
                                         .distance_cutoff_hz = Curve{{0, 8'000}, {9, 900}},
                                         .steal = Steal::oldest,
                                         .when_virtual = WhenVirtual::end,
                                         .pitch_variation_semitones = 3,
                                         .gain_variation_db = 2});

    const earful_loop_region region{100, 900};
    auto clip_def = defaults(earful_clip_def_init);
    clip_def.sample_rate = 32'000;
    clip_def.channels = 2;
    clip_def.loop_region = &region;
    const auto first = make_clip(samples, &clip_def);
    const auto second = make_clip(samples);
    const earful_clip* clips[] = {first.get(), second.get()};
    const earful_cone cone{20, 300, 0.3f};
    const earful_curve_point gain[] = {{0, 1}, {1, 0.5f}}, walls[] = {{0, 9'000}, {1, 300}},
                             air[] = {{0, 8'000}, {9, 900}};
    auto def = defaults(earful_sound_def_init);
    def.clips = clips;
    def.clip_count = 2;
    def.gain = 0.8f;
    def.pitch = 1.2f;
    def.loop = true;
    def.rolloff = {EARFUL_ROLLOFF_EXPONENTIAL, 2, 9, 0.7f, 30, {}};
    def.max_instances = 2;
    def.cone = &cone;
    def.spread = 0.25f;
    def.doppler = 2;
    def.occlusion_gain = {gain, 2};
    def.occlusion_cutoff_hz = {walls, 2};
    def.distance_cutoff_hz = {air, 2};
    def.steal = EARFUL_STEAL_OLDEST;
    def.when_virtual = EARFUL_WHEN_VIRTUAL_END;
    def.pitch_variation_semitones = 3;
    def.gain_variation_db = 2;
    earful_sound c_sound{};
    EXPECT_OK(earful_add_sound(c, &def, &c_sound));

    scene.set_listener({.position = {5, 0, 5}, .yaw = 40, .velocity = {1, 0, 2}});
    const float yaw = 40;
    const earful_listener listener{sizeof listener, {5, 0, 5}, {0, 0, -1}, {0, 1, 0}, &yaw, {1, 0, 2}};
    EXPECT_OK(earful_set_listener(c, &listener, 0));
    for (const float blocked : {0.1f, 0.9f, 0.5f}) {
        const earful_position position{3, 1, -4};
        const earful_vector direction{1, 0, 0.5f};
        const std::uint64_t at = earful_clock(c) + 700;
        const earful_play_def play{sizeof play, &position, 0.7f, 0.9f,    blocked, {9, 0, -5},    &direction,
                                   50,          &at,       0.01, nullptr, 0,       blocked > 0.8f};
        const PlayDef same{Position{3, 1, -4},  0.7f, 0.9f, blocked,       {9, 0, -5}, Vector{1, 0, 0.5f}, 50,
                           scene.clock() + 700, 0.01, {},   blocked > 0.8f};
        BOTH(scene.play(sound, same), earful_play(c, c_sound, &play, nullptr));
    }
}

TEST_F(CParity, EveryChangeToAnEmitterAndEveryAnswer) {
    const Sound sound = scene.add_sound({.clip = Clip(samples), .loop = true});
    const earful_sound c_sound = add_loop(c, samples);
    Emitter e, other;
    earful_emitter ce{};
    earful_emitter c_other{};
    BOTH(other = scene.play(sound), earful_play(c, c_sound, nullptr, &c_other));
    BOTH(e = scene.play(sound), earful_play(c, c_sound, nullptr, &ce));

    const earful_position origin{1, 0, 0};
    const earful_position far{2, 1, -3};
    const earful_vector near{-3, 0, 1};
    const earful_sound_path path{far, 6};
    BOTH(scene.set_position(e, {1, 2, 3}), earful_set_position(c, ce, {1, 2, 3}));
    BOTH(scene.set_position(e, {3, 1, -3}), earful_set_positions(c, &ce, &far, 1, &origin));
    BOTH(scene.set_position(e, {-3, 0, 1}), earful_set_positions_f(c, &ce, &near, 1, nullptr));
    BOTH(scene.set_velocity(e, {30, 0, 5}), earful_set_velocity(c, ce, {30, 0, 5}));
    BOTH(scene.set_direction(e, Vector{-3, 0, 1}), earful_set_direction(c, ce, &near));
    BOTH(scene.set_gain(e, 0.6f), earful_set_gain(c, ce, 0.6f));
    BOTH(scene.set_pitch(e, 1.5f), earful_set_pitch(c, ce, 1.5f));
    BOTH(scene.set_blocked(e, 0.7f), earful_set_blocked(c, ce, 0.7f));
    BOTH(scene.set_path(e, SoundPath{{2, 1, -3}, 6}), earful_set_path(c, ce, &path));
    BOTH(scene.pause(e), earful_pause(c, ce));
    BOTH(scene.resume(e), earful_resume(c, ce));
    BOTH(scene.seek(e, 77), earful_seek(c, ce, 77));
    BOTH(scene.fade_to(e, 0.2f, 0.02), earful_fade_to(c, ce, 0.2f, 0.02));
    BOTH(scene.set_listener({}, 3), earful_set_listener(c, nullptr, 3));
    BOTH(scene.remove_listener(0), earful_remove_listener(c, 0));

    auto info = sized<earful_emitter_info>();
    EXPECT_OK(earful_get_emitter_info(c, ce, &info));
    const EmitterInfo i = scene.info(e);
    EXPECT_EQ(info.state, EARFUL_STATE_MIXED);
    EXPECT_EQ((Samples{info.distance, info.blocked, info.gain, info.emitter_gain, info.distance_gain,
                       info.occlusion_gain, info.doppler, info.cutoff_hz}),
              (Samples{i.distance, i.blocked, i.gain, i.emitter_gain, i.distance_gain, i.occlusion_gain, i.doppler,
                       i.cutoff_hz}));
    EXPECT_EQ(info.cursor_frames, i.cursor_frames);

    auto settings = sized<earful_emitter_settings>();
    EXPECT_OK(earful_get_emitter_settings(c, ce, &settings));
    EXPECT_TRUE(settings.has_position && settings.has_direction && settings.has_path && !settings.relative);
    EXPECT_EQ((Samples{settings.velocity.x, settings.gain, settings.pitch, settings.path.length}),
              (Samples{30, 0.2f, 1.5f, 6}));

    auto voice = sized<earful_voice>();
    EXPECT_OK(earful_get_voice(c, 1, &voice));
    const Voice v = scene.voices()[1];
    EXPECT_EQ((Samples{voice.gain, voice.pan, voice.pitch, voice.cutoff_hz}),
              (Samples{v.gain, v.pan, v.pitch, v.cutoff_hz}));
    EXPECT_EQ(earful_get_voice(c, 2, &voice), EARFUL_BAD_VALUE);

    auto listener = sized<earful_listener>();
    EXPECT_EQ(earful_get_listener(c, 0, &listener), EARFUL_STALE);
    EXPECT_OK(earful_get_listener(c, 3, &listener));
    EXPECT_EQ(listener.forward.z, -1);

    const std::uint64_t at = scene.clock() + 900;
    const earful_stop_def stop{sizeof stop, 0.01, &at};
    BOTH(scene.stop(e, {0.01, at}), earful_stop(c, ce, &stop));
    BOTH(scene.leave_loop(other), earful_leave_loop(c, c_other));
    EXPECT_EQ(largest_difference(advance(c, 4), advance(cpp, 4)), 0);
}

TEST_F(CParity, BusesAndDucking) {
    const Bus music = scene.add_bus("music");
    const Bus speech = scene.add_bus("speech");
    scene.duck(music, {speech, -9, 0.02, 0.05});
    earful_bus c_music{};
    earful_bus c_speech{};
    EXPECT_OK(earful_add_bus(c, "music", {}, &c_music));
    EXPECT_OK(earful_add_bus(c, "speech", earful_master_bus(c), &c_speech));
    const earful_duck_def duck{sizeof duck, c_speech, -9, 0.02, 0.05};
    EXPECT_OK(earful_duck(c, c_music, &duck));

    const auto clip = make_clip(samples);
    for (const bool is_music : {true, false}) {
        auto def = defaults(earful_sound_def_init);
        def.clip = clip.get();
        def.loop = true;
        def.bus = is_music ? c_music : c_speech;
        earful_sound sound{};
        EXPECT_OK(earful_add_sound(c, &def, &sound));
        BOTH(scene.play(scene.add_sound({.clip = Clip(samples), .loop = true, .bus = is_music ? music : speech})),
             earful_play(c, sound, nullptr, nullptr));
    }
    BOTH(scene.set_gain(music, 0.5f), earful_bus_set_gain(c, c_music, 0.5f));
    BOTH(scene.set_cutoff_hz(music, 700), earful_bus_set_cutoff_hz(c, c_music, 700));
    BOTH(scene.pause(speech), earful_bus_pause(c, c_speech));
    BOTH(scene.resume(speech), earful_bus_resume(c, c_speech));
    BOTH(scene.set_muted(music, true), earful_bus_set_muted(c, c_music, true));

    auto info = sized<earful_bus_info>();
    EXPECT_OK(earful_get_bus_info(c, c_music, &info));
    EXPECT_EQ(std::string_view(info.name, info.name_length), "music");
    EXPECT_EQ((Samples{info.gain, info.cutoff_hz, info.duck_gain}), (Samples{0.5f, 700, scene.info(music)->duck_gain}));
    EXPECT_TRUE(info.muted && !info.paused);
}

TEST_F(CParity, BlendsAndSwarms) {
    const Sound sound = scene.add_sound({.clip = Clip(samples), .loop = true});
    const Sound blend = scene.add_blend(
        {{{.sound = sound, .parameter = "revs", .pitch = Curve{{0, 0.5f}, {1, 2}}, .fade_out = Crossfade{0.2f, 1}},
          {.sound = sound, .parameter = "revs", .gain = Curve{{0, 0.5f}, {1, 2}}, .fade_in = Crossfade{0.2f, 1}}},
         0.03});
    const Parameter revs = scene.parameter(blend, "revs");

    const earful_sound c_sound = add_loop(c, samples);
    const earful_curve_point rising[] = {{0, 0.5f}, {1, 2}};
    const earful_crossfade fade{0.2f, 1};
    const earful_layer layers[] = {
        {sizeof(earful_layer), c_sound, "revs", {}, {rising, 2}, {}, nullptr, &fade, nullptr, nullptr},
        {sizeof(earful_layer), c_sound, "revs", {rising, 2}, {}, {}, &fade, nullptr, nullptr, nullptr}};
    const earful_blend_def def{sizeof def, layers, 2, 0.03};
    earful_sound c_blend{};
    earful_parameter_value value{{}, 0.4f};
    EXPECT_OK(earful_add_blend(c, &def, &c_blend));
    EXPECT_OK(earful_find_parameter(c, c_blend, "revs", &value.parameter));
    auto play = defaults(earful_play_def_init);
    play.parameters = &value;
    play.parameter_count = 1;

    Emitter e;
    earful_emitter ce{};
    BOTH(e = scene.play(blend, {.parameters = std::array{ParameterValue{revs, 0.4f}}}),
         earful_play(c, c_blend, &play, &ce));
    BOTH(scene.set_parameter(e, revs, 0.9f), earful_set_parameter(c, ce, value.parameter, 0.9f));

    const earful_swarm_def swarm{sizeof swarm, 3, 0.7f, 1.1f, 1};
    const earful_position points[] = {{2, 0, 0}, {-3, 0, 1}};
    const earful_vector offset{0, 0, -2};
    const float weights[] = {1, 2};
    BOTH(e = scene.play_swarm(sound, {3, 0.7f, 1.1f, 1}), earful_play_swarm(c, c_sound, &swarm, &ce));
    BOTH(scene.reserve_points(e, 2), earful_reserve_points(c, ce, 2));
    BOTH(scene.set_points(e, std::array{Position{2, 0, 0}, Position{-3, 0, 1}}, weights),
         earful_set_points(c, ce, points, weights, 2, nullptr));
    BOTH(scene.set_points(e, std::array{Position{2, 0, -2}}), earful_set_points_f(c, ce, &offset, nullptr, 1, points));

    earful_swarm_grid* grid = nullptr;
    EXPECT_OK(earful_swarm_grid_create(nullptr, &grid));
    EXPECT_TRUE(earful_swarm_grid_add(grid, {-90, 0, 0}, 1));
    earful_swarm_grid_clear(grid);
    EXPECT_TRUE(earful_swarm_grid_add(grid, {4, 0, 1}, 2));
    BOTH(scene.set_points(e, std::array{Position{4, 0, 1}}, std::array{2.0f}),
         earful_set_points_from_grid(c, ce, grid));
    earful_swarm_grid_destroy(grid);

    auto info = sized<earful_swarm_info>();
    EXPECT_OK(earful_get_swarm_info(c, ce, &info));
    EXPECT_EQ(info.points, 1u);
    EXPECT_NEAR(info.centre.x, 4, 1e-5);
    EXPECT_EQ(info.intensity, scene.swarm_info(e)->intensity);
}

TEST_F(CParity, BothKindsOfProvider) {
    const earful_position position{2, 0, -1};
    auto play = defaults(earful_play_def_init);
    play.position = &position;
    BOTH(scene.play(scene.add_sound({.clip = Clip(samples), .loop = true}), {.position = Position{2, 0, -1}}),
         earful_play(c, add_loop(c, samples), &play, nullptr));

    Occlusion& occlusion = scene.occlusion();
    const auto ray = [](void*, const earful_position* from, const earful_position* to) {
        return static_cast<float>(from->x - to->x) / 4;
    };
    const auto batch = [](void* engine, const earful_occlusion_query* queries, std::size_t count) {
        const earful_sound_path path{{-1, 0, 0}, 5};
        ASSERT_EQ(count, 1u);
        EXPECT_OK(earful_occlusion_answer(static_cast<earful_engine*>(engine), queries, 0.9f, &path));
    };
    BOTH(occlusion.set_seek_seconds(0.1), earful_occlusion_set_seek_seconds(c, 0.1));
    BOTH(occlusion.set_provider([](auto&, auto&) { return 0.5f; }), earful_occlusion_set_provider(c, ray, nullptr));
    BOTH(occlusion.set_batch_provider([&](auto queries) {
        occlusion.answer(queries[0], {0.9f, SoundPath{{-1, 0, 0}, 5}});
    }),
         earful_occlusion_set_batch_provider(c, batch, c));
    BOTH(occlusion.set_budget(1), earful_occlusion_set_budget(c, 1));
    BOTH(occlusion.set_provider({}), earful_occlusion_set_provider(c, nullptr, nullptr));
    BOTH(occlusion.reset(), earful_occlusion_reset(c));

    auto stats = sized<earful_stats>();
    EXPECT_OK(earful_get_stats(c, &stats));
    EXPECT_EQ(stats.occlusion_queries, occlusion.queries());
    auto meters = sized<earful_meters>();
    EXPECT_OK(earful_mixer_read_meters(c, &meters));
    const Meters m = cpp.mixer().read_meters();
    EXPECT_EQ((Samples{meters.peak[1], meters.rms[1]}), (Samples{m.peak[1], m.rms[1]}));
    EXPECT_EQ(earful_engine_latency_frames(c), cpp.latency_frames());
}

}  // namespace
}  // namespace earful::test
