// Part of the real-time tests, whose watch ends the process at an allocation, a lock or a system call.
#include <gtest/gtest.h>

#include "../cpp/watch.hpp"
#include "busy_house.hpp"

namespace earful::test {
namespace {

TEST(RealTime, AnAttachedBuildingAllocatesNothingFromItsFirstUpdate) {
    BusyHouse house;
    std::vector<float> output(2 * 512);
    const auto walk = [&] {
        bool heard = true;
        for (int frame = 0; frame < 300; ++frame) {
            heard = house.play_frame(frame) && heard;
            house.engine.mixer().render(output);
        }
        return heard && output[0] != 0;
    };
    EXPECT_EXIT(watch_and_exit(walk), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace earful::test
