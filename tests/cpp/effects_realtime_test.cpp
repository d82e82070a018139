#include <gtest/gtest.h>

#include "effects_support.hpp"
#include "watch.hpp"

namespace earful::test {
namespace {

TEST(RealTime, NoEffectAllocatesAsItIsSetBypassedOrReset) {
    for (const Isa isa : available_isas()) {
        EffectsGame game(Layout::surround_51, isa);
        const auto play = [&] {
            std::array<float, std::size_t{6} * 480> out{};
            bool good = true;
            for (int frame = 0; frame < 100; ++frame) {
                good &= game.frame(frame);
                game.engine.mixer().render(out);
            }
            return good && game.engine.mixer().read_meters().peak[0] > 0;
        };
        EXPECT_EXIT(watch_and_exit(play), testing::ExitedWithCode(0), "") << name(isa);
    }
}

}  // namespace
}  // namespace earful::test
