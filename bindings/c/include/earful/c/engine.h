// The engine and its mixer.
#ifndef EARFUL_C_ENGINE_H
#define EARFUL_C_ENGINE_H

#include "earful/c/base.h"
#include "earful/c/headphones.h"
#include "earful/c/questions.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { EARFUL_LAYOUT_MONO, EARFUL_LAYOUT_STEREO, EARFUL_LAYOUT_QUAD, EARFUL_LAYOUT_51, EARFUL_LAYOUT_71 };
enum { EARFUL_RESAMPLER_LINEAR, EARFUL_RESAMPLER_CUBIC, EARFUL_RESAMPLER_SINC };
enum { EARFUL_ISA_FASTEST = -1, EARFUL_ISA_SCALAR, EARFUL_ISA_SSE2, EARFUL_ISA_AVX2, EARFUL_ISA_NEON, EARFUL_ISA_WASM };

/// Another engine's mixer. Any of the functions may be null; with none of them, time passes in silence.
typedef struct earful_backend {
    size_t size;
    void* user;
    /// Returns 0 or an error code of your own. `clip` is null for a stream, and valid during the call.
    int (*start)(void* user, uint64_t id, const earful_voice* voice, const earful_clip* clip, double offset_frames,
                 bool loop);
    void (*update)(void* user, uint64_t id, const earful_voice* voice);
    void (*stop)(void* user, uint64_t id);
} earful_backend;
void earful_backend_init(earful_backend* backend, size_t size);

typedef struct earful_engine_config {
    size_t size;
    uint32_t sample_rate;
    int32_t layout;  ///< EARFUL_LAYOUT_*
    uint32_t max_emitters;
    uint32_t max_voices;
    uint32_t block_frames;
    int32_t resampler;  ///< EARFUL_RESAMPLER_*
    bool output_limiter;
    int32_t isa;  ///< EARFUL_ISA_*
    uint64_t seed;
    float limiter_ceiling;
    uint32_t max_streams;
    uint32_t max_blends;
    uint64_t start_frame;
    const earful_backend* backend;
    earful_memory* memory;
    bool true_peak;
    uint32_t max_overrides;   ///< 0 is the default of 16,384.
    const earful_hrtf* hrtf;  ///< Null is the built-in head.
    bool headphones;
} earful_engine_config;
void earful_engine_config_init(earful_engine_config* config, size_t size);

earful_status earful_engine_create(const earful_engine_config* config, earful_engine** engine);
/// Stop rendering, and destroy its speakers, first.
void earful_engine_destroy(earful_engine* engine);
uint32_t earful_engine_sample_rate(const earful_engine* engine);
uint32_t earful_engine_channels(const earful_engine* engine);
int32_t earful_engine_isa(const earful_engine* engine);
uint32_t earful_engine_latency_frames(const earful_engine* engine);
/// Offline rendering, which waits for streams. It fails as a set-up call does.
earful_status earful_engine_render(earful_engine* engine, float* interleaved, size_t frames);

/// For the audio thread: overwrites frames x channels samples.
void earful_mixer_render(earful_engine* engine, float* interleaved, size_t frames);

typedef struct earful_meters {
    size_t size;
    float peak[8];
    float rms[8];
    uint64_t frames;
    double render_seconds;
    double longest_render_seconds;
    double load;
} earful_meters;
/// Any thread may be the one that reads them, so a failure leaves no text.
earful_status earful_mixer_read_meters(earful_engine* engine, earful_meters* meters);

#ifdef __cplusplus
}
#endif
#endif
