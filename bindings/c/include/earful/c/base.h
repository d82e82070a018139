// Statuses, handles, memory, clips and streams.
#ifndef EARFUL_C_BASE_H
#define EARFUL_C_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef int32_t earful_status;
enum {
    EARFUL_OK = 0,
    EARFUL_STALE = 1,            ///< The handle's emitter, sound or bus is gone. Routine; only a refusal leaves text.
    EARFUL_BAD_VALUE = 2,        ///< Null, not finite or out of range. Nothing changed.
    EARFUL_NO_ROOM = 3,          ///< A pool is full, or a stream is already playing.
    EARFUL_COOLDOWN = 4,         ///< The sound started too recently.
    EARFUL_BAD_ORIENTATION = 5,  ///< The listener's axes were zero or parallel. Its position and velocity were taken.
    EARFUL_BAD_STATE = 6,        ///< Not now: from inside a provider or a backend, or while speakers have the mixer.
    EARFUL_OUT_OF_MEMORY = 7,
    EARFUL_FILE_ERROR = 8,
    EARFUL_DEVICE_ERROR = 9,
    EARFUL_NOT_BUILT = 10,  ///< This build has no files, or no speakers.
    EARFUL_SYSTEM_ERROR = 11
};

/// Why this thread's last set-up call failed. Valid until the next one fails.
const char* earful_last_error(void);
/// Of the library that is running, such as "1.2.3".
const char* earful_version(void);

typedef struct earful_engine earful_engine;
typedef struct earful_clip earful_clip;
typedef struct earful_stream earful_stream;
typedef struct earful_streamed_file earful_streamed_file;
typedef struct earful_memory earful_memory;

// Plain values that are safe to keep for ever. An id of zero is null.
typedef struct earful_sound {
    uint64_t id;
} earful_sound;
typedef struct earful_emitter {
    uint64_t id;
} earful_emitter;
typedef struct earful_bus {
    uint64_t id;
} earful_bus;
typedef struct earful_parameter {
    uint64_t id;
} earful_parameter;

typedef struct earful_send {
    earful_bus bus;
    float gain;
} earful_send;

typedef struct earful_position {
    double x, y, z;
} earful_position;
typedef struct earful_vector {
    float x, y, z;
} earful_vector;

/// Returns null if it has no memory.
typedef void* (*earful_allocate_fn)(void* user, size_t bytes, size_t alignment);
typedef void (*earful_free_fn)(void* user, void* block, size_t bytes, size_t alignment);

/// A source of memory for engines, clips, streams and grids; it must outlive them, and the sounds that use them.
/// The handles themselves, and the copies of definitions made during a call, come from the C++ heap.
earful_status earful_memory_create(earful_allocate_fn allocate, earful_free_fn release, void* user,
                                   earful_memory** memory);
/// Like every `_destroy`, it does nothing with null.
void earful_memory_destroy(earful_memory* memory);

typedef struct earful_loop_region {
    uint64_t start, end;  ///< The end is exclusive.
} earful_loop_region;

/// 16 bits take half the memory. They keep 16-bit PCM exactly; anything else is scaled so that its peak just fits.
enum { EARFUL_STORAGE_FLOAT32, EARFUL_STORAGE_INT16 };

typedef struct earful_clip_def {
    size_t size;
    uint32_t sample_rate;
    uint32_t channels;
    const earful_loop_region* loop_region;
    uint64_t max_bytes;
    earful_memory* memory;
    int32_t storage;  ///< EARFUL_STORAGE_*
} earful_clip_def;
void earful_clip_def_init(earful_clip_def* def, size_t size);

earful_status earful_clip_create(const float* interleaved, size_t frames, const earful_clip_def* def,
                                 earful_clip** clip);
/// The same from 16-bit PCM, in which -32768 is -1. The definition's `storage` still says how it is kept.
earful_status earful_clip_create_pcm16(const int16_t* interleaved, size_t frames, const earful_clip_def* def,
                                       earful_clip** clip);
/// Another handle to the same samples.
earful_status earful_clip_copy(const earful_clip* clip, earful_clip** copy);
/// Sounds that were made of it keep the samples.
void earful_clip_destroy(earful_clip* clip);
uint32_t earful_clip_sample_rate(const earful_clip* clip);
uint32_t earful_clip_channels(const earful_clip* clip);
uint32_t earful_clip_frames(const earful_clip* clip);
/// False if it has none.
bool earful_clip_loop_region(const earful_clip* clip, earful_loop_region* region);
int32_t earful_clip_storage(const earful_clip* clip);
/// What the samples take.
uint64_t earful_clip_nbytes(const earful_clip* clip);
/// One channel's samples, or null if there is no such channel or the storage is not float32.
const float* earful_clip_channel(const earful_clip* clip, uint32_t index);
/// The same for int16 storage. A sample's value is this times the clip's scale.
const int16_t* earful_clip_channel_int16(const earful_clip* clip, uint32_t index);
float earful_clip_scale(const earful_clip* clip);
/// Copies up to `frames` of a channel from frame `first` on, from either storage, and returns how many it copied.
size_t earful_clip_read(const earful_clip* clip, uint32_t channel, uint64_t first, float* out, size_t frames);

typedef struct earful_stream_def {
    size_t size;
    uint32_t sample_rate;
    uint32_t channels;
    uint32_t capacity_frames;
    earful_memory* memory;
} earful_stream_def;
void earful_stream_def_init(earful_stream_def* def, size_t size);

/// A stream that you fill yourself.
earful_status earful_stream_create(const earful_stream_def* def, earful_stream** stream);
/// A sound that was made of it keeps it.
void earful_stream_destroy(earful_stream* stream);
/// Returns how many frames it took. A file's stream fills itself: it takes none, and `finish` does nothing to it.
size_t earful_stream_write(earful_stream* stream, const float* interleaved, size_t frames);
size_t earful_stream_writable_frames(const earful_stream* stream);
void earful_stream_finish(earful_stream* stream);
/// Drops all that has been written and not played.
void earful_stream_clear(earful_stream* stream);
uint32_t earful_stream_sample_rate(const earful_stream* stream);
uint32_t earful_stream_channels(const earful_stream* stream);
uint64_t earful_stream_starvations(const earful_stream* stream);

#ifdef __cplusplus
}
#endif
#endif
