// The scene's per-frame calls, which never allocate, free, lock or wait.
#ifndef EARFUL_C_FRAME_H
#define EARFUL_C_FRAME_H

#include "earful/c/base.h"
#include "earful/c/setup.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Why the last per-frame call that was refused was refused. The text lives for ever.
const char* earful_last_refusal(const earful_engine* engine);

earful_status earful_update(earful_engine* engine, double dt);

typedef struct earful_listener {
    size_t size;
    earful_position position;
    earful_vector forward;
    earful_vector up;
    const float* yaw;
    earful_vector velocity;
} earful_listener;
void earful_listener_init(earful_listener* listener, size_t size);

earful_status earful_set_listener(earful_engine* engine, const earful_listener* listener, uint32_t index);
earful_status earful_remove_listener(earful_engine* engine, uint32_t index);

typedef struct earful_parameter_value {
    earful_parameter parameter;
    float value;
} earful_parameter_value;

enum { EARFUL_FADE_LINEAR, EARFUL_FADE_EQUAL_POWER };

typedef struct earful_play_def {
    size_t size;
    const earful_position* position;
    float gain;
    float pitch;
    float blocked;
    earful_vector velocity;
    const earful_vector* direction;
    uint64_t offset_frames;
    const uint64_t* at_frame;
    double fade_in;
    const earful_parameter_value* parameters;
    size_t parameter_count;
    bool relative;

    double delay;
    uint64_t user_data;
    earful_bus bus;
    const float* pan;
    const float* spread;
    float distance_scale;  ///< 0 is the same as 1.
    float cutoff_hz;       ///< 0 is none.
    float high_pass_hz;
    int32_t fade_shape;  ///< EARFUL_FADE_*
} earful_play_def;
void earful_play_def_init(earful_play_def* def, size_t size);

typedef struct earful_stop_def {
    size_t size;
    double fade;
    const uint64_t* at_frame;
    int32_t shape;  ///< EARFUL_FADE_*
} earful_stop_def;
void earful_stop_def_init(earful_stop_def* def, size_t size);

/// `emitter`, if not null, gets the new emitter, or a null one.
earful_status earful_play(earful_engine* engine, earful_sound sound, const earful_play_def* def,
                          earful_emitter* emitter);
earful_status earful_stop(earful_engine* engine, earful_emitter emitter, const earful_stop_def* def);
earful_status earful_pause(earful_engine* engine, earful_emitter emitter);
earful_status earful_resume(earful_engine* engine, earful_emitter emitter);
earful_status earful_seek(earful_engine* engine, earful_emitter emitter, uint64_t frames);
earful_status earful_leave_loop(earful_engine* engine, earful_emitter emitter);
earful_status earful_fade_to(earful_engine* engine, earful_emitter emitter, float gain, double seconds);

typedef struct earful_sound_path {
    earful_position apparent_position;
    float length;
} earful_sound_path;

earful_status earful_set_position(earful_engine* engine, earful_emitter emitter, earful_position position);
/// Emitters that have ended are passed over. The `_f` form takes floats.
earful_status earful_set_positions(earful_engine* engine, const earful_emitter* emitters,
                                   const earful_position* positions, size_t count, const earful_position* origin);
earful_status earful_set_positions_f(earful_engine* engine, const earful_emitter* emitters,
                                     const earful_vector* positions, size_t count, const earful_position* origin);
earful_status earful_set_velocity(earful_engine* engine, earful_emitter emitter, earful_vector velocity);
earful_status earful_set_direction(earful_engine* engine, earful_emitter emitter, const earful_vector* direction);
earful_status earful_set_gain(earful_engine* engine, earful_emitter emitter, float gain);
earful_status earful_set_pitch(earful_engine* engine, earful_emitter emitter, float pitch);
earful_status earful_set_blocked(earful_engine* engine, earful_emitter emitter, float blocked);
earful_status earful_set_path(earful_engine* engine, earful_emitter emitter, const earful_sound_path* path);
earful_status earful_set_parameter(earful_engine* engine, earful_emitter emitter, earful_parameter parameter,
                                   float value);

earful_status earful_set_points(earful_engine* engine, earful_emitter swarm, const earful_position* positions,
                                const float* weights, size_t count, const earful_position* origin);
earful_status earful_set_points_f(earful_engine* engine, earful_emitter swarm, const earful_vector* positions,
                                  const float* weights, size_t count, const earful_position* origin);
earful_status earful_set_points_from_grid(earful_engine* engine, earful_emitter swarm, const earful_swarm_grid* grid);
/// False if a value is out of range, or there is no chunk left for it.
bool earful_swarm_grid_add(earful_swarm_grid* grid, earful_position position, float weight);
void earful_swarm_grid_clear(earful_swarm_grid* grid);

earful_status earful_bus_set_gain(earful_engine* engine, earful_bus bus, float gain);
earful_status earful_bus_set_muted(earful_engine* engine, earful_bus bus, bool muted);
earful_status earful_bus_set_cutoff_hz(earful_engine* engine, earful_bus bus, float cutoff_hz);
earful_status earful_bus_pause(earful_engine* engine, earful_bus bus);
earful_status earful_bus_resume(earful_engine* engine, earful_bus bus);

earful_status earful_occlusion_answer(earful_engine* engine, const earful_occlusion_query* query, float blocked,
                                      const earful_sound_path* path);
earful_status earful_occlusion_reset(earful_engine* engine);

#ifdef __cplusplus
}
#endif
#endif
