// Changing and finding sounds, emitters and buses while they play.
#ifndef EARFUL_C_CONTROL_H
#define EARFUL_C_CONTROL_H

#include "earful/c/base.h"
#include "earful/c/frame.h"
#include "earful/c/setup.h"

#ifdef __cplusplus
extern "C" {
#endif

// ---- Set-up

/// Every setting becomes the definition's. If that has no `clip`, `clips` or `stream`, the sound keeps its own.
earful_status earful_update_sound(earful_engine* engine, earful_sound sound, const earful_sound_def* def);
earful_status earful_reserve_sounds(earful_engine* engine, size_t count);
earful_status earful_remove_bus(earful_engine* engine, earful_bus bus);

/// An unknown name is EARFUL_BAD_VALUE, and earful_last_error has the nearest ones.
earful_status earful_sound_named(const earful_engine* engine, const char* name, earful_sound* sound);
earful_status earful_bus_named(const earful_engine* engine, const char* name, earful_bus* bus);

/// These fill the array as far as its `capacity` goes, and set `count` to how many there are.
earful_status earful_list_sounds(const earful_engine* engine, earful_sound* sounds, size_t capacity, size_t* count);
earful_status earful_list_buses(const earful_engine* engine, earful_bus* buses, size_t capacity, size_t* count);

// ---- Each frame

typedef struct earful_fade_def {
    size_t size;
    const uint64_t* at_frame;
    int32_t shape;  ///< EARFUL_FADE_*
} earful_fade_def;
void earful_fade_def_init(earful_fade_def* def, size_t size);

/// earful_fade_to, with a shape or a frame to begin on.
earful_status earful_fade_to_with(earful_engine* engine, earful_emitter emitter, float gain, double seconds,
                                  const earful_fade_def* def);
earful_status earful_cancel_stop(earful_engine* engine, earful_emitter emitter, double fade);

earful_status earful_set_relative(earful_engine* engine, earful_emitter emitter, bool relative);
earful_status earful_set_user_data(earful_engine* engine, earful_emitter emitter, uint64_t user_data);
earful_status earful_set_bus(earful_engine* engine, earful_emitter emitter, earful_bus bus);
earful_status earful_set_pan(earful_engine* engine, earful_emitter emitter, const float* pan);
earful_status earful_set_spread(earful_engine* engine, earful_emitter emitter, const float* spread);
earful_status earful_set_distance_scale(earful_engine* engine, earful_emitter emitter, float distance_scale);
earful_status earful_set_cutoff_hz(earful_engine* engine, earful_emitter emitter, float cutoff_hz);
earful_status earful_set_high_pass_hz(earful_engine* engine, earful_emitter emitter, float high_pass_hz);
earful_status earful_set_trim(earful_engine* engine, earful_emitter emitter, float trim);

earful_status earful_bus_set_pitch(earful_engine* engine, earful_bus bus, float pitch);
earful_status earful_bus_fade_to(earful_engine* engine, earful_bus bus, float gain, double seconds);
earful_status earful_bus_stop(earful_engine* engine, earful_bus bus, double fade);

earful_status earful_set_speed_of_sound(earful_engine* engine, float speed);
float earful_speed_of_sound(const earful_engine* engine);

/// Null if there is none of that name.
earful_sound earful_find_sound(const earful_engine* engine, const char* name);
earful_bus earful_find_bus(const earful_engine* engine, const char* name);
/// Not terminated, and valid until the sound is updated or removed. With no name, `length` is 0.
const char* earful_sound_name(const earful_engine* engine, earful_sound sound, size_t* length);
/// As earful_list_sounds. A null `sound` or `bus` lets all through.
earful_status earful_list_emitters(const earful_engine* engine, earful_sound sound, earful_bus bus,
                                   earful_emitter* emitters, size_t capacity, size_t* count);

enum {
    EARFUL_END_FINISHED,
    EARFUL_END_STOPPED,
    EARFUL_END_NO_VOICE,
    EARFUL_END_EXPIRED,
    EARFUL_END_REMOVED,
    EARFUL_END_FAILED
};

typedef struct earful_ending {
    size_t size;
    earful_emitter emitter;
    uint64_t user_data;
    int32_t why;  ///< EARFUL_END_*
} earful_ending;
/// The index is below the count that earful_ended gives.
earful_status earful_get_ending(const earful_engine* engine, size_t index, earful_ending* ending);

enum {
    EARFUL_REFUSAL_NONE,
    EARFUL_REFUSAL_BAD_VALUE,
    EARFUL_REFUSAL_NO_ROOM,
    EARFUL_REFUSAL_COOLDOWN,
    EARFUL_REFUSAL_ORIENTATION,
    EARFUL_REFUSAL_BAD_ANSWER,
    EARFUL_REFUSAL_REENTRY,
    EARFUL_REFUSAL_REMOVED
};
/// The part of earful_stats.refused that is of one EARFUL_REFUSAL_* kind.
uint64_t earful_refused_by_kind(const earful_engine* engine, int32_t kind);

#ifdef __cplusplus
}
#endif
#endif
