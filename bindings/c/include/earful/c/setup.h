// The scene's set-up calls, which may allocate. Where one gives back a handle, that pointer must not be null.
#ifndef EARFUL_C_SETUP_H
#define EARFUL_C_SETUP_H

#include "earful/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct earful_curve_point {
    float x, y;
} earful_curve_point;
/// With a count of 0 there is no curve.
typedef struct earful_curve {
    const earful_curve_point* points;
    size_t count;
} earful_curve;

enum {
    EARFUL_ROLLOFF_INVERSE,
    EARFUL_ROLLOFF_LINEAR,  ///< Needs a finite `max_distance`, and has no `silent_at`.
    EARFUL_ROLLOFF_EXPONENTIAL,
    EARFUL_ROLLOFF_CUSTOM,  ///< Reads `curve` and `min_distance`.
    EARFUL_ROLLOFF_NONE     ///< Reads `min_distance`.
};
typedef struct earful_rolloff {
    int32_t model;  ///< EARFUL_ROLLOFF_*
    float min_distance, max_distance, factor, silent_at;
    earful_curve curve;
} earful_rolloff;

typedef struct earful_cone {
    float inner_angle, outer_angle, outer_gain;
} earful_cone;

enum { EARFUL_STEAL_QUIETEST, EARFUL_STEAL_OLDEST, EARFUL_STEAL_NEWEST };
enum { EARFUL_WHEN_VIRTUAL_KEEP_TIME, EARFUL_WHEN_VIRTUAL_END };
enum { EARFUL_PICK_RANDOM, EARFUL_PICK_SHUFFLE, EARFUL_PICK_SEQUENCE };

typedef struct earful_sound_def {
    size_t size;
    // Give exactly one of `clip`, `clips`, `stream` and `streamed_file`.
    const earful_clip* clip;
    const earful_clip* const* clips;
    size_t clip_count;
    earful_stream* stream;

    float gain;
    float pitch;
    bool loop;
    earful_rolloff rolloff;
    int32_t priority;
    uint32_t max_instances;  ///< 0 is no limit.
    const earful_cone* cone;
    float spread;
    float doppler;
    earful_bus bus;
    bool pan;
    bool attenuate;
    earful_curve occlusion_gain;
    earful_curve occlusion_cutoff_hz;
    earful_curve distance_cutoff_hz;
    int32_t steal;         ///< EARFUL_STEAL_*
    int32_t when_virtual;  ///< EARFUL_WHEN_VIRTUAL_*
    double cooldown;
    float pitch_variation_semitones;
    float gain_variation_db;

    const char* name;
    const float* pan_radius;
    const float* cooldown_radius;
    const double* max_wait;
    float high_pass_hz;
    const earful_send* sends;
    size_t send_count;
    float send_rolloff;
    const earful_streamed_file* streamed_file;  ///< In place of a clip.
    int32_t pick;                               ///< EARFUL_PICK_*
    bool random_start;
} earful_sound_def;
void earful_sound_def_init(earful_sound_def* def, size_t size);

earful_status earful_add_sound(earful_engine* engine, const earful_sound_def* def, earful_sound* sound);
earful_status earful_remove_sound(earful_engine* engine, earful_sound sound);
/// `waiting`, if not null, gets the number of sounds that the mixer has not finished with.
earful_status earful_release_removed(earful_engine* engine, size_t* waiting);

typedef struct earful_crossfade {
    float start, end;
} earful_crossfade;

typedef struct earful_layer {
    size_t size;  ///< Also the distance from one layer of an array to the next.
    earful_sound sound;
    const char* parameter;
    earful_curve gain;
    earful_curve pitch;
    earful_curve cutoff_hz;
    const earful_crossfade* fade_in;
    const earful_crossfade* fade_out;
    const char* pitch_parameter;
    const char* cutoff_parameter;
} earful_layer;
void earful_layer_init(earful_layer* layer, size_t size);

