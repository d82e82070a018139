// Speakers on Windows' MME, under Wine. CTest gives Wine an ALSA device that writes what it plays to a file.
#include <gtest/gtest.h>

#include <array>
#include <chrono>
#include <filesystem>
#include <fstream>

#include "earful/speakers.hpp"
#include "support.hpp"

namespace earful::test {
namespace {

TEST(WineSpeakers, EachChannelReachesTheDevice) {
    std::filesystem::remove("played.raw");
    Engine engine;
    const std::array frame{0.25F, -0.5F};
    engine.scene().play(engine.scene().add_sound({.clip = Clip(frame, {.channels = 2}), .loop = true}));
    engine.scene().update(0.01);
    {
        const Speakers speakers(engine);
        for (int tries = 0; engine.scene().clock() < 48'000; ++tries) {
            ASSERT_LT(tries, 6'000) << "the clock stands still";
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
            engine.scene().update(0.01);
        }
        EXPECT_EQ(speakers.state(), SpeakersState::playing);
    }

    // The device dithers to 16 bits, adds silence when it waits, and drops what it holds when it closes.
    std::ifstream played("played.raw", std::ios::binary);
    int right_frames = 0;
    for (std::array<std::int16_t, 2> out{}; played.read(reinterpret_cast<char*>(out.data()), sizeof out);) {
        if (std::abs(out[0] - 8'192) <= 4 && std::abs(out[1] + 16'384) <= 4) ++right_frames;
    }
    EXPECT_GT(right_frames, 24'000);
}

}  // namespace
}  // namespace earful::test
