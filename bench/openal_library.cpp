#include <array>
#include <vector>

#include "openal.hpp"
#include "workload.hpp"

#ifdef EARFUL_BENCH_NEWEST_OPENAL
#include <dlfcn.h>
#include <pthread.h>
#endif

namespace earful::bench {
namespace {

OpenAlLibrary linked_library() {
    OpenAlLibrary library{.name = "openal", .title = "OpenAL Soft"};
#define EARFUL_LINK(function) library.function = ::function;
    EARFUL_OPENAL_FUNCTIONS(EARFUL_LINK)
#undef EARFUL_LINK
    return library;
}

#ifdef EARFUL_BENCH_NEWEST_OPENAL
/// In a namespace of its own, where it finds its own symbols and its own C++ runtime.
OpenAlLibrary newest_library() {
    void* const handle = dlmopen(LM_ID_NEWLM, EARFUL_BENCH_NEWEST_OPENAL, RTLD_NOW);
    require(handle != nullptr, handle != nullptr ? "" : dlerror());
    // Its C library numbers thread-specific keys from 0 again, in the same table as ours, so it is made to skip some.
    const auto create_key = reinterpret_cast<decltype(&pthread_key_create)>(dlsym(handle, "pthread_key_create"));
    for (pthread_key_t key = 0; key < 64;) require(create_key != nullptr && create_key(&key, nullptr) == 0, "no keys");
    const auto look_up = reinterpret_cast<decltype(&alcGetProcAddress)>(dlsym(handle, "alcGetProcAddress"));
    require(look_up != nullptr, EARFUL_BENCH_NEWEST_OPENAL " is not OpenAL");
    OpenAlLibrary library{.name = "openal_newest", .title = "newest OpenAL Soft"};
#define EARFUL_LOOK_UP(function)                                                                  \
    library.function = reinterpret_cast<decltype(library.function)>(look_up(nullptr, #function)); \
    require(library.function != nullptr, "the newest OpenAL Soft lacks " #function);
    EARFUL_OPENAL_FUNCTIONS(EARFUL_LOOK_UP)
#undef EARFUL_LOOK_UP
    return library;
}
#endif

}  // namespace

std::span<const OpenAlLibrary> openal_libraries() {
    static const std::vector<OpenAlLibrary> kLibraries{
        linked_library(),
#ifdef EARFUL_BENCH_NEWEST_OPENAL
        newest_library(),
#endif
    };
    return kLibraries;
}

std::string OpenAlLibrary::version() const {
    const Loopback loopback(*this, {});
    return alGetString(AL_VERSION);
}

Loopback::Loopback(const OpenAlLibrary& library, const LoopbackDef& def)
    : al_(library), device_(al_.alcLoopbackOpenDeviceSOFT(nullptr)) {
    require(device_ != nullptr, "OpenAL Soft has no loopback device");
    // clang-format off
    const std::array<ALCint, 15> attributes{
        ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT, ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT, ALC_FREQUENCY, kRate,
        ALC_MONO_SOURCES, def.sources, ALC_OUTPUT_LIMITER_SOFT, def.limiter ? ALC_TRUE : ALC_FALSE,
        ALC_HRTF_SOFT, def.hrtf ? ALC_TRUE : ALC_FALSE, ALC_MAX_AUXILIARY_SENDS, def.sends, 0};
    // clang-format on
    context_ = al_.alcCreateContext(device_, attributes.data());
    ALCint hrtf = 0;
    al_.alcGetIntegerv(device_, ALC_HRTF_SOFT, 1, &hrtf);
    if (context_ == nullptr || (hrtf != 0) != def.hrtf) {
        close();
        require(false, "OpenAL Soft refused the context, or has no HRTF");
    }
    select();
}

Loopback::~Loopback() { close(); }

void Loopback::close() const {
    al_.alcMakeContextCurrent(nullptr);
    if (context_ != nullptr) al_.alcDestroyContext(context_);
    al_.alcCloseDevice(device_);
}

}  // namespace earful::bench
