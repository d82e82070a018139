// OpenAL Soft on its loopback device, which mixes on the calling thread. Calls go through a table, so that two releases
// can run in one process.
#pragma once

#define AL_ALEXT_PROTOTYPES
#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>
#include <AL/efx.h>

#include <span>
#include <string>

namespace earful::bench {

// clang-format off
#define EARFUL_OPENAL_FUNCTIONS(X)                                                                                    \
    X(alcCloseDevice) X(alcCreateContext) X(alcDestroyContext) X(alcGetIntegerv) X(alcLoopbackOpenDeviceSOFT)         \
    X(alcMakeContextCurrent) X(alcRenderSamplesSOFT)                                                                  \
    X(alDeferUpdatesSOFT) X(alProcessUpdatesSOFT) X(alGetError) X(alGetInteger) X(alGetString) X(alGetStringiSOFT)    \
    X(alGenBuffers) X(alDeleteBuffers) X(alBufferData)                                                                \
    X(alGenSources) X(alDeleteSources) X(alSourcei) X(alSource3i) X(alSourcef) X(alSource3f) X(alGetSourcei)          \
    X(alSourcePlay) X(alSourceStop)                                                                                   \
    X(alGenFilters) X(alDeleteFilters) X(alFilteri) X(alFilterf)                                                      \
    X(alGenEffects) X(alDeleteEffects) X(alEffecti) X(alEffectf)                                                      \
    X(alGenAuxiliaryEffectSlots) X(alDeleteAuxiliaryEffectSlots) X(alAuxiliaryEffectSloti)
// clang-format on

struct OpenAlLibrary {
    const char* name = "";  ///< In the names of cases.
    const char* title = "";
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a member's name.
#define EARFUL_MEMBER(function) decltype(&::function) function = nullptr;
    EARFUL_OPENAL_FUNCTIONS(EARFUL_MEMBER)
#undef EARFUL_MEMBER

    [[nodiscard]] std::string version() const;
};

/// The one that is linked, and then the newest, if the build was told of one.
[[nodiscard]] std::span<const OpenAlLibrary> openal_libraries();

struct LoopbackDef {
    ALCint sources = 1;
    bool hrtf = false;
    ALCint sends = 0;
    bool limiter = false;
};

/// Stereo floats at 48 kHz, which are never dithered.
class Loopback {
public:
    Loopback(const OpenAlLibrary& library, const LoopbackDef& def);
    ~Loopback();
    Loopback(const Loopback&) = delete;
    Loopback& operator=(const Loopback&) = delete;

    void select() const { al_.alcMakeContextCurrent(context_); }
    void render(float* out, ALCsizei frames) const { al_.alcRenderSamplesSOFT(device_, out, frames); }

private:
    void close() const;

    const OpenAlLibrary& al_;
    ALCdevice* device_;
    ALCcontext* context_ = nullptr;
};

}  // namespace earful::bench
