// The kernel alone, inside a host's audio callback (SDL2's), with the host's raycasts as the occlusion provider.
// The player walks behind a wall, and a buzzer is muffled.
#define SDL_MAIN_HANDLED
#include <SDL.h>

#include <cmath>
#include <earful/earful.hpp>
#include <iostream>
#include <vector>

namespace {

// The host's physics: one wall, along z = -2 from x = 0 rightward.
bool ray_hits_wall(const earful::Position& from, const earful::Position& to) {
    const double part = (-2 - from.z) / (to.z - from.z);
    return part > 0 && part < 1 && std::lerp(from.x, to.x, part) > 0;
}

void fill_buffer(void* mixer, Uint8* bytes, int length) {
    static_cast<earful::Mixer*>(mixer)->render({reinterpret_cast<float*>(bytes), length / sizeof(float)});
}

earful::Clip buzz() {
    std::vector<float> sawtooth(240);
    for (int i = 0; i < 240; ++i) sawtooth[i] = static_cast<float>(i - 120) / 240;
    return earful::Clip(sawtooth, {.sample_rate = 48'000});
}

}  // namespace

int main() {
    earful::Engine engine;
    earful::Scene& scene = engine.scene();
    const auto sound = scene.add_sound({.clip = buzz(), .loop = true});
    const auto buzzer = scene.play(sound, {.position = earful::Position{0, 0, -4}});

    scene.occlusion().set_provider([](const earful::Position& source, const earful::Position& listener) {
        return ray_hits_wall(source, listener) ? 1.0f : 0.0f;
    });

    SDL_AudioSpec format{};
    format.freq = static_cast<int>(engine.sample_rate());
    format.format = AUDIO_F32SYS;
    format.channels = static_cast<Uint8>(engine.channels());
    format.samples = 512;
    format.callback = fill_buffer;
    format.userdata = &engine.mixer();
    const auto device = SDL_Init(SDL_INIT_AUDIO) == 0 ? SDL_OpenAudioDevice(nullptr, 0, &format, nullptr, 0) : 0;
    if (device == 0) {
        std::cerr << SDL_GetError() << '\n';
        return 1;
    }
    SDL_PauseAudioDevice(device, 0);

    for (int frame = -50; frame < 50; ++frame) {
        scene.set_listener({.position = {frame * 0.05, 0, 0}});
        scene.update(0.016);  // no lock: the callback may be running
        SDL_Delay(16);
    }

    SDL_CloseAudioDevice(device);  // stop rendering before the engine is destroyed
    SDL_Quit();

    const float blocked = scene.info(buzzer).blocked;
    const float peak = engine.mixer().read_meters().peak[0];
    std::cout << "blocked " << blocked << ", peak " << peak << '\n';
    return blocked == 1 && peak > 0 ? 0 : 1;
}
