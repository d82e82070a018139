// A torch passes from left to right. Run it in a folder that has a torch.ogg.
#include <chrono>
#include <earful/earful.hpp>
#include <thread>

int main() {
    earful::Engine engine({.max_voices = 32});
    earful::Scene& scene = engine.scene();
    const auto torch = scene.add_sound({.clip = earful::load("torch.ogg"), .loop = true});
    const auto flame = scene.play(torch, {.position = earful::Position{-5, 0, -2}});

    // Or call engine.mixer().render(samples) from your own audio callback.
    earful::Speakers speakers(engine, {.allow_silent = true});
    for (int frame = 0; frame < 100; ++frame) {
        scene.set_position(flame, {0.1 * frame - 5, 0, -2});
        scene.update(0.02);  // once a game frame
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}
