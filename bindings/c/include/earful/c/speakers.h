// Playing an engine on a sound device. These fail as set-up calls do.
#ifndef EARFUL_C_SPEAKERS_H
#define EARFUL_C_SPEAKERS_H

#include "earful/c/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct earful_speakers earful_speakers;

typedef struct earful_device {
    size_t size;
    int32_t index;
    const char* name;
    const char* host_api;
    uint32_t channels;
    uint32_t sample_rate;
    bool is_default;
} earful_device;
/// The device and its texts are valid during the call.
typedef void (*earful_device_fn)(void* user, const earful_device* device);

/// Calls `visit` with each output.
earful_status earful_devices(earful_device_fn visit, void* user);

typedef struct earful_speakers_def {
    size_t size;
    const char* device_name;  ///< If not null, it outranks the index.
    int32_t device_index;     ///< -1 is the default device.
    double latency;
    bool allow_silent;
} earful_speakers_def;
void earful_speakers_def_init(earful_speakers_def* def, size_t size);

earful_status earful_speakers_create(earful_engine* engine, const earful_speakers_def* def, earful_speakers** speakers);
void earful_speakers_destroy(earful_speakers* speakers);
earful_status earful_speakers_pause(earful_speakers* speakers);
earful_status earful_speakers_resume(earful_speakers* speakers);
/// Opens the device that `def` names, of which it reads nothing else; with null, the one last asked for.
earful_status earful_speakers_reopen(earful_speakers* speakers, const earful_speakers_def* def);

enum { EARFUL_SPEAKERS_PLAYING, EARFUL_SPEAKERS_PAUSED, EARFUL_SPEAKERS_SILENT, EARFUL_SPEAKERS_LOST };

typedef struct earful_speakers_info {
    size_t size;
    int32_t state;  ///< EARFUL_SPEAKERS_*
    uint64_t underruns;
    double latency;
} earful_speakers_info;
earful_status earful_speakers_get_info(const earful_speakers* speakers, earful_speakers_info* info);
/// Calls `visit` with their device, if they have one.
earful_status earful_speakers_device(const earful_speakers* speakers, earful_device_fn visit, void* user);
/// EARFUL_DEVICE_ERROR if they are silent or lost; earful_last_error then says why.
earful_status earful_speakers_error(const earful_speakers* speakers);

#ifdef __cplusplus
}
#endif
#endif
