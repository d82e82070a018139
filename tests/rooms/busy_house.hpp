// A row of rooms with more in it than there are voices or reverbs, for the tests that watch threads and allocations.
#pragma once

#include <vector>

#include "earful/engine.hpp"
#include "earful/rooms.hpp"

namespace earful::test {

struct BusyHouse {
    BusyHouse() {
        for (const double x : {0, 6, 12, 18, 24}) {
            building.add_room({.shape = rooms::box({x, 0, 0}, {x + 6, 3, 6}), .decay = rooms::Bands(0.2)});
            doors.push_back(building.add_portal({.corner = {x, 0, 2}, .opposite = {x, 2, 4}}));
        }
        Scene& scene = engine.scene();
        building.attach(scene, {.reverbs = 2});
        scene.occlusion().set_provider(
            [](const Position& source, const Position&) { return source.z > 4 ? 0.5f : 0.0f; });
        const Clip clip(std::vector<float>(2'000, 0.5f));
        shot = scene.add_sound({.clip = clip});
        const Sound hum = scene.add_sound({.clip = clip, .loop = true});
        for (int i = 0; i < 24; ++i) scene.play(hum, {.position = Position{1.5 * i - 3, 1, 0.5 + i % 5}});
        scene.play(hum, {.position = Position{0, 0, -0.3}, .relative = true});
        scene.set_points(scene.play_swarm(hum), std::vector<Position>{{-2, 1, 3}, {3, 1, 3}, {9, 5, 3}});
    }

    /// Per-frame calls alone. Says whether they all worked.
    bool play_frame(int frame) {
        Scene& scene = engine.scene();
        const Position ear{0.15 * (frame % 240) - 3, 1.6, 3};
        scene.set_listener({.position = ear});
        if (frame % 100 == 50) scene.set_listener({.position = {20, 1, 1}}, 1);
        if (frame % 100 == 80) scene.remove_listener(1);
        if (frame % 100 == 90) scene.occlusion().reset();
        if (frame % 7 == 0) scene.play(shot, {.position = Position{1.0 * (frame % 30), 1, 1}});
        const bool swung = building.set_openness(doors[frame / 20 % doors.size()], frame % 20 / 19.0);
        return scene.update(0.01) && swung && building.arrival({9, 1, 1}, ear).gain > 0 && building.room_at({1, 1, 1});
    }

    rooms::Building building;
    std::vector<rooms::Portal> doors;
    Engine engine{{.max_voices = 12}};
    Sound shot;
};

}  // namespace earful::test
