// Loading, saving and streaming sound files. These are set-up calls.
#ifndef EARFUL_C_FILES_H
#define EARFUL_C_FILES_H

#include "earful/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

/// Hears of each flaw that did not stop a call. With a null one they go to standard error.
typedef void (*earful_warning_fn)(void* user, const char* message);

/// A file in the game's own file system, such as a pack. A stream calls it from its workers, one call at a time, but
/// beside those of other readers.
typedef struct earful_reader {
    size_t size;
    /// Reads on from the last seek, and returns how many bytes. Fewer than asked for will do; 0 or less is a failure.
    int64_t (*read)(void* user, void* into, size_t bytes);
    /// To a number of bytes from the file's start. One comes before each read. False is a failure.
    bool (*seek)(void* user, uint64_t offset);
    /// May be null. Asked for the cause straight after a failure.
    const char* (*error)(void* user);
    /// May be null. Called once, on any thread, after the last of the others, also if the call that took the reader
    /// fails. That may be after a stream is destroyed.
    void (*close)(void* user);
    void* user;
    uint64_t bytes;    ///< The file's length.
    const char* name;  ///< For messages; may be null.
} earful_reader;
void earful_reader_init(earful_reader* reader, size_t size);

typedef struct earful_load_options {
    size_t size;
    uint64_t max_bytes;
    earful_warning_fn on_warning;
    void* user;
    earful_memory* memory;
    int32_t storage;  ///< EARFUL_STORAGE_*
} earful_load_options;
void earful_load_options_init(earful_load_options* options, size_t size);

earful_status earful_load(const char* path, const earful_load_options* options, earful_clip** clip);
earful_status earful_load_bytes(const void* contents, size_t bytes, const earful_load_options* options,
                                earful_clip** clip);
earful_status earful_load_reader(const earful_reader* reader, const earful_load_options* options, earful_clip** clip);
/// Writes at most `capacity` bytes, with the zero that ends them. 80 are enough.
earful_status earful_describe_format(const char* path, char* text, size_t capacity);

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
earful_status earful_file_stream_create_from_reader(const earful_reader* reader, const earful_file_stream_def* def,
                                                    earful_stream** stream);
/// EARFUL_FILE_ERROR if the stream has ever ended early; earful_last_error then says why.
earful_status earful_file_stream_error(const earful_stream* stream);

/// A file that takes a stream for each emitter, and only while that plays. Give it to any number of sounds.
earful_status earful_streamed_file_create(const char* path, const earful_file_stream_def* def,
                                          earful_streamed_file** file);
/// Copies the bytes.
earful_status earful_streamed_file_create_from_bytes(const void* contents, size_t bytes,
                                                     const earful_file_stream_def* def, earful_streamed_file** file);
earful_status earful_streamed_file_create_from_reader(const earful_reader* reader, const earful_file_stream_def* def,
                                                      earful_streamed_file** file);
/// A sound that was made of it keeps it.
void earful_streamed_file_destroy(earful_streamed_file* file);
uint32_t earful_streamed_file_sample_rate(const earful_streamed_file* file);
uint32_t earful_streamed_file_channels(const earful_streamed_file* file);
/// 0 if the file does not say, until it has been read to its end.
uint64_t earful_streamed_file_frames(const earful_streamed_file* file);
/// EARFUL_FILE_ERROR if an emitter of it has ever failed; earful_last_error then says why the last one did.
earful_status earful_streamed_file_error(const earful_streamed_file* file);

#ifdef __cplusplus
}
#endif
#endif
