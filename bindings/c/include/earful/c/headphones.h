// Heads for binaural sound. An engine takes one in its earful_engine_config.
#ifndef EARFUL_C_HEADPHONES_H
#define EARFUL_C_HEADPHONES_H

#include "earful/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct earful_hrtf earful_hrtf;

typedef struct earful_hrtf_def {
    size_t size;
    uint32_t sample_rate;
    const earful_vector* directions;
    size_t direction_count;
    const float* responses;  ///< For each direction, `frames` for the left ear and then as many for the right.
    size_t frames;
    const float* delays;  ///< Two for each direction, or null.
    earful_memory* memory;
} earful_hrtf_def;
void earful_hrtf_def_init(earful_hrtf_def* def, size_t size);

earful_status earful_hrtf_create(const earful_hrtf_def* def, earful_hrtf** hrtf);
/// KEMAR, measured by Bill Gardner and Keith Martin, MIT Media Lab, 1994. A game that uses it must credit them.
earful_status earful_hrtf_builtin(earful_hrtf** hrtf);
/// From a SOFA file that you trust. `memory` may be null. EARFUL_FILE_ERROR, or EARFUL_NOT_BUILT without earful::sofa.
earful_status earful_load_hrtf(const char* path, earful_memory* memory, earful_hrtf** hrtf);
earful_status earful_load_hrtf_bytes(const void* contents, size_t bytes, earful_memory* memory, earful_hrtf** hrtf);
/// Engines that were made with it are not affected.
void earful_hrtf_destroy(earful_hrtf* hrtf);

uint32_t earful_hrtf_sample_rate(const earful_hrtf* hrtf);
/// Valid until the head is destroyed.
const earful_vector* earful_hrtf_directions(const earful_hrtf* hrtf, size_t* count);
/// Writes at most `capacity` frames of left and right, and sets `frames` to the whole length.
earful_status earful_hrtf_response(const earful_hrtf* hrtf, double azimuth, double elevation, uint32_t sample_rate,
                                   float* interleaved, size_t capacity, size_t* frames);

/// Per-frame, on an engine that was made with `headphones` or `hrtf`.
earful_status earful_set_headphones(earful_engine* engine, bool on);
bool earful_headphones(const earful_engine* engine);

#ifdef __cplusplus
}
#endif
#endif
