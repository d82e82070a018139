// A guard hears a footstep round the end of a wall, and the player hears by the same rules.
#include <earful/earful.hpp>
#include <earful/hearing.hpp>

int main() {
    earful::Engine engine;
    earful::hearing::Point look_at;

    earful::hearing::Level level;
    level.add_rectangle({3, -12}, {3.4, 5});
    level.attach(engine.scene(), 40);

    const auto step = level.ripple({0, 0}, 10);
    if (const auto sound = step.arrival({5.5, 3}); sound.heard) look_at = sound.apparent_position;

    return look_at == earful::hearing::Point{3.4, 5} ? 0 : 1;
}
