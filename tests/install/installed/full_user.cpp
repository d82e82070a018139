// Calls into each optional library.
#include <array>
#include <cstdio>
#include <earful/earful.hpp>

int main() {
    earful::save("three.wav", std::array{0.1f, 0.2f, 0.3f}, {.channels = 1});
    try {
        static_cast<void>(earful::load_hrtf("three.wav"));
        return 1;
    } catch (const earful::SofaError& error) {
        std::puts(error.what());
    }
    earful::Engine engine;
    const earful::Speakers speakers(engine, {.allow_silent = true});
    const earful::hearing::Level level;
    return earful::load("three.wav").frames() == 3 && speakers.state() == earful::SpeakersState::silent ? 0 : 1;
}
