#include "portaudio.hpp"

#include <portaudio.h>

#include <condition_variable>
#include <cstdarg>
#include <future>
#include <mutex>
#include <thread>

#ifdef __linux__
#include <dlfcn.h>
#elif defined(_WIN32)
#ifndef NOMINMAX
#define NOMINMAX
#endif
#include <objbase.h>
#endif

namespace earful {
namespace detail {
namespace {

#ifdef __linux__
// Looking for devices makes ALSA and JACK print a hundred lines about those that are not there. Their hooks are found
// at run time, since PortAudio may have been built without either. Standard error itself is the game's, and left alone.
class Hush {
public:
    void begin() {
        alsa_on_this_thread();
        if (jack_ == nullptr) return;
        old_jack_ = *jack_;
        *jack_ = [](const char*) {};
    }

    void end() {
        if (jack_ != nullptr) *jack_ = old_jack_;
    }

    void alsa_on_this_thread() const {
        if (set_alsa_ != nullptr) set_alsa_([](const char*, int, const char*, int, const char*, va_list) {});
    }

private:
    using AlsaHandler = void (*)(const char*, int, const char*, int, const char*, va_list);
    using SetAlsaHandler = AlsaHandler (*)(AlsaHandler);  // for the calling thread alone
    using JackHandler = void (*)(const char*);

    SetAlsaHandler set_alsa_ = reinterpret_cast<SetAlsaHandler>(dlsym(RTLD_DEFAULT, "snd_lib_error_set_local"));
    JackHandler* jack_ = static_cast<JackHandler*>(dlsym(RTLD_DEFAULT, "jack_error_callback"));
    JackHandler old_jack_ = nullptr;
};
#else
struct Hush {
    void begin() {}
    void end() {}
    void alsa_on_this_thread() const {}
};
#endif

struct Turnstile {
    std::mutex mutex;
    std::condition_variable freed;
    bool taken = false;
    Hush hush;

    void take() {
        taken = true;
        hush.begin();
    }
};

// Never destroyed: an abandoned thread may still be waiting at it when the program exits.
Turnstile& turnstile() {
    static auto* const instance = new Turnstile;
    return *instance;
}

}  // namespace

#ifdef _WIN32
// The model that PortAudio itself asks for.
SoundThread::SoundThread() noexcept : has_com_(SUCCEEDED(CoInitializeEx(nullptr, COINIT_APARTMENTTHREADED))) {}

SoundThread::~SoundThread() {
    if (has_com_) CoUninitialize();
}
#endif

Turn::Turn() {
    Turnstile& gate = turnstile();
    std::unique_lock lock(gate.mutex);
    gate.freed.wait(lock, [&] { return !gate.taken; });
    gate.take();
}

Turn::Turn(Clock::time_point deadline) {
    Turnstile& gate = turnstile();
    std::unique_lock lock(gate.mutex);
    if (!gate.freed.wait_until(lock, deadline, [&] { return !gate.taken; })) throw DeviceError(kNoAnswer);
    gate.take();
}

Turn::~Turn() {
    Turnstile& gate = turnstile();
    const std::scoped_lock lock(gate.mutex);
    gate.hush.end();
    gate.taken = false;
    gate.freed.notify_all();
}

void hush_alsa_on_this_thread() noexcept { turnstile().hush.alsa_on_this_thread(); }

Initialised::Initialised() {
    if (const PaError error = Pa_Initialize(); error != paNoError) {
        throw DeviceError("the sound system could not be started: " + error_text(error));
    }
    for (PaDeviceIndex index = 0; index < Pa_GetDeviceCount(); ++index) {
        const PaDeviceInfo& info = *Pa_GetDeviceInfo(index);
        if (info.maxOutputChannels < 1) continue;
        outputs_.push_back({.index = index,
                            .name = info.name,
                            .host_api = Pa_GetHostApiInfo(info.hostApi)->name,
                            .channels = static_cast<std::uint32_t>(info.maxOutputChannels),
                            .sample_rate = static_cast<std::uint32_t>(info.defaultSampleRate),
                            .is_default = index == Pa_GetDefaultOutputDevice()});
    }
}

Initialised::~Initialised() { Pa_Terminate(); }

std::string error_text(int error) {
    const char* host_text = error == paUnanticipatedHostError ? Pa_GetLastHostErrorInfo()->errorText : nullptr;
    return host_text != nullptr && *host_text != '\0' ? host_text : Pa_GetErrorText(error);
}

}  // namespace detail

std::vector<Device> devices() {
    const auto deadline = detail::Clock::now() + detail::kOpenTimeout;
    std::packaged_task<std::vector<Device>()> list([deadline] {
        [[maybe_unused]] const detail::SoundThread prepared{};
        const detail::Turn turn(deadline);
        return detail::Initialised().outputs();
    });
    auto result = list.get_future();
    std::thread(std::move(list)).detach();
    if (result.wait_until(deadline) != std::future_status::ready) throw DeviceError(detail::kNoAnswer);
    return result.get();
}

}  // namespace earful
