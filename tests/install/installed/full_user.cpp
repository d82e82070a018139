// Calls into each optional library.
#include <array>
#include <cstdio>
#include <earful/earful.hpp>
#include <fstream>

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
    earful::rooms::Building house;
    const auto hall = house.add_room({.shape = earful::rooms::box({0, 0, 0}, {4, 3, 4})});
    if (house.room_at({1, 1, 1}) != hall) return 1;
    std::ofstream("game.toml") << "version = 1\n[sounds.three]\nfile = 'three.wav'\n";
    if (earful::Bank(engine.scene(), "game.toml").entry("three").takes.size() != 1) return 1;
    return earful::load("three.wav").frames() == 3 && speakers.state() == earful::SpeakersState::silent ? 0 : 1;
}
