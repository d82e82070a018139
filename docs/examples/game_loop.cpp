// A game loop on Speakers: the player walks past a torch, with streamed music that ducks under a door.
// Run it in a folder that has torch.ogg, door.wav and theme.ogg.
#include <chrono>
#include <earful/earful.hpp>
#include <iostream>
#include <thread>

int main() try {
    earful::Engine engine({.output_limiter = true});
    earful::Scene& scene = engine.scene();

    // Set-up may allocate and throw, so it belongs with loading the level.
    const auto music = scene.add_bus("music");
    const auto effects = scene.add_bus("effects");
    scene.duck(music, {.by = effects});
    const auto torch = scene.add_sound({.clip = earful::load("torch.ogg"), .loop = true});
    const auto door = scene.add_sound({.clip = earful::load("door.wav"), .bus = effects});
    const auto theme = scene.add_sound(
        {.stream = std::make_shared<earful::FileStream>("theme.ogg"), .loop = true, .priority = 10, .bus = music});

    earful::Speakers speakers(engine, {.allow_silent = true});
    if (const auto why = speakers.error()) std::cout << "Running silently: " << *why << '\n';

    scene.play(theme, {.gain = 0.3f, .fade_in = 0.5});
    scene.play(torch, {.position = earful::Position{1, 0, -3}});
    const auto slam = scene.play(door, {.position = earful::Position{-2, 0, -4}, .at_frame = scene.clock() + 48'000});

    earful::Position player;
    auto last_frame = std::chrono::steady_clock::now();
    for (bool door_shut = false; !door_shut;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(16));  // the rest of the game
        const auto now = std::chrono::steady_clock::now();
        const double dt = std::chrono::duration<double>(now - last_frame).count();
        last_frame = now;

        player.z -= 3 * dt;
        scene.set_listener({.position = player, .velocity = {0, 0, -3}});
        scene.update(dt);
        for (const earful::Emitter emitter : scene.ended()) door_shut |= emitter == slam;
    }
    std::cout << "The mixer used " << 100 * engine.mixer().read_meters().load << "% of a core\n";
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
