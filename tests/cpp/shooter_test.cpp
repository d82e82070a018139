// What the example game wrote: its rooms, gunfire, speech and menu are all heard.
#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "earful/files.hpp"
#include "earful/measure.hpp"
#include "support.hpp"

namespace {

constexpr std::uint32_t kShooterRate = 48'000;

std::vector<float> heard(double start, double end) {
    static const earful::Clip clip = earful::load("shooter.wav");
    std::vector<float> samples;
    for (auto frame = std::size_t(start * kShooterRate); frame < std::size_t(end * kShooterRate); ++frame) {
        samples.push_back(clip.channel(0)[frame]);
        samples.push_back(clip.channel(1)[frame]);
    }
    return samples;
}

double lufs(double start, double end) { return earful::measure_loudness(heard(start, end), kShooterRate, 2); }

// The second difference leaves little but what is above 2 kHz.
double treble_db(double start, double end) {
    const std::vector<float> samples = heard(start, end);
    double sum = 0;
    for (std::size_t i = 4; i < samples.size(); ++i)
        sum += std::pow(samples[i] - 2 * samples[i - 2] + samples[i - 4], 2);
    return 10 * std::log10(sum / double(samples.size()));
}

TEST(Shooter, ItIsAsLoudAsAGameAndDoesNotClip) {
    EXPECT_NEAR(lufs(0, 12), -18, 3);
    EXPECT_LE(earful::test::peak(heard(0, 12)), 0.901f);
}

TEST(Shooter, TheRadioSpeaksFirstAndAgainOnceTheGuardIsDown) {
    EXPECT_GT(lufs(0.9, 2.6), lufs(0.2, 0.7) + 6);
    EXPECT_GT(lufs(9.8, 10.9), lufs(11.4, 12) + 6);
}

TEST(Shooter, TheRifleRingsInTheHangar) {
    EXPECT_GT(lufs(5.3, 5.8), lufs(4.6, 5.3) + 6);
    // The last shot is over by 5.8 s but for its tail, and the guard has not yet answered.
    EXPECT_GT(treble_db(5.85, 5.98), treble_db(5.15, 5.28) + 6);
}

TEST(Shooter, TheMenuStopsTheFightAndMufflesTheMusic) {
    EXPECT_LT(treble_db(7.2, 8.1), treble_db(6.1, 6.6) - 40);
    EXPECT_GT(lufs(7.2, 8.1), -35);
    EXPECT_GT(treble_db(8.3, 8.6), treble_db(7.2, 8.1) + 30);  // the guard fires on
}

}  // namespace
