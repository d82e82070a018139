// A game thread against an audio thread. The tests' own atomics are relaxed, so that they order nothing for the kernel.
#include <gtest/gtest.h>

#include <chrono>
#include <unordered_set>

#include "busy_game.hpp"
#include "support.hpp"

namespace earful::test {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

/// Calls `step` over and over until it is destroyed.
class Worker {
public:
    explicit Worker(std::function<void()> step) : step_(std::move(step)), thread_([this] { run(); }) {}
    ~Worker() {
        done_.store(true, kRelaxed);
        thread_.join();
    }

    void stall(bool stalled) { stalled_.store(stalled, kRelaxed); }
    /// Unless it is stalled.
    void wait_for_steps(std::uint64_t count) {
        const std::uint64_t goal = steps_.load(kRelaxed) + count;
        while (!stalled_.load(kRelaxed) && steps_.load(kRelaxed) < goal) nap();
    }

    static void nap() { std::this_thread::sleep_for(std::chrono::microseconds(20)); }

private:
    void run() {
        while (!done_.load(kRelaxed)) {
            if (stalled_.load(kRelaxed)) {
                nap();
                continue;
            }
            step_();
            if (steps_.fetch_add(1, kRelaxed) % 8 == 0) nap();  // or one core would never see the other thread
        }
    }

    std::function<void()> step_;
    std::atomic<bool> done_ = false;
    std::atomic<bool> stalled_ = false;
    std::atomic<std::uint64_t> steps_ = 0;
    std::thread thread_;
};

/// Renders callbacks of changing sizes, and keeps their peak.
std::function<void()> callback(Engine& engine, float& loudest) {
    return [&engine, &loudest, frames = 0u]() mutable {
        frames = (frames + 211) % 600;
        loudest = std::max(loudest, peak(render(engine, frames)));
    };
}

/// Checks that every emitter ends exactly once.
struct Census {
    std::unordered_set<std::uint64_t> alive;

    void count(std::span<const Emitter> started, const Scene& scene) {
        for (const Emitter emitter : started) EXPECT_TRUE(alive.insert(emitter.id).second);
        for (const Emitter emitter : scene.ended()) EXPECT_EQ(alive.erase(emitter.id), 1u);
    }
};

void stress(std::uint32_t seed) {
    SCOPED_TRACE(seed);
    CountingMemory memory;
    EngineConfig config = kBusyConfig;
    config.memory = &memory;
    config.layout = kLayouts[seed % 5];
    config.resampler = kResamplers[seed % 3];
    config.block_frames = 64u << seed % 4;
    float loudest = 0;
    {
        BusyGame game(config, seed, seed % 2 == 0 ? BusyGame::Provider::single : BusyGame::Provider::batch);
        Scene& scene = game.engine.scene();
        Census census;
        census.count(game.swarms(), scene);
        Worker audio(callback(game.engine, loudest));
        Worker producer([&] {
            game.feed_streams();
            Worker::nap();
        });

        for (int frame = 0; frame < 1'200; ++frame) {
            audio.stall(frame % 300 >= 200);
            producer.stall(frame % 250 >= 200);
            audio.wait_for_steps(frame % 100 == 50 ? 60 : frame % 3 / 2);  // the game stalls
            if (frame % 7 == 0) game.replace_a_sound();
            census.count(game.frame(), scene);
            ASSERT_LE(scene.stats().voices, config.max_voices);
            ASSERT_EQ(scene.stats().emitters, census.alive.size());
            (void)game.engine.mixer().read_meters();
        }
        EXPECT_TRUE(game.was_busy());

        game.clear();
        audio.stall(false);
        for (int frame = 0; frame < 10; ++frame) {
            scene.update(0.01);
            census.count({}, scene);
            audio.wait_for_steps(5);
        }
        EXPECT_EQ(census.alive.size(), 0u);
        EXPECT_EQ(scene.release_removed(), 0u);
    }
    EXPECT_GT(loudest, 0);
    EXPECT_LE(loudest, config.limiter_ceiling);
    EXPECT_EQ(memory.live_bytes, 0);
    EXPECT_FALSE(memory.used_by_another_thread);
}

TEST(Threads, RandomCallsSurviveStallsOfEitherSide) {
    for (std::uint32_t seed = 1; seed <= 5; ++seed) stress(seed);
}

TEST(Threads, ARemovedSoundFreesItsClipOnceAndNeverOnTheAudioThread) {
    CountingMemory clips;
    Engine engine({.max_voices = 2});
    Scene& scene = engine.scene();
    float loudest = 0;
    Worker audio(callback(engine, loudest));

    for (int round = 0; round < 100; ++round) {
        const Sound sound = scene.add_sound({.clip = Clip(noise(5'000), {.memory = &clips}), .loop = true});
        const Emitter real = scene.play(sound);
        const Emitter fading = scene.play(sound);
        const Emitter outranked = scene.play(sound, {.gain = 0.01f});
        const Emitter scheduled = scene.play(sound, {.at_frame = scene.clock() + 1'000'000'000});
        scene.update(0.01);
        ASSERT_EQ(scene.info(real).state, State::mixed);
        ASSERT_EQ(scene.info(outranked).state, State::virtual_);
        ASSERT_EQ(scene.info(scheduled).reason, Reason::scheduled);
        audio.wait_for_steps(round % 4);
        scene.stop(fading, {.fade = 10});
        scene.update(0.01);
        audio.wait_for_steps(round % 3);

        ASSERT_TRUE(scene.remove_sound(sound));
        for (int tries = 0; scene.release_removed() != 0; ++tries) {
            ASSERT_LT(tries, 100);
            scene.update(0.01);
            audio.wait_for_steps(1);
        }
        ASSERT_EQ(clips.live_bytes, 0);
        ASSERT_EQ(clips.frees, clips.allocations);
    }
    EXPECT_FALSE(clips.used_by_another_thread);
}

}  // namespace
}  // namespace earful::test
