// Binaural sound on each instruction set, under threads, and within its memory. The Python tests judge how it sounds.
#include <gtest/gtest.h>

#include <cmath>
#include <thread>

#include "busy_game.hpp"
#include "support.hpp"

namespace earful::test {
namespace {

/// Six directions, each of which passes everything. The far ear is half a millisecond late and half as loud.
Hrtf toy_head(std::pmr::memory_resource* memory = nullptr) {
    const std::array<Vector, 6> directions{{{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}}};
    const std::array<float, 12> responses{0.5f, 1, 1, 0.5f, 1, 1, 1, 1, 1, 1, 1, 1};
    const std::array<float, 12> delays{24, 0, 0, 24};
    return Hrtf({48'000, directions, responses, delays, memory});
}

/// Ever faster, so that its filters are stepped, then cross-faded, and at last its delays too.
Samples spiral(EngineConfig config, Isa isa) {
    config.isa = isa;
    config.headphones = true;
    Engine engine(config);
    const Sound sound = engine.scene().add_sound({.clip = Clip(noise(5'000)), .loop = true});
    const Emitter emitter = engine.scene().play(sound, {.position = Position{1, 0, 0}});
    Samples all;
    for (int update = 0; update < 12; ++update) {
        const double angle = 0.002 * std::pow(update, 3.5);
        engine.scene().set_position(emitter, {std::cos(angle), 0.2 * update - 1, std::sin(angle)});
        const Samples part = advance(engine, 1);
        all.insert(all.end(), part.begin(), part.end());
    }
    return all;
}

TEST(Dispatch, BinauralKernelsMatchTheScalarOne) {
    const Hrtf head = toy_head();
    for (const auto& [rate, frames] : {std::pair{48'000U, 512U}, std::pair{8'000U, 128U}, std::pair{192'000U, 64U}}) {
        const EngineConfig config{.sample_rate = rate, .block_frames = frames, .hrtf = head};
        const Samples wanted = spiral(config, Isa::scalar);
        EXPECT_GT(peak(wanted), 0.1f);
        for (const Isa isa : available_isas())
            EXPECT_LT(largest_difference(spiral(config, isa), wanted), 1e-4f) << name(isa) << " at " << rate;
    }
}

TEST(Headphones, AnImpulseHasTheHeadsLevelsAndDelay) {
    Engine engine({.headphones = true, .hrtf = toy_head()});
    engine.scene().play(engine.scene().add_sound({.clip = Clip(Samples{1})}), {.position = Position{1, 0, 0}});
    const float near = std::sqrt(0.5f / (10.5f / 12));  // ten powers of 1 and two of 1/4 are levelled to a mean of 1/2
    Samples wanted(2 * 512);
    wanted[2 * (2 + 24)] = near / 2;
    wanted[2 * 2 + 1] = near;
    EXPECT_LT(largest_difference(advance(engine, 1), wanted), 0.01f);
}

TEST(Headphones, AHeadAndItsEngineTakeAllTheirMemoryFromTheirResource) {
    CountingMemory memory;
    std::pmr::memory_resource* const usual = std::pmr::set_default_resource(std::pmr::null_memory_resource());
    EXPECT_NO_THROW(Engine({.memory = &memory, .headphones = true, .hrtf = toy_head(&memory)}));
    std::pmr::set_default_resource(usual);
    EXPECT_GT(memory.allocations, 0);
    EXPECT_EQ(memory.live_bytes, 0);
}

TEST(Threads, TheGameSwitchesHeadphonesWhileTheMixerRuns) {
    EngineConfig config = kBusyConfig;
    config.headphones = true;
    BusyGame game(config);
    std::atomic<int> renders = 0;
    float loudest = 0;
    std::jthread audio([&](const std::stop_token& stop) {
        while (!stop.stop_requested()) {
            loudest = std::max(loudest, peak(render(game.engine, 200)));
            renders.fetch_add(1, std::memory_order_relaxed);
            std::this_thread::yield();
        }
    });
    for (int frame = 0; frame < 300; ++frame) {
        EXPECT_TRUE(game.engine.scene().set_headphones(frame % 7 < 5));
        game.feed_streams();
        game.frame();
        while (renders.load(std::memory_order_relaxed) < frame) std::this_thread::yield();
    }
    audio.request_stop();
    audio.join();
    EXPECT_GT(loudest, 0);
    EXPECT_LE(loudest, 1);  // finite, and under the limiter's ceiling
}

}  // namespace
}  // namespace earful::test
