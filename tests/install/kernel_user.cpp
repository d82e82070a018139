#include <array>
#include <earful/earful.hpp>

int main() {
    earful::Engine engine;
    const std::array<float, 2> frame{0.25f, -0.5f};
    engine.scene().play(engine.scene().add_sound({.clip = earful::Clip(frame, {.channels = 2})}));
    engine.scene().update(0.01);
    std::array<float, 2> out{};
    engine.mixer().render(out);
    return out == frame ? 0 : 1;
}
