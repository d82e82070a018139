// On a grid, corners lie exactly on circles and origins exactly on faces, which random real numbers never do.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "earful/hearing.hpp"

namespace earful::test {
namespace {

using hearing::Point;

hearing::Ripple ripple_on_tiles(std::uint32_t seed) {
    std::mt19937 random(seed);
    const auto whole = [&](int from, int below) { return from + static_cast<double>(random() % (below - from)); };
    hearing::Level level;
    for (double walls = whole(1, seed % 4 != 0 ? 6 : 14); walls > 0; --walls) {
        const Point corner{whole(-8, 8), whole(-8, 8)};
        level.add_rectangle(corner, {corner.x + whole(1, 6), corner.y + whole(1, 6)});
    }
    for (double doors = seed % 3 == 0 ? whole(0, 3) : 0; doors > 0; --doors) {
        const Point start{whole(-6, 6), whole(-6, 6)};
        const double width = whole(1, 5);
        const Point end = random() % 2 != 0 ? Point{start.x + width, start.y} : Point{start.x, start.y + width};
        level.add_door({start, end, std::array{0.1, 0.25, 0.5, 1.0}[random() % 4]});
    }
    const double step = 1 / whole(1, 3);
    const Point origin{whole(-4, 5) * step, whole(-4, 5) * step};
    return level.ripple(origin, whole(3, 13), seed % 8 == 7 ? hearing::Mode::connected : hearing::Mode::path);
}

/// Even-odd rule.
bool is_drawn(const std::vector<hearing::Polygon>& rings, Point p) {
    bool inside = false;
    for (const hearing::Polygon& ring : rings) {
        const Point* a = &ring.back();
        for (const Point* b = ring.data(); b != ring.data() + ring.size(); a = b++) {
            if ((a->y > p.y) != (b->y > p.y) && p.x < a->x + (p.y - a->y) / (b->y - a->y) * (b->x - a->x))
                inside = !inside;
        }
    }
    return inside;
}

/// Of 49 points over the circle's square, how many are drawn but deaf, or hear well but are not drawn.
int misdrawn_points(const hearing::Ripple& ripple) {
    const std::vector<hearing::Polygon> rings = ripple.outlines();
    int wrong = 0;
    for (int column = -3; column <= 3; ++column) {
        for (int row = -3; row <= 3; ++row) {
            const Point p{ripple.origin().x + ripple.radius() * (column + 0.1511) / 3.2917,
                          ripple.origin().y + ripple.radius() * (row - 0.2183) / 3.2917};
            const hearing::Arrival arrival = ripple.arrival(p);
            wrong += (is_drawn(rings, p) ? !arrival.heard : arrival.loudness > 0.003) ? 1 : 0;
        }
    }
    return wrong;
}

TEST(Long, TheDrawnRegionIsWhereARippleIsHeardOnTenThousandTileLevels) {
    for (std::uint32_t seed = 1; seed <= 10'000; ++seed) EXPECT_EQ(misdrawn_points(ripple_on_tiles(seed)), 0) << seed;
}

TEST(Hearing, ARegionDoesNotLeakPastACornerThatLiesOnItsCircle) {
    hearing::Level level;
    level.add_rectangle({-1, 6}, {0, 10});
    level.add_rectangle({-4, -1}, {1, 0});
    EXPECT_EQ(misdrawn_points(level.ripple({0, 0}, 10)), 0);
}

TEST(Hearing, ARegionIsDrawnWhenItsSoundDiesJustBehindItsOrigin) {
    // The way round the first wall is 4 + 1 + 4 + 1 long, and ends where the two walls touch.
    hearing::Level level;
    level.add_rectangle({-3, -3}, {-2, 1});
    level.add_rectangle({-8, -6}, {-3, -3});
    EXPECT_EQ(misdrawn_points(level.ripple({-3, -3}, 10)), 0);
}

}  // namespace
}  // namespace earful::test
