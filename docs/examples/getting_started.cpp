// A first sound, a position and a bank. Run it in a folder that has torch.ogg and level.toml.
#include <chrono>
#include <earful/earful.hpp>
#include <iostream>
#include <thread>

int main() try {
    earful::Engine engine({.output_limiter = true});
    earful::Scene& scene = engine.scene();
    earful::Speakers speakers(engine, {.allow_silent = true});

    const auto wait = [&](double seconds) {  // stands for your game loop
        for (int step = 0; step < seconds * 50; ++step) {
            scene.update(0.02);
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
    };

    const auto torch = scene.add_sound({.clip = earful::load("torch.ogg"), .loop = true});
    const auto flame = scene.play(torch);
    wait(1);

    scene.set_position(flame, {3, 0, 0});  // on the right, and a third as loud
    wait(1);
    scene.set_listener({.yaw = 180.0f});  // turn round: now it is on the left
    wait(1);
    scene.stop(flame, {.fade = 0.2});

    earful::Bank bank(scene, "level.toml");
    scene.play(bank["torch"], {.position = earful::Position{3, 0, 0}});
    for (int look = 0; look < 4; ++look) {
        wait(0.5);
        if (bank.changed(0.2)) bank.reload();
    }

    return scene.stats().voices == 1 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
