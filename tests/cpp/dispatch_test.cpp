// Each instruction set against the scalar reference. These also run under emulators, so they are short.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "support.hpp"

namespace earful::test {
namespace {

constexpr float kAgreement = 1e-5f;

void expect_isas_agree(const std::function<Samples(Isa)>& compute) {
    const Samples reference = compute(Isa::scalar);
    ASSERT_GT(peak(reference), 0.01f);
    for (const Isa isa : available_isas()) {
        if (isa != Isa::scalar) {
            EXPECT_LE(largest_difference(compute(isa), reference), kAgreement) << name(isa);
        }
    }
}

void expect_mixes_agree(EngineConfig config, const std::function<Samples(Engine&)>& play) {
    config.max_emitters = 64;
    expect_isas_agree([&](Isa isa) {
        config.isa = isa;
        Engine engine(config);
        EXPECT_EQ(engine.isa(), isa);
        return play(engine);
    });
}

/// No two are alike, and counts that are no multiple of a vector's width reach every lane and the tail.
Position spiral(int i) { return {(1 + i) * std::sin(i * 2.4), i % 3 - 1.0, (1 + i) * std::cos(i * 2.4)}; }

TEST(Dispatch, OffersWhatTheCpuHasAndPicksTheFastest) {
    std::vector expected{Isa::scalar};
#if defined(__x86_64__)
    expected.push_back(Isa::sse2);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) expected.push_back(Isa::avx2);
#elif defined(__aarch64__)
    expected.push_back(Isa::neon);
#endif
    EXPECT_EQ(available_isas(), expected);
    EXPECT_EQ(Engine().isa(), expected.back());
    for (const Isa isa : {Isa::sse2, Isa::avx2, Isa::neon, Isa::wasm}) {
        if (std::count(expected.begin(), expected.end(), isa) == 0) {
            EXPECT_THROW(Engine({.isa = isa}), std::invalid_argument) << name(isa);
        }
    }
}

const Rolloff& rolloff(int index) {
    static const Rolloff kAll[] = {Rolloff::inverse({2, 30, 1.5f, 40}), Rolloff::exponential({1.5f, 35, 0.7f, 45}),
                                   Rolloff::linear({1, 25, 0.9f}),
                                   Rolloff::custom({{0, 1}, {3, 0.4f}, {9, 0.5f}, {30, 0}}), Rolloff::none()};
    return kAll[index % 5];
}

TEST(Dispatch, RolloffsAgree) {
    Samples distances{0, 1e-30f, 1e15f};
    for (int i = 0; i < 200; ++i) distances.push_back(0.25f * static_cast<float>(i));
    for (int model = 0; model < 5; ++model) {
        expect_isas_agree([&](Isa isa) {
            Samples gains(distances.size());
            rolloff(model).gain(distances, gains, isa);
            return gains;
        });
    }
}

TEST(Dispatch, PanLawsAgree) {
    Samples azimuths;
    for (int degrees = -365; degrees <= 365; degrees += 7) azimuths.push_back(static_cast<float>(degrees) + 0.5f);
    for (const Layout layout : kLayouts) {
        for (const float spread : {0.0f, 0.4f}) {
            expect_isas_agree([&](Isa isa) {
                Samples gains(azimuths.size() * channel_count(layout));
                pan_gains(azimuths, gains, {layout, spread, isa});
                return gains;
            });
        }
    }
}

TEST(Dispatch, ResamplersAgreeAtSteadyAndGlidingPitches) {
    const Clip mono(noise(777));
    const Clip stereo(noise(2 * 1'500), {.sample_rate = 44'100, .channels = 2});
    for (const Resampler resampler : kResamplers) {
        for (const float pitch : {0.0625f, 0.5f, 0.93f, 1.0f, 1.07f, 1.6f, 2.0f, 3.7f, 16.0f}) {
            SCOPED_TRACE(testing::Message() << "resampler " << static_cast<int>(resampler) << ", pitch " << pitch);
            expect_mixes_agree({.resampler = resampler}, [&](Engine& engine) {
                Scene& scene = engine.scene();
                const Emitter loop = scene.play(scene.add_sound({.clip = mono, .loop = true}), {.pitch = pitch});
                scene.play(scene.add_sound({.clip = stereo}), {.pitch = pitch});
                scene.update(0.005);
                Samples out = render(engine, 256);
                scene.set_pitch(loop, 1.25f);
                scene.update(0.005);
                const Samples gliding = render(engine, 384);
                out.insert(out.end(), gliding.begin(), gliding.end());
                return out;
            });
        }
    }
}

TEST(Dispatch, MovingFilteredVoicesAgreeInEveryLayout) {
    const Clip clip(noise(1'234));
    for (const Layout layout : kLayouts) {
        SCOPED_TRACE(name(layout));
        expect_mixes_agree(
            {.layout = layout, .max_voices = 13, .output_limiter = layout == Layout::stereo}, [&](Engine& engine) {
                Scene& scene = engine.scene();
                std::vector<Emitter> emitters;
                for (int i = 0; i < 19; ++i) {
                    SoundDef def{.clip = clip,
                                 .gain = 0.5f,
                                 .loop = true,
                                 .rolloff = rolloff(i),
                                 .spread = i % 4 == 0 ? 0.3f : 0};
                    if (i % 3 == 0) def.cone = Cone(40, 250, 0.3f);
                    if (i % 7 == 0) def.distance_cutoff_hz = Curve{{0, 15'000}, {20, 2'000}};
                    emitters.push_back(scene.play(scene.add_sound(def), {.position = spiral(i),
                                                                         .blocked = i % 4 == 1 ? 0 : 0.6f,
                                                                         .direction = Vector{1, 0.5f, -1},
                                                                         .offset_frames = 50u * i,
                                                                         .fade_in = i % 5 * 0.002,
                                                                         .relative = i == 2}));
                }
                Samples out = advance(engine, 1);
                scene.set_listener({.position = {4, 0, 3}, .yaw = 70}, 1);
                for (int i = 0; i < 19; ++i) {
                    scene.set_position(emitters[i], spiral(18 - i));
                    scene.set_blocked(emitters[i], static_cast<float>(i % 2));
                }
                scene.stop(emitters[4]);
                const Samples later = advance(engine, 2);
                out.insert(out.end(), later.begin(), later.end());
                const Meters meters = engine.mixer().read_meters();
                out.insert(out.end(), {meters.peak[0], meters.rms[0]});
                return out;
            });
    }
}

// The last bit of a pitch grows into a difference of phase, so these compare the pitches and not the samples.
TEST(Dispatch, DopplerShiftsAgree) {
    expect_mixes_agree({}, [](Engine& engine) {
        Scene& scene = engine.scene();
        const Sound sound = scene.add_sound({.clip = Clip(noise(100)), .loop = true});
        std::vector<Emitter> emitters(11);
        for (int i = 0; i < 11; ++i)
            emitters[i] =
                scene.play(sound, {.position = spiral(i), .velocity = {15.0f * static_cast<float>(i), 3, -40}});
        scene.set_listener({.velocity = {-20, 0, 10}});
        scene.update(0.01);
        Samples pitches;
        for (const Voice& voice : scene.voices()) pitches.push_back(voice.pitch);
        return pitches;
    });
}

TEST(Dispatch, SwarmsAgree) {
    std::vector<Position> points(101);
    for (int i = 0; i < 101; ++i) points[i] = spiral(i);
    Samples weights = noise(points.size());
    for (float& weight : weights) weight += 0.5f;
    for (int model = 0; model < 5; ++model) {
        SCOPED_TRACE(model);
        expect_mixes_agree({.layout = kLayouts[model]}, [&](Engine& engine) {
            Scene& scene = engine.scene();
            const Sound sound = scene.add_sound({.clip = Clip(noise(5'000)), .loop = true, .rolloff = rolloff(model)});
            scene.set_points(scene.play_swarm(sound, {.saturation = 60}), points, weights);
            if (model % 2 == 0) scene.set_listener({.position = {10, 0, 0}}, 1);
            return advance(engine, 2);
        });
    }
}

}  // namespace
}  // namespace earful::test
