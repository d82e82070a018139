// What a scene tells the game about itself. These are per-frame calls too.
#ifndef EARFUL_C_QUESTIONS_H
#define EARFUL_C_QUESTIONS_H

#include "earful/c/base.h"
#include "earful/c/frame.h"

#ifdef __cplusplus
extern "C" {
#endif

uint64_t earful_clock(const earful_engine* engine);
/// Valid until the next update.
const earful_emitter* earful_ended(const earful_engine* engine, size_t* count);
earful_bus earful_master_bus(const earful_engine* engine);
bool earful_contains(const earful_engine* engine, earful_sound sound);

typedef struct earful_stats {
    size_t size;
    uint32_t emitters;
    uint32_t voices;
    uint32_t virtual_;
    uint32_t backend_failures;  ///< In the last update.
    uint64_t refused;
    uint64_t occlusion_queries;
} earful_stats;
earful_status earful_get_stats(const earful_engine* engine, earful_stats* stats);

typedef struct earful_voice {
    size_t size;
    earful_emitter emitter;
    earful_sound sound;
    float gain, pan, pitch, cutoff_hz;
    float high_pass_hz;
    earful_vector direction;
} earful_voice;
/// The index is below earful_stats.voices.
earful_status earful_get_voice(const earful_engine* engine, size_t index, earful_voice* voice);

typedef struct earful_backend_failure {
    size_t size;
    earful_emitter emitter;
    earful_sound sound;
    int code;
} earful_backend_failure;
/// The index is below earful_stats.backend_failures.
earful_status earful_get_backend_failure(const earful_engine* engine, size_t index, earful_backend_failure* failure);

enum { EARFUL_STATE_MIXED, EARFUL_STATE_VIRTUAL, EARFUL_STATE_PAUSED, EARFUL_STATE_ENDED };
enum {
    EARFUL_REASON_NONE,
    EARFUL_REASON_OUT_OF_RANGE,
    EARFUL_REASON_BLOCKED,
    EARFUL_REASON_INSTANCE_LIMIT,
    EARFUL_REASON_OUTRANKED,
    EARFUL_REASON_MUTED,
    EARFUL_REASON_PAUSED,
    EARFUL_REASON_SCHEDULED
};

typedef struct earful_emitter_info {
    size_t size;
    int32_t state;   ///< EARFUL_STATE_*
    int32_t reason;  ///< EARFUL_REASON_*
    float distance, blocked;
    float gain, sound_gain, emitter_gain, bus_gain, distance_gain, cone_gain, occlusion_gain;
    float doppler, cutoff_hz;
    double cursor_frames;
    uint32_t clip_index;
} earful_emitter_info;
/// A stale handle is no failure here: its state is EARFUL_STATE_ENDED.
earful_status earful_get_emitter_info(const earful_engine* engine, earful_emitter emitter, earful_emitter_info* info);

typedef struct earful_emitter_settings {
    size_t size;
    earful_sound sound;
    bool has_position, has_direction, has_path, relative;
    earful_position position;
    earful_vector velocity;
    earful_vector direction;
    float gain, pitch, blocked;
    earful_sound_path path;
    uint64_t user_data;
    earful_bus bus;
    float pan, spread, distance_scale, cutoff_hz, high_pass_hz, trim;
    bool has_pan, has_spread;
} earful_emitter_settings;
earful_status earful_get_emitter_settings(const earful_engine* engine, earful_emitter emitter,
                                          earful_emitter_settings* settings);

typedef struct earful_swarm_info {
    size_t size;
    earful_position centre;
    float intensity, envelopment;
    uint32_t points;
} earful_swarm_info;
earful_status earful_get_swarm_info(const earful_engine* engine, earful_emitter swarm, earful_swarm_info* info);

typedef struct earful_bus_info {
    size_t size;
    const char* name;  ///< Not terminated; valid until a bus is added or removed.
    size_t name_length;
    earful_bus parent;
    float gain, cutoff_hz, duck_gain;
    bool muted, paused;
    uint8_t reserved[2];
    float pitch;
    bool buffered, metered;
    bool placed;  ///< If not, `position` is zero.
    float spread;
    earful_position position;
} earful_bus_info;
earful_status earful_get_bus_info(const earful_engine* engine, earful_bus bus, earful_bus_info* info);

/// EARFUL_STALE if that listener has not joined.
earful_status earful_get_listener(const earful_engine* engine, uint32_t index, earful_listener* listener);

#ifdef __cplusplus
}
#endif
#endif
