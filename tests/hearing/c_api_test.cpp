#include <cmath>
#include <numbers>

#include "../cpp/c_support.hpp"

namespace earful::test {
namespace {

/// A wall from x = 4 to 5, with a closed door from y = 3 to 5.
class CHearing : public testing::Test {
protected:
    void SetUp() override {
        EXPECT_OK(earful_level_create(&level));
        EXPECT_OK(earful_level_add_rectangle(level, {4, -90}, {5, 3}, &wall));
        const earful_point polygon[] = {{4, 5}, {5, 5}, {5, 90}, {4, 90}};
        EXPECT_OK(earful_level_add_wall(level, polygon, 4, &wall));
        auto def = defaults(earful_door_def_init);
        def.start = {4.5, 3};
        def.end = {4.5, 5};
        def.loss = 0.25;
        EXPECT_OK(earful_level_add_door(level, &def, &door));
    }
    void TearDown() override { earful_level_destroy(level); }

    Owned<earful_ripple> ripple(double radius) {
        earful_ripple* made = nullptr;
        EXPECT_OK(earful_ripple_create(level, {0, 0}, radius, EARFUL_RIPPLE_PATH, &made));
        return {made, earful_ripple_destroy};
    }

    earful_level* level = nullptr;
    earful_wall wall{};
    earful_door door{};
};

TEST_F(CHearing, AGuardHearsThroughTheDoor) {
    auto heard = sized<earful_ripple_arrival>();
    EXPECT_OK(earful_ripple_ask(ripple(20).get(), {9, 0}, &heard));
    EXPECT_NEAR(heard.path_length, 11, 1e-9);
    EXPECT_NEAR(heard.loudness, 1 - 11 / 20.0 - 0.25, 1e-9);
    EXPECT_EQ(heard.apparent_position.x, 5);
    EXPECT_FALSE(earful_ripple_hears(ripple(12).get(), {9, 0}));
    EXPECT_OK(earful_level_set_open(level, door, true));
    EXPECT_TRUE(earful_ripple_hears(ripple(12).get(), {9, 0}));

    earful_point route[3] = {};
    std::size_t count = 0;
    EXPECT_OK(earful_ripple_route(ripple(12).get(), {9, 0}, route, 2, &count));
    EXPECT_EQ(std::tuple(count, route[1].x, route[2].x), std::tuple(4U, 4, 0));
}

TEST_F(CHearing, OutlinesAndTrianglesCoverTheCircle) {
    const earful_points_fn add_ring = [](void* area, const earful_point* points, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) {
            const earful_point next = points[(i + 1) % count];
            *static_cast<double*>(area) += (points[i].x * next.y - points[i].y * next.x) / 2;
        }
    };
    double area = 0;
    EXPECT_OK(earful_ripple_outlines(ripple(3).get(), add_ring, &area));
    EXPECT_NEAR(area, 9 * std::numbers::pi, 0.1);
    std::vector<earful_point> corners;
    const earful_points_fn keep = [](void* all, const earful_point* points, std::size_t count) {
        static_cast<std::vector<earful_point>*>(all)->assign(points, points + count);
    };
    EXPECT_OK(earful_ripple_triangles(ripple(3).get(), keep, &corners));
    area = 0;
    for (std::size_t i = 0; i < corners.size(); i += 3) add_ring(&area, &corners[i], 3);
    EXPECT_NEAR(area, 9 * std::numbers::pi, 0.1);
}

TEST_F(CHearing, WallsAndDoorsCanBeReadAndRemovedAndMistakesAreNamed) {
    std::size_t count = 0;
    earful_point first{};
    EXPECT_OK(earful_level_polygon(level, wall, &first, 1, &count));
    EXPECT_EQ(std::tuple(count, first.y), std::tuple(4U, 5));
    auto def = sized<earful_door_def>();
    EXPECT_OK(earful_level_door(level, door, &def));
    EXPECT_EQ(def.loss, 0.25);
    EXPECT_OK(earful_level_remove_wall(level, wall));
    EXPECT_OK(earful_level_remove_door(level, door));
    EXPECT_EQ(earful_level_set_open(level, door, true), EARFUL_STALE);
    EXPECT_OK(earful_level_walls(level, nullptr, 0, &count));
    EXPECT_EQ(count, 1U);
    EXPECT_OK(earful_level_doors(level, nullptr, 0, &count));
    EXPECT_EQ(count, 0U);
    earful_ripple* none = nullptr;
    EXPECT_EQ(earful_ripple_create(level, {0, 0}, -1, EARFUL_RIPPLE_PATH, &none), EARFUL_BAD_VALUE);
    EXPECT_STREQ(earful_last_error(), "radius must be above 0 and at most 10000");
}

TEST_F(CHearing, ItIsAttachedOrAnswersForTheGamesProvider) {
    auto def = defaults(earful_level_attach_def_init);
    def.radius = 40;
    def.bend_loss = 0.5;
    for (const bool own_provider : {false, true}) {
        const auto engine = make_engine();
        earful_level_provider* provider = nullptr;
        EXPECT_OK(earful_level_provider_create(level, engine.get(), &def, &provider));
        const earful_batch_provider_fn pass_on = [](void* to, const earful_occlusion_query* queries,
                                                    std::size_t count) {
            earful_level_provider_answer(static_cast<earful_level_provider*>(to), queries, count);
        };
        EXPECT_OK(own_provider ? earful_occlusion_set_batch_provider(engine.get(), pass_on, provider)
                               : earful_level_attach(level, engine.get(), &def));
        auto play = defaults(earful_play_def_init);
        const earful_position at{9, 0, 0};
        play.position = &at;
        earful_emitter radio{};
        EXPECT_OK(earful_play(engine.get(), add_loop(engine.get(), Samples(256, 1)), &play, &radio));
        const Samples output = advance(engine.get(), 4);
        const double blocked = 0.25 + 0.5 * 2 * std::atan2(3, 4) / (std::numbers::pi / 2);
        EXPECT_NEAR(std::hypot(output.back(), output[output.size() - 2]), (1 - 0.7 * blocked) / 11, 1e-4);
        earful_level_provider_destroy(provider);
    }
    auto stats = sized<earful_level_stats>();
    EXPECT_OK(earful_level_attach_stats(level, &stats));
    EXPECT_EQ(stats.deferred + stats.over_limit, 0U);
}

}  // namespace
}  // namespace earful::test
