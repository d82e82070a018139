#include <gtest/gtest.h>

#include "busy_game.hpp"
#include "support.hpp"
#include "watch.hpp"

namespace earful::test {
namespace {

TEST(RealTime, BinauralSoundAndItsSwitchNeitherAllocateNorLock) {
    for (const Isa isa : available_isas()) {
        EngineConfig config = kBusyConfig;
        config.isa = isa;
        config.headphones = true;
        BusyGame game(config);
        const auto play = [&] {
            std::array<float, 2 * 300> out{};
            bool switched = true;
            for (int frame = 0; frame < 200; ++frame) {
                switched = game.engine.scene().set_headphones(frame % 20 < 15) && switched;
                game.feed_streams();
                game.frame();
                game.engine.mixer().render(out);
            }
            return switched && game.engine.mixer().read_meters().peak[0] > 0;
        };
        EXPECT_EXIT(watch_and_exit(play), testing::ExitedWithCode(0), "");
    }
}

}  // namespace
}  // namespace earful::test
