// Effects: earful's own, a game's, and the measures of finished audio. See effect.hpp, effects.hpp and measure.hpp.
#ifndef EARFUL_C_EFFECTS_H
#define EARFUL_C_EFFECTS_H

#include "earful/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct earful_effect earful_effect;
/// A bus that was given it keeps the effect.
void earful_effect_destroy(earful_effect* effect);

enum { EARFUL_SCALE_LINEAR, EARFUL_SCALE_LOGARITHMIC, EARFUL_SCALE_CUTOFF, EARFUL_SCALE_STEPPED };

typedef struct earful_effect_parameter {
    const char* name;
    float min, max, initial;
    int32_t scale;  ///< EARFUL_SCALE_*
} earful_effect_parameter;

/// The texts that these give last as long as the effect.
const char* earful_effect_name(const earful_effect* effect);
uint32_t earful_effect_parameter_count(const earful_effect* effect);
/// False if there is no such parameter.
bool earful_effect_get_parameter(const earful_effect* effect, uint32_t index, earful_effect_parameter* parameter);
/// A parameter's index. It fails as a set-up call does, listing the names.
earful_status earful_effect_find(const earful_effect* effect, const char* name, uint32_t* index);

// Per-frame. They take no engine, so a failure leaves no text.

/// EARFUL_BAD_VALUE if there is no such parameter, or the value is outside its range.
earful_status earful_effect_set(earful_effect* effect, uint32_t index, float value);
/// NaN if there is no such parameter.
float earful_effect_get(const earful_effect* effect, uint32_t index);
earful_status earful_effect_set_bypass(earful_effect* effect, bool bypass);
bool earful_effect_bypass(const earful_effect* effect);
earful_status earful_effect_reset(earful_effect* effect);
uint64_t earful_effect_faults(const earful_effect* effect);

// ---- earful's own. Each enum numbers an effect's parameters.

enum {
    EARFUL_REVERB_DECAY,
    EARFUL_REVERB_LOW_RATIO,
    EARFUL_REVERB_HIGH_RATIO,
    EARFUL_REVERB_PRE_DELAY,
    EARFUL_REVERB_SIZE,
    EARFUL_REVERB_WET,
    EARFUL_REVERB_DRY,
    EARFUL_REVERB_EARLY
};
typedef struct earful_reverb_def {
    size_t size;
    float decay, low_ratio, high_ratio, pre_delay;
    float room_size;  ///< The parameter called "size".
    float wet, dry, early;
} earful_reverb_def;
void earful_reverb_def_init(earful_reverb_def* def, size_t size);
/// Fills the definition.
earful_status earful_reverb_preset(const char* name, earful_reverb_def* def);
/// Null past the last one.
const char* earful_reverb_preset_name(uint32_t index);
earful_status earful_reverb_create(const earful_reverb_def* def, earful_effect** effect);

enum { EARFUL_BAND_PEAK, EARFUL_BAND_LOW_SHELF, EARFUL_BAND_HIGH_SHELF, EARFUL_BAND_LOW_PASS, EARFUL_BAND_HIGH_PASS };
/// A parameter's index is EARFUL_BAND_FIELDS times its band, plus its field.
enum { EARFUL_BAND_HZ, EARFUL_BAND_GAIN_DB, EARFUL_BAND_Q, EARFUL_BAND_FIELDS };
typedef struct earful_band {
    int32_t kind;  ///< EARFUL_BAND_PEAK and so on.
    float hz, gain_db;
    float q;  ///< 0 is the usual one for its kind.
} earful_band;
earful_status earful_equalizer_create(const earful_band* bands, size_t count, earful_effect** effect);

enum {
    EARFUL_COMPRESSOR_THRESHOLD_DB,
    EARFUL_COMPRESSOR_RATIO,
    EARFUL_COMPRESSOR_ATTACK,
    EARFUL_COMPRESSOR_RELEASE,
    EARFUL_COMPRESSOR_KNEE_DB,
    EARFUL_COMPRESSOR_MAKEUP_DB
};
typedef struct earful_compressor_def {
    size_t size;
    float threshold_db, ratio, attack, release, knee_db, makeup_db;
    earful_bus sidechain;
} earful_compressor_def;
void earful_compressor_def_init(earful_compressor_def* def, size_t size);
earful_status earful_compressor_create(const earful_compressor_def* def, earful_effect** effect);
/// NaN if it is not a compressor.
float earful_compressor_reduction_db(const earful_effect* effect);

enum { EARFUL_ECHO_DELAY, EARFUL_ECHO_FEEDBACK, EARFUL_ECHO_CUTOFF_HZ, EARFUL_ECHO_WET, EARFUL_ECHO_DRY };
typedef struct earful_echo_def {
    size_t size;
    float delay, feedback, cutoff_hz, wet, dry, max_delay;
} earful_echo_def;
void earful_echo_def_init(earful_echo_def* def, size_t size);
earful_status earful_echo_create(const earful_echo_def* def, earful_effect** effect);

// ---- A game's own

typedef struct earful_effect_format {
    size_t size;
    uint32_t sample_rate;
    int32_t layout;  ///< EARFUL_LAYOUT_*
    uint32_t block_frames;
    int32_t isa;  ///< EARFUL_ISA_*
} earful_effect_format;
void earful_effect_format_init(earful_effect_format* format, size_t size);

typedef struct earful_effect_block {
    size_t size;
    float* const* channels;
    uint32_t channel_count, frames;
    const float* const* sidechain;  ///< Null if the effect has none.
    const float *before, *after;
    bool changed;
} earful_effect_block;

/// Only `process` is required. The callbacks have the rules of Effect's virtual functions.
typedef struct earful_effect_def {
    size_t size;
    const char* name;
    const earful_effect_parameter* parameters;
    size_t parameter_count;
    earful_bus sidechain;
    void* user;
    /// Returns 0, or an error code of your own, which fails the set-up call.
    int (*prepare)(void* user, const earful_effect_format* format, uint32_t channels);
    void (*release)(void* user);
    bool (*process)(void* user, const earful_effect_block* block);
    void (*clear)(void* user);
    float (*dry_gain)(void* user, const float* values);
    /// On the game thread, once neither a handle nor a bus has the effect. Not if earful_effect_create fails.
    void (*destroy)(void* user);
} earful_effect_def;
void earful_effect_def_init(earful_effect_def* def, size_t size);
earful_status earful_effect_create(const earful_effect_def* def, earful_effect** effect);

// ---- With no engine

typedef struct earful_effect_player earful_effect_player;
earful_status earful_effect_player_create(earful_effect* effect, const earful_effect_format* format,
                                          earful_effect_player** player);
void earful_effect_player_destroy(earful_effect_player* player);
/// `sidechain` may be null.
earful_status earful_effect_player_process(earful_effect_player* player, float* interleaved, const float* sidechain,
                                           size_t frames);
bool earful_effect_player_idle(const earful_effect_player* player);

earful_status earful_measure_loudness(const float* interleaved, size_t frames, uint32_t sample_rate, uint32_t channels,
                                      double* lufs);
earful_status earful_measure_true_peak(const float* interleaved, size_t frames, uint32_t sample_rate, uint32_t channels,
                                       double* dbtp);
earful_status earful_measure_decay_time(const float* interleaved, size_t frames, uint32_t sample_rate,
                                        uint32_t channels, double* seconds);

#ifdef __cplusplus
}
#endif
#endif
