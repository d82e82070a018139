// A game's own effect, on a bus.
#include <earful/earful.h>
#include <stdio.h>

enum { DEPTH, RATE };
typedef struct tremolo {
    double sample_rate, phase;
} tremolo;

static void clear(void* user) { ((tremolo*)user)->phase = 0; }

static int prepare(void* user, const earful_effect_format* format, uint32_t channels) {
    (void)channels;
    ((tremolo*)user)->sample_rate = format->sample_rate;
    clear(user);
    return 0;
}

static bool process(void* user, const earful_effect_block* block) {
    tremolo* self = user;
    const float step = (block->after[DEPTH] - block->before[DEPTH]) / (float)block->frames;
    for (uint32_t i = 0; i < block->frames; ++i) {
        const float arch = (float)(4 * self->phase * (1 - self->phase));
        const float gain = 1 - (block->before[DEPTH] + step * (float)i) * arch * arch;
        for (uint32_t c = 0; c < block->channel_count; ++c) block->channels[c][i] *= gain;
        self->phase += block->after[RATE] / self->sample_rate;
        if (self->phase >= 1) self->phase -= 1;
    }
    return false;  // it has no tail
}

/// `state` must outlive the engine.
static earful_status add_tremolo(earful_engine* engine, earful_bus bus, tremolo* state) {
    const earful_effect_parameter parameters[] = {{"depth", 0, 1, 0.5f, EARFUL_SCALE_LINEAR},
                                                  {"rate_hz", 0.1f, 20, 5, EARFUL_SCALE_LOGARITHMIC}};
    earful_effect_def def;
    earful_effect_def_init(&def, sizeof def);
    def.name = "tremolo";
    def.parameters = parameters;
    def.parameter_count = 2;
    def.user = state;
    def.prepare = prepare;
    def.process = process;
    def.clear = clear;

    earful_effect* effect = NULL;
    earful_status status = earful_effect_create(&def, &effect);
    if (status == EARFUL_OK) status = earful_set_effects(engine, bus, &effect, 1);
    if (status == EARFUL_OK) status = earful_effect_set(effect, DEPTH, 1);  // on any frame, if you keep the handle
    earful_effect_destroy(effect);
    return status;
}

int main(void) {
    static float audio[2 * 9601];
    static tremolo state;
    const float steady = 1;
    earful_engine* engine = NULL;
    earful_clip* clip = NULL;
    earful_sound sound;
    earful_emitter emitter;
    earful_sound_def def;
    earful_sound_def_init(&def, sizeof def);

    earful_status status = earful_engine_create(NULL, &engine);
    if (status == EARFUL_OK) status = add_tremolo(engine, earful_master_bus(engine), &state);
    if (status == EARFUL_OK) status = earful_clip_create(&steady, 1, NULL, &clip);
    def.clip = clip;
    def.loop = true;
    if (status == EARFUL_OK) status = earful_add_sound(engine, &def, &sound);
    if (status == EARFUL_OK) status = earful_play(engine, sound, NULL, &emitter);
    if (status == EARFUL_OK) status = earful_update(engine, 0);
    if (status == EARFUL_OK) status = earful_engine_render(engine, audio, 9601);
    if (status != EARFUL_OK) fprintf(stderr, "%s\n", earful_last_error());
    earful_clip_destroy(clip);
    earful_engine_destroy(engine);

    // A steady sound is silent at the bottom of the first cycle, and back at its end.
    return status == EARFUL_OK && audio[9600] < 1e-3f && audio[19200] > 0.7f ? 0 : 1;
}
