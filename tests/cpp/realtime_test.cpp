#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <mutex>

#include "busy_game.hpp"
#include "support.hpp"
#include "watch.hpp"

#ifdef EARFUL_TEST_C_API
#include "earful/earful.h"
#endif

namespace earful::test {
namespace {

void expect_real_time(const std::function<bool()>& body) {
    EXPECT_EXIT(watch_and_exit(body), testing::ExitedWithCode(0), "");
}

void expect_caught(const char* report, const std::function<void()>& offence) {
    const auto body = [&] {
        offence();
        return true;
    };
    EXPECT_DEATH(watch_and_exit(body), report);
}

/// Returns the peak.
float play_frames(BusyGame& game, int frames) {
    std::array<float, 700 * limits::kChannels> out{};
    float loudest = 0;
    for (int frame = 0; frame < frames; ++frame) {
        if (frame % 100 < 80) game.feed_streams();
        game.frame();
        const auto part = std::span(out).first(std::size_t{game.engine.channels()} * (frame * 37 % 700));
        game.engine.mixer().render(part);
        loudest = std::max(loudest, game.engine.mixer().read_meters().peak[0]);
    }
    return loudest;
}

TEST(RealTime, TheWatchCatchesEachKindOfOffence) {
    auto block = std::make_unique<int>();
    std::mutex mutex;
    expect_caught("malloc", [&] { (void)noise(100); });
    expect_caught("free", [&] { block.reset(); });
    expect_caught("pthread_mutex_lock", [&] { const std::lock_guard lock(mutex); });
    expect_caught("system call|usleep", [] { usleep(1); });
}

TEST(RealTime, NoPerFrameCallOrRenderAllocatesFreesLocksOrEntersTheKernel) {
    std::uint32_t seed = 0;
    for (const Isa isa : available_isas()) {
        for (const Layout layout : kLayouts) {
            EngineConfig config = kBusyConfig;
            config.isa = isa;
            config.layout = layout;
            config.resampler = kResamplers[++seed % 3];
            config.block_frames = 64u << seed % 4;
            SCOPED_TRACE(seed);
            BusyGame game(config, seed, seed % 2 == 0 ? BusyGame::Provider::single : BusyGame::Provider::batch);
            expect_real_time([&] { return play_frames(game, 300) > 0 && game.was_busy(); });
        }
    }
}

TEST(RealTime, RemovedSoundsAreNotFreedByUpdateOrRender) {
    BusyGame game(kBusyConfig);
    play_frames(game, 100);
    game.clear();
    expect_real_time([&] { return play_frames(game, 50) > 0 && game.engine.scene().stats().emitters == 0; });
}

TEST(RealTime, ABackendChangesNothing) {
    const auto backend = std::make_shared<SilentBackend>(100);
    EngineConfig config = kBusyConfig;
    config.backend = backend;
    BusyGame game(config);
    expect_real_time([&] { return play_frames(game, 300) == 0 && game.was_busy() && backend->dropped() > 0; });
}

TEST(RealTime, ThousandsOfVoicesStartAndEndAtOnce) {
    Engine engine({.max_emitters = 20'000, .max_voices = 2'000, .resampler = Resampler::linear});
    Scene& scene = engine.scene();
    const Sound sound = scene.add_sound({.clip = Clip(noise(100)), .max_instances = 5'000});
    expect_real_time([&] {
        std::array<float, 1'024> out{};
        for (int i = 0; i < 20'000; ++i) scene.play(sound, {.position = Position{1.0 + i % 50, 0, 0}});
        scene.update(0.01);
        const bool full = scene.stats().voices == 2'000;
        for (int i = 0; i < 3; ++i) {
            engine.mixer().render(out);
            scene.update(0.01);
        }
        return full && scene.stats().emitters == 0;
    });
}

#ifdef EARFUL_TEST_C_API
TEST(RealTime, TheCApiAddsNothingEvenWhenItRefuses) {
    earful_engine* engine = nullptr;
    earful_clip* clip = nullptr;
    earful_sound sound{};
    earful_sound_def def;
    earful_sound_def_init(&def, sizeof def);
    ASSERT_EQ(earful_engine_create(nullptr, &engine), EARFUL_OK);
    ASSERT_EQ(earful_clip_create(noise(900).data(), 900, nullptr, &clip), EARFUL_OK);
    def.clip = clip;
    ASSERT_EQ(earful_add_sound(engine, &def, &sound), EARFUL_OK);
    earful_occlusion_set_provider(
        engine, [](void*, const earful_position*, const earful_position*) { return 0.5f; }, nullptr);

    expect_real_time([&] {
        std::array<float, 512> out{};
        earful_emitter emitter{};
        const earful_position position{1, 0, 0};
        const earful_play_def unsized{};
        earful_emitter_info info{};
        info.size = sizeof info;
        const bool answered = earful_play(engine, sound, nullptr, &emitter) == EARFUL_OK &&
                              earful_set_positions(engine, &emitter, &position, 1, nullptr) == EARFUL_OK &&
                              earful_set_listener(engine, nullptr, 1) == EARFUL_OK &&
                              earful_set_gain(engine, emitter, NAN) == EARFUL_BAD_VALUE &&
                              earful_play(engine, sound, &unsized, nullptr) == EARFUL_BAD_VALUE &&
                              earful_stop(engine, {}, nullptr) == EARFUL_STALE &&
                              *earful_last_refusal(engine) != '\0' && earful_update(engine, 0.01) == EARFUL_OK &&
                              earful_get_emitter_info(engine, emitter, &info) == EARFUL_OK;
        earful_mixer_render(engine, out.data(), 256);
        return answered && peak(out) > 0;
    });
    earful_clip_destroy(clip);
    earful_engine_destroy(engine);
}
#endif

#ifdef EARFUL_TEST_HEAP
TEST(Memory, AllThatAnEngineKeepsComesFromTheCallersResourceAndGoesBack) {
    std::vector<std::byte> arena(64 << 20);
    std::pmr::monotonic_buffer_resource pool(arena.data(), arena.size(), std::pmr::null_memory_resource());
    CountingMemory memory(&pool);
    EngineConfig config = kBusyConfig;
    config.memory = &memory;

    const long heap_before = live_heap_blocks();
    {
        BusyGame game(config);
        for (int round = 0; round < 20; ++round) {
            const std::int64_t calls = memory.allocations + memory.frees;
            play_frames(game, 10);
            ASSERT_EQ(memory.allocations + memory.frees, calls) << "a per-frame call used the resource";
            game.replace_a_sound();
        }
        EXPECT_EQ(live_heap_blocks() - heap_before, 0);
        EXPECT_GT(memory.live_bytes, 0);
    }
    EXPECT_EQ(memory.live_bytes, 0);
}
#endif

}  // namespace
}  // namespace earful::test
