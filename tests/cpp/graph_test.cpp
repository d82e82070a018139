// The bus graph, where Python cannot reach: a game's own effects, threads, memory and the per-frame calls' refusals.
#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <thread>

#include "busy_graph.hpp"
#include "earful/stems.hpp"

namespace earful::test {
namespace {

/// Halves its input, counts its blocks, and has a tail for as long as it is told to.
class CountedEffect final : public Effect {
public:
    CountedEffect() : Effect("probe", {}) {}

    int blocks = 0;
    bool ringing = false;
    bool broken = false;

private:
    void prepare(const EffectFormat& /*format*/) override {}
    void clear() noexcept override {}
    bool process(const EffectBlock& block) noexcept override {
        ++blocks;
        for (float* const row : block.channels) {
            for (std::uint32_t i = 0; i < block.frames; ++i) row[i] *= broken ? NAN : 0.5f;
        }
        return ringing;
    }
};

Sound add_constant(Scene& scene, Bus bus, bool loop = true) {
    return scene.add_sound({.clip = Clip(Samples(100, 1.0f)), .loop = loop, .bus = bus});
}

TEST(Graph, ANodeRunsWhileItHasInputOrATailAndIsThenSkipped) {
    Engine engine({.layout = Layout::mono});
    const auto effect = std::make_shared<CountedEffect>();
    const Sound shot = add_constant(engine.scene(), engine.scene().add_bus("bus", {}, {effect}), false);
    const auto blocks_in = [&](int updates) {
        effect->blocks = 0;
        advance(engine, updates);
        return effect->blocks;
    };
    blocks_in(2);
    EXPECT_EQ(blocks_in(10), 0);

    effect->ringing = true;
    engine.scene().play(shot);
    EXPECT_EQ(blocks_in(10), 10 * 512 / 128);
    effect->ringing = false;
    blocks_in(1);
    EXPECT_EQ(blocks_in(10), 0);
}

TEST(Graph, ANanFromAnEffectIsCountedAndReachesNeitherTheMixNorALaterEffect) {
    Engine engine({.layout = Layout::mono, .output_limiter = true});
    Scene& scene = engine.scene();
    const auto effect = std::make_shared<CountedEffect>();
    const auto echo = std::make_shared<Echo>(EchoDef{.delay = 0.01f, .wet = 0});
    scene.play(add_constant(scene, scene.add_bus("bus", {}, {effect, echo})));
    advance(engine, 4);
    effect->broken = true;
    EXPECT_LE(peak(advance(engine, 4)), 1);
    effect->broken = false;
    EXPECT_FLOAT_EQ(advance(engine, 8).back(), 0.5f);
    EXPECT_GT(effect->faults(), 0U);
    EXPECT_EQ(echo->faults(), 0U);
}

TEST(Graph, APerFrameCallThatWouldNeedMemorySaysWhichSetUpCallToMake) {
    Engine engine;
    Scene& scene = engine.scene();
    const Bus bus = scene.add_bus("bus");
    const Bus hall = scene.add_bus("hall");
    const Emitter emitter = scene.play(add_constant(scene, bus));
    const auto names = [&](const char* call) {
        return std::string_view(scene.last_refusal().message).find(call) != std::string_view::npos;
    };
    EXPECT_TRUE(!scene.set_send(emitter, hall, 1) && names("reserve_buffer"));
    EXPECT_TRUE(!scene.set_send(bus, hall, 1) && names("add_send"));
    EXPECT_TRUE(!scene.set_placement(hall, Position{1, 0, 0}) && names("reserve_buffer"));
    EXPECT_FALSE(scene.read_meters(hall));

    scene.add_send(bus, hall, 0);
    EXPECT_TRUE(scene.set_send(emitter, hall, 1) && scene.set_send(bus, hall, 1) &&
                scene.set_placement(hall, Position{1, 0, 0}));
    EXPECT_NEAR(advance(engine, 1).back(), std::sqrt(0.5f) + 2, 1e-5);
}

TEST(Graph, AStalledMixerComesBackToTheLastOfManyEdits) {
    CountingMemory memory;
    Engine engine({.layout = Layout::mono, .memory = &memory});
    Scene& scene = engine.scene();
    const Bus bus = scene.add_bus("bus", {}, {std::make_shared<CountedEffect>()});
    scene.play(add_constant(scene, bus));
    advance(engine, 2);
    const std::int64_t before = memory.live_bytes;
    for (int edit = 0; edit < 200; ++edit) {
        scene.set_effects(bus, {std::make_shared<CountedEffect>(), std::make_shared<CountedEffect>()});
        scene.update(0.01);
    }
    EXPECT_LT(memory.live_bytes - before, 400 * 10'000);  // the effects, and not every graph that has had them
    EXPECT_FLOAT_EQ(render(engine, 2'048).back(), 0.25f);
}

TEST(Graph, RunStemsGivesEachBusItsShare) {
    Engine engine({.layout = Layout::mono});
    Scene& scene = engine.scene();
    const Bus dry = scene.add_bus("dry");
    const Bus wet = scene.add_bus("wet", {}, {std::make_shared<CountedEffect>()});
    scene.play(add_constant(scene, dry));
    scene.play(add_constant(scene, wet));
    Samples mix(2'000);
    Samples dry_stem(2'000);
    Samples wet_stem(2'000);
    engine.run_stems(mix, std::array{Stem{dry, dry_stem}, Stem{wet, wet_stem}});
    EXPECT_EQ(mix, Samples(2'000, 1.5f));
    EXPECT_EQ(dry_stem, Samples(2'000, 1.0f));
    EXPECT_EQ(wet_stem, Samples(2'000, 0.5f));
    EXPECT_THROW(engine.run_stems(mix, std::array{Stem{dry, std::span(dry_stem).first(5)}}), std::invalid_argument);
}

TEST(Graph, WhatIsTakenAwayIsFreedOnceItHasFadedOut) {
    CountingMemory memory;
    Engine engine({.memory = &memory});
    Scene& scene = engine.scene();
    const Bus bus = scene.add_bus("bus");
    scene.play(add_constant(scene, bus));
    const auto add_and_remove = [&] {
        auto reverb = std::make_shared<Reverb>();
        scene.set_effects(bus, {reverb});
        advance(engine, 2);
        scene.set_effects(bus, {});
        for (int frame = 0; frame < 12; ++frame) {
            advance(engine, 1);
            scene.release_removed();
        }
        EXPECT_EQ(reverb.use_count(), 1);
        return memory.live_bytes.load();
    };
    const std::int64_t first = add_and_remove();
    EXPECT_EQ(add_and_remove(), first);
}

TEST(Graph, AnEditThatRunsOutOfMemoryChangesNothing) {
    for (std::int64_t allowed = 0;; ++allowed) {
        CountingMemory memory;
        bool failed = false;
        {
            Engine engine(
                {.layout = Layout::mono, .max_emitters = 16, .resampler = Resampler::linear, .memory = &memory});
            Scene& scene = engine.scene();
            scene.play(add_constant(scene, {}));
            const auto effect = std::make_shared<CountedEffect>();
            memory.fail_after = memory.allocations + allowed;
            try {
                scene.add_bus("hall", {}, {effect});
            } catch (const std::bad_alloc&) {
                failed = true;
            }
            memory.fail_after = INT64_MAX;
            ASSERT_EQ(scene.buses().size(), failed ? 1U : 2U);
            if (failed) scene.add_bus("hall", {}, {effect});
            scene.add_send(scene.bus("hall"), {}, 1);
            scene.play(add_constant(scene, scene.bus("hall")));
            ASSERT_FLOAT_EQ(advance(engine, 1).back(), 2);
        }
        ASSERT_EQ(memory.live_bytes, 0);
        if (failed) continue;
        EXPECT_GT(allowed, 10);
        break;
    }
}

TEST(Graph, RandomEditsKeepTheMixFinite) {
    for (std::uint32_t seed = 1; seed <= 5; ++seed) {
        BusyGraph game({.layout = kLayouts[seed % 5], .max_voices = 8, .block_frames = 64U << seed % 4}, seed);
        for (std::size_t frame = 0; frame < 400; ++frame) {
            if (frame % 3 == 0 && frame % 100 < 70) game.edit();
            game.frame();
            ASSERT_TRUE(std::isfinite(peak(render(game.engine, frame * 37 % 500)))) << seed << " " << frame;
        }
        EXPECT_GT(game.hall_peak, 0);
    }
}

TEST(Threads, TheBusGraphIsEditedWhileItPlays) {
    CountingMemory memory;
    {
        BusyGraph game({.max_voices = 8, .memory = &memory});
        std::atomic<bool> done = false;
        std::atomic<int> renders = 0;
        float loudest = 0;
        std::thread audio([&] {
            std::array<float, 600> out{};
            while (!done) {
                game.engine.mixer().render(out);
                loudest = std::max(loudest, peak(out));
                renders.fetch_add(1, std::memory_order_relaxed);  // relaxed, so that it hides no race
                std::this_thread::yield();
            }
        });
        for (int frame = 0; frame < 1'500; ++frame) {
            game.edit();
            game.frame();
            while (frame % 50 == 0 && renders.load(std::memory_order_relaxed) < frame) std::this_thread::yield();
        }
        done = true;
        audio.join();
        EXPECT_TRUE(std::isfinite(loudest));
        EXPECT_GT(game.hall_peak, 0);
        EXPECT_GT(game.refused_edits, 0);
    }
    EXPECT_FALSE(memory.used_by_another_thread);
    EXPECT_EQ(memory.live_bytes, 0);
}

}  // namespace
}  // namespace earful::test
