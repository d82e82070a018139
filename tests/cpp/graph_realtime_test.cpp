#include <gtest/gtest.h>

#include <cmath>

#include "busy_graph.hpp"
#include "watch.hpp"

namespace earful::test {
namespace {

/// The edits are adopted, and what they took away fades out, under the watch.
TEST(RealTime, NothingInABusGraphAllocatesFreesLocksOrEntersTheKernel) {
    std::uint32_t seed = 0;
    for (const Isa isa : available_isas()) {
        for (const Layout layout : kLayouts) {
            SCOPED_TRACE(++seed);
            BusyGraph game({.layout = layout, .max_voices = 8, .block_frames = 64U << seed % 4, .isa = isa}, seed);
            const auto play = [&](int frames) {
                std::array<float, 600 * limits::kChannels> out{};
                bool finite = true;
                for (int frame = 0; frame < frames; ++frame) {
                    game.frame();
                    game.engine.mixer().render(
                        std::span(out).first(std::size_t{game.engine.channels()} * (frame * 37 % 600)));
                    finite = finite && std::isfinite(peak(out));
                }
                return finite && game.hall_peak > 0;
            };
            for (int edit = 0; edit < 15; ++edit) game.edit();
            play(10);
            for (int edit = 0; edit < 15; ++edit) game.edit();
            EXPECT_EXIT(watch_and_exit([&] { return play(60); }), testing::ExitedWithCode(0), "");
        }
    }
}

}  // namespace
}  // namespace earful::test
