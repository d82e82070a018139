#include <cmath>

#include "../cpp/c_support.hpp"
#include "earful/rooms.hpp"

namespace earful::test {
namespace {

class CRooms : public testing::Test {
protected:
    void SetUp() override {
        EXPECT_OK(earful_building_create(&house));
        auto room = defaults(earful_room_def_init);
        room.name = "hall";
        room.opposite = {12, 5, 8};
        room.absorption = {0.1, 0.1, 0.2};
        EXPECT_OK(earful_building_add_room(house, &room, &hall));
        const earful_floor_point floor[] = {{12, 0}, {20, 0}, {20, 8}, {12, 8}};
        room.floor = floor;
        room.floor_count = 4;
        room.opposite.y = 3;
        EXPECT_OK(earful_building_add_room(house, &room, &study));
        auto portal = defaults(earful_portal_def_init);
        portal.corner = {12, 0, 3};
        portal.opposite = {12, 2, 4};
        EXPECT_OK(earful_building_add_portal(house, &portal, &door));
    }
    void TearDown() override { earful_building_destroy(house); }

    earful_building* house = nullptr;
    earful_room hall{}, study{};
    earful_portal door{};
};

TEST_F(CRooms, TheDefaultsAreThoseOfCpp) {
    const auto room = defaults(earful_room_def_init);
    EXPECT_EQ(rooms::Bands(room.absorption.low, room.absorption.mid, room.absorption.high),
              rooms::RoomDef{}.absorption);
    EXPECT_EQ(room.wall_loss_db, rooms::RoomDef{}.wall_loss_db);
    const auto portal = defaults(earful_portal_def_init);
    const rooms::PortalDef cpp;
    EXPECT_EQ(std::tie(portal.closed_loss_db, portal.openness, portal.walkable),
              std::tie(cpp.closed_loss_db, cpp.openness, cpp.walkable));
    EXPECT_EQ(defaults(earful_building_attach_def_init).reverbs, rooms::AttachDef{}.reverbs);
    EXPECT_EQ(defaults(earful_building_attach_def_init).ways, rooms::AttachDef{}.ways);
}

TEST_F(CRooms, AGuardHearsRoundTheJamb) {
    EXPECT_OK(earful_building_set_openness(house, door, 0));
    auto heard = sized<earful_arrival>();
    EXPECT_OK(earful_building_arrival(house, {8, 1, 7}, {16, 1, 7}, &heard));
    EXPECT_NEAR(heard.gain, 0.1 / 10 / std::sqrt(2), 1e-9);
    EXPECT_NEAR(heard.length, 10, 1e-9);
    EXPECT_NEAR(heard.apparent_position.z, 4, 0.5);
    ASSERT_EQ(heard.portal_count, 1U);
    EXPECT_EQ(heard.portals[0].id, door.id);
    ASSERT_EQ(heard.route_count, 3U);
    EXPECT_NEAR(heard.route[1].z, 4, 1e-9);

    auto rolloff = defaults(earful_sound_def_init).rolloff;
    rolloff.min_distance = 2;
    EXPECT_OK(earful_building_arrival_with(house, {8, 1, 7}, {16, 1, 7}, &rolloff, &heard));
    EXPECT_NEAR(heard.gain, 0.1 * 2 / 10 / std::sqrt(2), 1e-6);
}

TEST_F(CRooms, RoomsAndPortalsCanBeReadChangedAndRemoved) {
    auto room = sized<earful_room_info>();
    EXPECT_OK(earful_building_room_info(house, hall, &room));
    EXPECT_STREQ(room.name, "hall");
    EXPECT_NEAR(room.decay.high, 0.161 * 480 / (-392 * std::log(0.8)), 1e-3);
    const earful_bands decay{3, 2, 1};
    const double wet = 0.5;
    EXPECT_OK(earful_building_set_decay(house, study, &decay));
    EXPECT_OK(earful_building_set_wet(house, study, &wet));
    EXPECT_OK(earful_building_room_info(house, earful_building_room_at(house, {15, 1, 1}), &room));
    EXPECT_EQ(std::tuple(room.volume, room.decay.low, room.wet, room.floor_count), std::tuple(192, 3, 0.5, 4U));

    EXPECT_OK(earful_building_remove_room(house, hall));
    auto portal = sized<earful_portal_info>();
    EXPECT_OK(earful_building_portal_info(house, door, &portal));
    EXPECT_EQ(std::tuple(portal.first.id, portal.second.id), std::tuple(study.id, 0U));
    earful_room left{};
    std::size_t count = 0;
    EXPECT_OK(earful_building_rooms(house, &left, 1, &count));
    EXPECT_EQ(std::tuple(left.id, count), std::tuple(study.id, 1U));
    EXPECT_OK(earful_building_remove_portal(house, door));
    EXPECT_OK(earful_building_portals(house, nullptr, 0, &count));
    EXPECT_EQ(count, 0U);
    EXPECT_EQ(earful_building_set_openness(house, door, 1), EARFUL_STALE);
    EXPECT_EQ(earful_building_room_info(house, hall, &room), EARFUL_STALE);
}

TEST_F(CRooms, MistakesAreNamed) {
    auto def = defaults(earful_room_def_init);
    def.opposite = {1, 1, 1};
    earful_room room{7};
    EXPECT_EQ(earful_building_add_room(house, &def, &room), EARFUL_BAD_VALUE);
    EXPECT_STREQ(earful_last_error(), "room \"\": it overlaps room \"hall\"");
    EXPECT_EQ(room.id, 0U);
    EXPECT_EQ(earful_building_set_openness(house, door, 2), EARFUL_BAD_VALUE);
    EXPECT_EQ(earful_building_arrival(nullptr, {}, {}, nullptr), EARFUL_BAD_VALUE);
    EXPECT_EQ(earful_material("cheese", &def.absorption), EARFUL_BAD_VALUE);
    const char* first = nullptr;
    std::size_t count = 0;
    EXPECT_OK(earful_material_names(&first, 1, &count));
    EXPECT_OK(earful_material(first, &def.absorption));
}

TEST_F(CRooms, AnAttachedBuildingRings) {
    const auto engine = make_engine();
    EXPECT_OK(earful_building_attach(house, engine.get(), nullptr));
    auto play = defaults(earful_play_def_init);
    const earful_position at{6, 1, 4};
    play.position = &at;
    earful_emitter hum{};
    EXPECT_OK(earful_play(engine.get(), add_loop(engine.get(), {1, 1, -1, -1, 0, 1, -1}), &play, &hum));
    advance(engine.get(), 10);
    earful_lease lease{};
    std::size_t count = 0;
    EXPECT_OK(earful_building_reverbs(house, engine.get(), &lease, 1, &count));
    EXPECT_EQ(std::tuple(lease.room.id, count), std::tuple(hall.id, 4U));
    double horizon = 0;
    EXPECT_OK(earful_building_horizon(house, engine.get(), &horizon));
    EXPECT_TRUE(std::isinf(horizon));
    EXPECT_OK(earful_stop(engine.get(), hum, nullptr));
    EXPECT_GT(std::abs(advance(engine.get(), 10).back()), 1e-5f);
    EXPECT_OK(earful_building_detach(house, engine.get()));
    EXPECT_EQ(earful_building_detach(house, engine.get()), EARFUL_STALE);
}

}  // namespace
}  // namespace earful::test
