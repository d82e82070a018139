// PortAudio is not thread-safe, and any of its calls may block for ever once a sound server freezes. So only threads
// that can be abandoned call it, and they take turns.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "earful/speakers.hpp"

namespace earful::detail {

using Clock = std::chrono::steady_clock;

inline constexpr std::chrono::seconds kOpenTimeout{5};
inline constexpr const char* kNoAnswer = "the sound system does not answer; its server may be frozen";

/// Readies a thread to call PortAudio, for a scope. On Windows, WASAPI needs COM on each.
class SoundThread {
#ifdef _WIN32
public:
    SoundThread() noexcept;
    ~SoundThread();
    SoundThread(const SoundThread&) = delete;
    SoundThread& operator=(const SoundThread&) = delete;

private:
    bool has_com_;
#endif
};

/// The right to call PortAudio. While it lasts, ALSA's and JACK's complaints are dropped.
class Turn {
public:
    /// Waits for as long as it takes.
    Turn();
    /// Throws DeviceError at the deadline.
    explicit Turn(Clock::time_point deadline);
    ~Turn();
    Turn(const Turn&) = delete;
    Turn& operator=(const Turn&) = delete;
};

/// For PortAudio's own thread, where ALSA would print at every underrun.
void hush_alsa_on_this_thread() noexcept;

// These need a Turn, and throw DeviceError.

/// PortAudio counts these, and looks for devices on the first.
class Initialised {
public:
    Initialised();
    ~Initialised();
    Initialised(const Initialised&) = delete;
    Initialised& operator=(const Initialised&) = delete;

    [[nodiscard]] const std::vector<Device>& outputs() const noexcept { return outputs_; }

private:
    std::vector<Device> outputs_;
};

/// The words for a PaError.
[[nodiscard]] std::string error_text(int error);

}  // namespace earful::detail
