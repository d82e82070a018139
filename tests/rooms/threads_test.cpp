#include <gtest/gtest.h>

#include <atomic>
#include <cmath>
#include <thread>

#include "busy_house.hpp"

namespace earful::test {
namespace {

TEST(Threads, RoomsComeAndGoAndTheBuildingIsAttachedAnewWhileAnotherThreadRenders) {
    BusyHouse house;
    std::atomic<int> frames{0};
    constexpr int kFrames = 200;
    double energy = 0;
    std::thread audio([&] {
        std::vector<float> output(2 * 128);
        while (frames < kFrames) {
            house.engine.mixer().render(output);
            for (const float sample : output) energy += sample * sample;
            std::this_thread::yield();
        }
    });
    rooms::Room attic;
    for (; frames < kFrames; ++frames) {
        if (frames % 20 == 5) {
            attic = house.building.add_room({.shape = rooms::box({2, 3, 0}, {20, 6, 6})});
            house.building.add_portal({.corner = {7, 3, 1}, .opposite = {9, 3, 3}});
        } else if (frames % 20 == 15) {
            house.building.remove_portal(house.building.portals().back());
            house.building.remove_room(attic);
        }
        if (frames % 70 == 69) house.building.attach(house.engine.scene(), {.reverbs = 3});
        EXPECT_TRUE(house.play_frame(frames));
        const std::uint64_t clock = house.engine.scene().clock();
        while (house.engine.scene().clock() == clock) std::this_thread::yield();
    }
    audio.join();
    EXPECT_TRUE(std::isfinite(energy) && energy > 1);
}

}  // namespace
}  // namespace earful::test
