#include <gtest/gtest.h>

#include "streamed_game.hpp"
#include "watch.hpp"

namespace earful::test {
namespace {

TEST(RealTimeStreams, PlayingAStreamedFileAllocatesNothingAndDoesNoInputOrOutput) {
    // Made in the death test's own process, which has none of this one's workers.
    const auto watched = [] {
        StreamedGame game;
        Stream chat;
        watch_and_exit([&] {
            std::array<float, 2 * 128> out{};
            bool heard = false;
            while (!heard || !game.saw_every_ending()) {
                game.frame();
                chat.write(out);
                chat.clear();
                game.engine.mixer().render(out);
                heard = heard || out[0] != 0;
            }
            return true;
        });
    };
    EXPECT_EXIT(watched(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace earful::test