typedef struct earful_blend_def {
    size_t size;
    const earful_layer* layers;
    size_t layer_count;
    double seek_seconds;

    const char* name;
    uint32_t max_instances;  ///< 0 is no limit.
    int32_t steal;           ///< EARFUL_STEAL_*
    int32_t when_virtual;    ///< EARFUL_WHEN_VIRTUAL_*
    double cooldown;
    const float* cooldown_radius;
    const double* max_wait;
} earful_blend_def;
void earful_blend_def_init(earful_blend_def* def, size_t size);

earful_status earful_add_blend(earful_engine* engine, const earful_blend_def* def, earful_sound* blend);
earful_status earful_update_blend(earful_engine* engine, earful_sound blend, const earful_blend_def* def);
earful_status earful_find_parameter(const earful_engine* engine, earful_sound blend, const char* name,
                                    earful_parameter* parameter);

typedef struct earful_range {
    double min;
    double max;
} earful_range;

typedef struct earful_scatter_def {
    size_t size;
    earful_sound sound;
    earful_range interval;
    earful_range radius;
    const char* name;
} earful_scatter_def;
void earful_scatter_def_init(earful_scatter_def* def, size_t size);

earful_status earful_add_scatter(earful_engine* engine, const earful_scatter_def* def, earful_sound* scatter);
earful_status earful_update_scatter(earful_engine* engine, earful_sound scatter, const earful_scatter_def* def);

typedef struct earful_duck_def {
    size_t size;
    earful_bus by;
    float depth_db;
    double attack;
    double release;
    const float* threshold_db;  ///< Null is -60.
} earful_duck_def;
void earful_duck_def_init(earful_duck_def* def, size_t size);

earful_status earful_add_bus(earful_engine* engine, const char* name, earful_bus parent, earful_bus* bus);
earful_status earful_duck(earful_engine* engine, earful_bus target, const earful_duck_def* def);
/// EARFUL_STALE if there is none.
earful_status earful_remove_duck(earful_engine* engine, earful_bus target, earful_bus by);

typedef struct earful_swarm_def {
    size_t size;
    float saturation;
    float gain;
    float pitch;
    uint32_t max_points;
} earful_swarm_def;
void earful_swarm_def_init(earful_swarm_def* def, size_t size);

earful_status earful_play_swarm(earful_engine* engine, earful_sound sound, const earful_swarm_def* def,
                                earful_emitter* swarm);
earful_status earful_reserve_points(earful_engine* engine, earful_emitter swarm, size_t max_points);

typedef struct earful_swarm_grid earful_swarm_grid;
typedef struct earful_swarm_grid_def {
    size_t size;
    double chunk_size;
    uint32_t max_chunks;
    earful_memory* memory;
} earful_swarm_grid_def;
void earful_swarm_grid_def_init(earful_swarm_grid_def* def, size_t size);

earful_status earful_swarm_grid_create(const earful_swarm_grid_def* def, earful_swarm_grid** grid);
void earful_swarm_grid_destroy(earful_swarm_grid* grid);

typedef struct earful_occlusion_query {
    earful_emitter emitter;
    earful_position source;
    earful_position listener;
    uint32_t ticket;
} earful_occlusion_query;

/// Returns how blocked the ray is, from 0 to 1.
typedef float (*earful_provider_fn)(void* user, const earful_position* source, const earful_position* listener);
/// Passes copies of the queries to earful_occlusion_answer, at once or frames later.
typedef void (*earful_batch_provider_fn)(void* user, const earful_occlusion_query* queries, size_t count);

earful_status earful_occlusion_set_provider(earful_engine* engine, earful_provider_fn provider, void* user);
earful_status earful_occlusion_set_batch_provider(earful_engine* engine, earful_batch_provider_fn provider, void* user);
earful_status earful_occlusion_set_budget(earful_engine* engine, uint32_t budget);
earful_status earful_occlusion_set_seek_seconds(earful_engine* engine, double seconds);

#ifdef __cplusplus
}
#endif
#endif
