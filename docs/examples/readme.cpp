// A torch passes from left to right. Run it in a folder that has a torch.ogg.
#include <chrono>
#include <earful/earful.hpp>
#include <thread>

int main() {
    earful::Engine engine({.max_voices = 32});
    earful::Scene& scene = engine.scene();
    const auto torch = scene.add_sound({.clip = earful::load("torch.ogg"), .loop = true});
    const auto flame = scene.play(torch, {.position = earful::Position{-5, 0, -2}});

    earful::Speakers speakers(engine,
                              {.allow_silent = true});  // or engine.mixer().render(samples) in your own callback
    for (double x = -5; x < 5; x += 0.1) {
        scene.set_position(flame, {x, 0, -2});
        scene.update(0.02);  // once a frame
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
}
