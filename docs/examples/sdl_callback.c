// The C API inside a host's audio callback (SDL2's), with the host's raycasts as the occlusion provider.
// The player walks behind a wall, and a torch is muffled. Run it in a folder that has a torch.ogg.
#define SDL_MAIN_HANDLED
#include <SDL.h>
#include <earful/earful.h>
#include <stdio.h>
#include <stdlib.h>

// The host's physics: one wall, along z = -2 from x = 0 rightward.
static float raycast(void* world, const earful_position* from, const earful_position* to) {
    const double part = (-2 - from->z) / (to->z - from->z);
    (void)world;
    return part > 0 && part < 1 && from->x + part * (to->x - from->x) > 0 ? 1.0f : 0.0f;
}

static void fill_buffer(void* engine, Uint8* bytes, int length) {
    earful_mixer_render(engine, (float*)bytes, length / sizeof(float) / earful_engine_channels(engine));
}

static void check(earful_status status) {
    if (status == EARFUL_OK) return;
    fprintf(stderr, "%s\n", earful_last_error());
    exit(1);
}

int main(void) {
    earful_engine* engine;
    earful_clip* clip;
    check(earful_engine_create(NULL, &engine));
    check(earful_load("torch.ogg", NULL, &clip));

    earful_sound torch;
    earful_sound_def sound;
    earful_sound_def_init(&sound, sizeof sound);
    sound.clip = clip;
    sound.loop = true;
    check(earful_add_sound(engine, &sound, &torch));
    earful_clip_destroy(clip);  // the sound keeps the samples

    earful_emitter flame;
    earful_play_def play;
    earful_play_def_init(&play, sizeof play);
    play.position = &(earful_position){0, 0, -4};
    if (earful_play(engine, torch, &play, &flame) != EARFUL_OK) puts(earful_last_refusal(engine));

    check(earful_occlusion_set_provider(engine, raycast, NULL));

    const SDL_AudioSpec format = {.freq = (int)earful_engine_sample_rate(engine),
                                  .format = AUDIO_F32SYS,
                                  .channels = (Uint8)earful_engine_channels(engine),
                                  .samples = 512,
                                  .callback = fill_buffer,
                                  .userdata = engine};
    const SDL_AudioDeviceID device = SDL_Init(SDL_INIT_AUDIO) == 0 ? SDL_OpenAudioDevice(NULL, 0, &format, NULL, 0) : 0;
    if (device == 0) {
        fprintf(stderr, "%s\n", SDL_GetError());
        return 1;
    }
    SDL_PauseAudioDevice(device, 0);

    earful_listener player;
    earful_listener_init(&player, sizeof player);
    for (int frame = -50; frame < 50; ++frame) {
        player.position.x = frame * 0.05;
        earful_set_listener(engine, &player, 0);
        earful_update(engine, 0.016);
        SDL_Delay(16);
    }

    SDL_CloseAudioDevice(device);  // stop rendering before the engine is destroyed
    SDL_Quit();

    earful_emitter_info info = {.size = sizeof info};
    earful_meters meters = {.size = sizeof meters};
    earful_get_emitter_info(engine, flame, &info);
    earful_mixer_read_meters(engine, &meters);
    printf("blocked %g, peak %g\n", info.blocked, meters.peak[0]);
    earful_engine_destroy(engine);
    return info.blocked == 1 && meters.peak[0] > 0 ? 0 : 1;
}
