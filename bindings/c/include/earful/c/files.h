// Loading, saving and streaming sound files. These are set-up calls.
#ifndef EARFUL_C_FILES_H
#define EARFUL_C_FILES_H

#include "earful/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Hears of each flaw that did not stop a call. With a null one they go to standard error.
typedef void (*earful_warning_fn)(void* user, const char* message);

typedef struct earful_load_options {
    size_t size;
    uint64_t max_bytes;
    earful_warning_fn on_warning;
    void* user;
    earful_memory* memory;
} earful_load_options;
void earful_load_options_init(earful_load_options* options, size_t size);

earful_status earful_load(const char* path, const earful_load_options* options, earful_clip** clip);
earful_status earful_load_bytes(const void* contents, size_t bytes, const earful_load_options* options,
                                earful_clip** clip);

enum { EARFUL_ENCODING_FINEST = -1, EARFUL_ENCODING_PCM16, EARFUL_ENCODING_PCM24, EARFUL_ENCODING_FLOAT32 };

typedef struct earful_save_options {
    size_t size;
    uint32_t sample_rate;
    uint32_t channels;  ///< Must be set.
    int32_t encoding;   ///< EARFUL_ENCODING_*
    const earful_loop_region* loop_region;
    earful_warning_fn on_warning;
    void* user;
} earful_save_options;
void earful_save_options_init(earful_save_options* options, size_t size);

earful_status earful_save(const char* path, const float* interleaved, size_t frames,
                          const earful_save_options* options);

typedef struct earful_file_stream_def {
    size_t size;
    const earful_loop_region* loop_region;
    earful_warning_fn on_warning;
    void* user;
} earful_file_stream_def;
void earful_file_stream_def_init(earful_file_stream_def* def, size_t size);

earful_status earful_file_stream_create(const char* path, const earful_file_stream_def* def, earful_stream** stream);
earful_status earful_file_stream_create_from_bytes(const void* contents, size_t bytes,
                                                   const earful_file_stream_def* def, earful_stream** stream);
/// EARFUL_FILE_ERROR if the stream has ever ended early; earful_last_error then says why.
earful_status earful_file_stream_error(const earful_stream* stream);

#ifdef __cplusplus
}
#endif
#endif
