// What the scene and the mixer promise each other, on one thread, where every interleaving can be chosen.
#include <gtest/gtest.h>

#include <algorithm>
#include <cfenv>
#include <cfloat>
#include <cmath>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "busy_game.hpp"
#include "support.hpp"

namespace earful::test {
namespace {

TEST(Handover, AShortOneShotSurvivesAStalledMixerAndPlaysOnce) {
    Engine engine({.layout = Layout::mono});
    Scene& scene = engine.scene();
    Samples expected = noise(48);
    const Emitter click = scene.play(scene.add_sound({.clip = Clip(expected)}));
    for (int i = 0; i < 1'000; ++i) scene.update(0.016);
    EXPECT_EQ(scene.info(click).state, State::mixed);

    expected.resize(4 * 512);
    EXPECT_EQ(advance(engine, 4), expected);
    EXPECT_EQ(scene.info(click).state, State::ended);
}

TEST(Handover, AStopSurvivesAStalledMixer) {
    Engine engine({.max_emitters = 8, .max_voices = 2});
    Scene& scene = engine.scene();
    const Emitter hum = scene.play(scene.add_sound({.clip = Clip(Samples(64, 1)), .loop = true}));
    ASSERT_GT(advance(engine, 1).back(), 0.7f);

    scene.stop(hum);
    for (int i = 0; i < 100'000; ++i) scene.update(0.016);
    EXPECT_GT(render(engine, 512).front(), 0.6f) << "it should fade, not cut";
    EXPECT_EQ(peak(render(engine, 512)), 0);
}

TEST(Handover, AClipIsKeptUntilItsLastFadeHasBeenMixed) {
    CountingMemory clips;
    Engine engine;
    Scene& scene = engine.scene();
    const Sound sound = scene.add_sound({.clip = Clip(Samples(64, 1), {.memory = &clips}), .loop = true});
    scene.play(sound);
    advance(engine, 1);

    scene.remove_sound(sound);
    for (const std::size_t frames : {0, 128}) {  // the mixer has not seen the removal; then it is in mid-fade
        render(engine, frames);
        for (int i = 0; i < 10; ++i) scene.update(0.01);
        EXPECT_EQ(scene.release_removed(), 1u);
        EXPECT_GT(clips.live_bytes, 0);
    }
    advance(engine, 2);
    EXPECT_EQ(scene.release_removed(), 0u);
    EXPECT_EQ(clips.live_bytes, 0);
}

TEST(Long, ADeadHandleStaysHarmlessThroughAMillionReusesOfItsSlot) {
    Engine engine({.max_emitters = 1, .max_voices = 1});
    Scene& scene = engine.scene();
    const Sound sound = scene.add_sound({.clip = Clip(Samples(64, 1)), .loop = true});
    const Emitter dead = scene.play(sound);
    Emitter current = dead;
    for (int reuse = 0; reuse < (1 << 20) + 1; ++reuse) {
        scene.stop(current);
        scene.update(0.001);
        current = scene.play(sound);
        if (!current || scene.set_gain(dead, 0) || scene.stop(dead)) FAIL() << "at reuse " << reuse;
    }
    EXPECT_NEAR(advance(engine, 2).back(), std::sqrt(0.5), 1e-6);
}

/// One of everything that a per-frame call takes.
struct Cast {
    Engine engine;
    Scene& scene = engine.scene();
    Bus bus = scene.add_bus("world");
    Sound sound = scene.add_sound({.clip = Clip(noise(999)), .loop = true, .cone = Cone(30, 90, 0.2f), .bus = bus});
    Sound blend =
        scene.add_blend({.layers = {{.sound = sound, .parameter = "heat", .gain = Curve{{0, 0.5f}, {1, 1}}}}});
    Parameter heat = scene.parameter(blend, "heat");
    Emitter emitter = scene.play(blend, {.position = Position{2, 0, -1}});
    Emitter swarm = scene.play_swarm(sound);
    bool has_points = scene.set_points(swarm, std::array{Position{-3, 0, 0}});
};

/// Makes every per-frame call with `x` in each of its numbers in turn. Returns how many calls that was.
std::uint64_t expect_all_refused(Cast& cast, float x) {
    Scene& scene = cast.scene;
    const Emitter e = cast.emitter;
    std::uint64_t calls = 0;
    const auto refused = [&](auto result) {
        ++calls;
        EXPECT_FALSE(static_cast<bool>(result)) << "call " << calls << " with " << x;
    };

    for (const Vector v : {Vector{x, 1, 1}, Vector{1, x, 1}, Vector{1, 1, x}}) {
        const Position p{v.x, v.y, v.z};
        const Position good{9, 9, 9};
        refused(scene.set_listener({.position = p}));
        refused(scene.set_listener({.position = good, .forward = v}));
        refused(scene.set_listener({.position = good, .up = v}));
        refused(scene.set_listener({.position = good, .velocity = v}));
        refused(scene.play(cast.sound, {.position = p}));
        refused(scene.play(cast.sound, {.position = good, .velocity = v}));
        refused(scene.play(cast.sound, {.position = good, .direction = v}));
        refused(scene.set_position(e, p));
        refused(scene.set_positions(std::array{e, e}, std::array{good, p}));
        refused(scene.set_positions(std::array{e, e}, std::array{Vector{9, 9, 9}, v}));
        refused(scene.set_positions(std::array{e}, std::array{good}, p));
        refused(scene.set_velocity(e, v));
        refused(scene.set_direction(e, v));
        refused(scene.set_path(e, SoundPath{p, 20}));
        refused(scene.set_points(cast.swarm, std::array{good, p}));
        refused(scene.set_points(cast.swarm, std::array{Vector{9, 9, 9}, v}));
        refused(scene.set_points(cast.swarm, std::array{good}, {}, p));
    }
    refused(scene.update(x));
    refused(scene.set_listener({.yaw = x}));
    refused(scene.play(cast.sound, {.gain = x}));
    refused(scene.play(cast.sound, {.pitch = x}));
    refused(scene.play(cast.sound, {.blocked = x}));
    refused(scene.play(cast.sound, {.fade_in = x}));
    refused(scene.play(cast.blend, {.parameters = std::array{ParameterValue{cast.heat, x}}}));
    refused(scene.stop(e, {.fade = x}));
    refused(scene.fade_to(e, x, 1));
    refused(scene.fade_to(e, 0, x));
    refused(scene.set_gain(e, x));
    refused(scene.set_pitch(e, x));
    refused(scene.set_blocked(e, x));
    refused(scene.set_path(e, SoundPath{{}, x}));
    refused(scene.set_parameter(e, cast.heat, x));
    refused(scene.set_points(cast.swarm, std::array{Position{}}, std::array{x}));
    refused(scene.set_gain(cast.bus, x));
    if (x != kInfinity) refused(scene.set_cutoff_hz(cast.bus, x));  // an infinite cutoff means no filter
    return calls;
}

TEST(Handover, NonFiniteArgumentsAreRefusedAndChangeNoBit) {
    Cast abused, untouched;
    std::uint64_t calls = 0;
    for (const float x : {NAN, kInfinity, -kInfinity}) {
        calls += expect_all_refused(abused, x);
        const Samples expected = advance(untouched.engine, 3);
        EXPECT_GT(peak(expected), 0);
        EXPECT_EQ(largest_difference(advance(abused.engine, 3), expected), 0);
    }
    EXPECT_EQ(abused.scene.stats().refused, calls);
}

TEST(Handover, AFilteredTailHasNoSubnormals) {
    for (const Isa isa : available_isas()) {
        Engine engine({.isa = isa});
        Samples impulse(48'000);
        impulse[0] = 1;
        const Sound sound = engine.scene().add_sound({.clip = Clip(impulse)});
        for (int i = 1; i <= 9; ++i)
            engine.scene().play(sound, {.position = Position{1, 0, 0}, .blocked = 1.0f / static_cast<float>(i)});
        const Samples out = advance(engine, 16);
        EXPECT_GT(peak(out), 0);
        EXPECT_EQ(std::count_if(out.begin(), out.end(), [](float x) { return std::fpclassify(x) == FP_SUBNORMAL; }), 0)
            << name(isa);
    }
}

bool flushes_subnormals() {
    const volatile float smallest = FLT_MIN;
    const volatile float half = smallest / 2;
    return half == 0;
}

void flush_subnormals() {
#if defined(__x86_64__)
    _mm_setcsr(_mm_getcsr() | 0x8040);
#elif defined(__aarch64__)
    std::uint64_t control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    asm volatile("msr fpcr, %0" : : "r"(control | 1 << 24));
#endif
}

TEST(Handover, TheCallersFloatingPointModeIsLeftAsItWas) {
    Cast cast;
    std::fenv_t original;
    std::fegetenv(&original);
    advance(cast.engine, 1);
    EXPECT_FALSE(flushes_subnormals());

    std::fesetround(FE_UPWARD);
    flush_subnormals();
    const bool flushed = flushes_subnormals();
    advance(cast.engine, 1);
    EXPECT_EQ(flushes_subnormals(), flushed);
    const volatile float one = 1;
    EXPECT_GT(one + 1e-20f, 1) << "it no longer rounds upward";
    std::fesetenv(&original);
}

TEST(Memory, RunningOutAtAnyPointOfSetUpThrowsAndLeaksNothing) {
    bool finished = false;
    for (std::int64_t allowed = 0; !finished; ++allowed) {
        CountingMemory memory;
        memory.fail_after = allowed;
        EngineConfig config = kBusyConfig;
        config.memory = &memory;
        try {
            BusyGame game(config);
            game.replace_a_sound();
            finished = true;
            EXPECT_GT(allowed, 0);
        } catch (const std::bad_alloc&) {
            EXPECT_EQ(memory.allocations, allowed);
        }
        ASSERT_EQ(memory.live_bytes, 0) << "when allocation " << allowed << " fails";
    }
}

}  // namespace
}  // namespace earful::test
