// Sound banks. These are set-up calls. A bank's mistakes give EARFUL_FILE_ERROR, and a build without banks gives
// EARFUL_NOT_BUILT.
#ifndef EARFUL_C_BANKS_H
#define EARFUL_C_BANKS_H

#include "earful/c/engine.h"
#include "earful/c/files.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct earful_bank earful_bank;
typedef struct earful_prepared_bank earful_prepared_bank;

typedef void (*earful_name_fn)(void* names, const char* name);

/// `user` and `memory` must outlive the bank. The first four callbacks run on the threads that read it.
typedef struct earful_bank_options {
    size_t size;
    /// For a pack; null is the disk. Fills in `reader`, which has its defaults, or returns false if there is no file.
    bool (*open)(void* user, const char* path, earful_reader* reader);
    /// May be null. Calls `add(names, name)` for each name in a folder, where "." is the top. False is a failure.
    bool (*list)(void* user, const char* folder, earful_name_fn add, void* names);
    /// May be null. A number that changes whenever the file does.
    uint64_t (*stamp)(void* user, const char* path);
    /// May be null. False calls the reading off, with EARFUL_BAD_STATE.
    bool (*on_progress)(void* user, size_t done, size_t total);
    /// May be null. Hears of every mistake before an open or a reload fails; earful_last_error holds the first few.
    void (*on_mistake)(void* user, const char* file, uint32_t line, const char* key, const char* cause);
    void* user;
    uint64_t max_bytes;
    earful_memory* memory;
} earful_bank_options;
void earful_bank_options_init(earful_bank_options* options, size_t size);

earful_status earful_bank_open(earful_engine* engine, const char* path, const earful_bank_options* options,
                               earful_bank** bank);
/// The two halves of that. The first is safe from any thread, and leaves the mistakes to the second.
earful_status earful_prepared_bank_create(const char* path, const earful_bank_options* options,
                                          earful_prepared_bank** prepared);
earful_status earful_bank_open_prepared(earful_engine* engine, const earful_prepared_bank* prepared,
                                        earful_bank** bank);
void earful_prepared_bank_destroy(earful_prepared_bank* prepared);

/// These two are safe from any thread.
earful_status earful_bank_changed(const earful_bank* bank, double quiet_for, bool* changed);
earful_status earful_bank_prepare(const earful_bank* bank, earful_prepared_bank** prepared);
/// With a null `prepared` it reads the files itself.
earful_status earful_bank_reload(earful_bank* bank, const earful_prepared_bank* prepared);
earful_status earful_bank_close(earful_bank* bank);
/// Unless it was closed, its sounds stay in the engine.
void earful_bank_destroy(earful_bank* bank);

/// EARFUL_BAD_VALUE, with the nearest names, if it has none of that name.
earful_status earful_bank_sound(const earful_bank* bank, const char* name, earful_sound* sound);
/// These are null past the last, and valid until the next reload or close.
const char* earful_bank_name(const earful_bank* bank, size_t index);
const char* earful_bank_warning(const earful_bank* bank, size_t index);
uint64_t earful_bank_nbytes(const earful_bank* bank);

#ifdef __cplusplus
}
#endif
#endif
