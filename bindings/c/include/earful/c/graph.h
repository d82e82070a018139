// Buses that carry audio: their effects, sends, places and meters, and snapshots and stems.
#ifndef EARFUL_C_GRAPH_H
#define EARFUL_C_GRAPH_H

#include "earful/c/base.h"
#include "earful/c/effects.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct earful_snapshot {
    uint64_t id;
} earful_snapshot;

// ---- Set-up

earful_status earful_set_effects(earful_engine* engine, earful_bus bus, earful_effect* const* effects, size_t count);
/// A new handle, to be destroyed, to one of the bus's effects. Null past the last one.
earful_status earful_get_effect(const earful_engine* engine, earful_bus bus, size_t index, earful_effect** effect);
earful_status earful_reserve_buffer(earful_engine* engine, earful_bus bus);
earful_status earful_set_metered(earful_engine* engine, earful_bus bus, bool metered);
earful_status earful_add_send(earful_engine* engine, earful_bus bus, earful_bus target, float gain);
/// EARFUL_STALE if there is no such send.
earful_status earful_remove_send(earful_engine* engine, earful_bus bus, earful_bus target);
/// These fill as many as there is room for, and set `count` to how many there are.
earful_status earful_get_bus_sends(const earful_engine* engine, earful_bus bus, earful_send* sends, size_t room,
                                   size_t* count);
earful_status earful_get_sends(const earful_engine* engine, earful_emitter emitter, earful_send* sends, size_t room,
                               size_t* count);

enum {
    EARFUL_SNAPSHOT_GAIN,       ///< Of `bus`.
    EARFUL_SNAPSHOT_CUTOFF_HZ,  ///< Of `bus`.
    EARFUL_SNAPSHOT_PITCH,      ///< Of `bus`.
    EARFUL_SNAPSHOT_SEND,       ///< From `bus` to `target`.
    EARFUL_SNAPSHOT_PARAMETER   ///< The `parameter` of `effect`.
};
typedef struct earful_snapshot_value {
    int32_t kind;  ///< EARFUL_SNAPSHOT_*
    float value;
    earful_bus bus, target;
    earful_effect* effect;
    const char* parameter;
} earful_snapshot_value;

earful_status earful_add_snapshot(earful_engine* engine, const char* name, const earful_snapshot_value* values,
                                  size_t count, earful_snapshot* snapshot);
earful_status earful_update_snapshot(earful_engine* engine, earful_snapshot snapshot,
                                     const earful_snapshot_value* values, size_t count);
earful_status earful_remove_snapshot(earful_engine* engine, earful_snapshot snapshot);
earful_status earful_find_snapshot(const earful_engine* engine, const char* name, earful_snapshot* snapshot);

// ---- Each frame

earful_status earful_set_send(earful_engine* engine, earful_emitter emitter, earful_bus target, float gain);
earful_status earful_set_bus_send(earful_engine* engine, earful_bus bus, earful_bus target, float gain);
earful_status earful_set_bus_placement(earful_engine* engine, earful_bus bus, const earful_position* position,
                                       float spread);
earful_status earful_fade_snapshot(earful_engine* engine, earful_snapshot snapshot, float weight, double seconds);

typedef struct earful_snapshot_info {
    size_t size;
    const char* name;  ///< Not terminated; valid until a snapshot is next added or removed.
    size_t name_length;
    float weight, target;
} earful_snapshot_info;
earful_status earful_get_snapshot_info(const earful_engine* engine, earful_snapshot snapshot,
                                       earful_snapshot_info* info);

typedef struct earful_bus_meters {
    size_t size;
    float peak[8];
    float rms[8];
    uint64_t frames;
    float loudness;
} earful_bus_meters;
/// EARFUL_STALE if the bus is not metered.
earful_status earful_read_bus_meters(earful_engine* engine, earful_bus bus, earful_bus_meters* meters);

// ---- Offline

/// Destroy it before its engine.
typedef struct earful_stem_recorder earful_stem_recorder;
earful_status earful_stem_recorder_create(earful_engine* engine, const earful_bus* buses, size_t count,
                                          earful_stem_recorder** recorder);
void earful_stem_recorder_destroy(earful_stem_recorder* recorder);
/// earful_engine_render, which also fills one of `stems`, as long as the mix, for each bus.
earful_status earful_stem_recorder_render(earful_stem_recorder* recorder, float* interleaved, float* const* stems,
                                          size_t frames);

#ifdef __cplusplus
}
#endif
#endif
