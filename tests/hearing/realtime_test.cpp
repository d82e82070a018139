// Part of the real-time tests, whose watch ends the process at an allocation, a lock or a system call.
#include <gtest/gtest.h>

#include <vector>

#include "../cpp/watch.hpp"
#include "earful/engine.hpp"
#include "earful/hearing.hpp"

namespace earful::test {
namespace {

TEST(RealTime, AnAttachedLevelAllocatesNothingOnGroundThatTheListenersHaveCovered) {
    hearing::Level level;
    for (const double x : {-9, -6, -3, 0, 3, 6}) level.add_rectangle({x, -2}, {x + 2, -1});
    const hearing::Door door = level.add_door({.start = {2, -1.5}, .end = {3, -1.5}});
    const hearing::Ripple step = level.ripple({1, 0}, 10);

    Engine engine;
    Scene& scene = engine.scene();
    level.attach(scene, 15);
    const Sound hum = scene.add_sound({.clip = Clip(std::vector<float>(256, 1)), .loop = true});
    const Emitter walled_in = scene.play(hum, {.position = Position{1, 0, -1.5}});
    for (const double x : {-8, -2, 1, 7}) scene.play(hum, {.position = Position{x, 0, -4}});

    const auto walk = [&] {
        for (int frame = 0; frame < 100; ++frame) {
            level.set_open(door, frame % 20 < 10);
            scene.set_listener({.position = {0.2 * frame - 10, 0, 0}});
            scene.set_listener({.position = {10 - 0.2 * frame, 0, 3}}, 1);
            scene.update(0.01);
        }
        return scene.info(walled_in).blocked == 1 && step.hears({1, -3});
    };
    ASSERT_TRUE(walk());
    EXPECT_EXIT(watch_and_exit(walk), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace earful::test
