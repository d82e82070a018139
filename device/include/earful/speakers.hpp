// Playing an engine on a sound device, through PortAudio. Link earful::device.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "earful/engine.hpp"

namespace earful {

class DeviceError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

struct Device {
    int index = 0;  ///< May change when devices come and go; the name does not.
    std::string name{};
    std::string host_api{};         ///< Such as "ALSA".
    std::uint32_t channels = 0;     ///< The most that it takes.
    std::uint32_t sample_rate = 0;  ///< The one that it prefers.
    bool is_default = false;
};

/// The outputs; empty if there are none. The list is fresh unless speakers are playing, when it is the one that they
/// saw. Throws DeviceError if the sound system does not answer within 5 seconds.
[[nodiscard]] std::vector<Device> devices();

/// The default device, an index, or a name. Any part of a name will do, in either case, if only one device has it.
using DeviceChoice = std::variant<std::monostate, int, std::string>;

struct SpeakersDef {
    DeviceChoice device{};
    double latency = 0.05;      ///< Seconds of buffering to ask for, 0.001 to 0.25. Too little underruns.
    bool allow_silent = false;  ///< If the device cannot be opened, run silently instead of throwing.
    /// In place of `device`: one from `devices`, which is found again by its name and host API.
    std::optional<Device> listed_device{};
};

enum class SpeakersState : std::uint8_t {
    playing,
    paused,
    silent,  ///< No device could be opened. The clock runs in real time.
    lost,    ///< The device died or froze. The clock runs in real time. One that thaws plays on by itself.
    closed,
};

/// Runs the engine's mixer in a device's callback, from construction until `close`. The engine must live that long.
/// No call waits on the sound system without a bound. Any thread may call any of them.
///
/// PortAudio can block for ever on a frozen server, and the thread that called it is then left behind. While that is
/// stuck no device can be opened; with PulseAudio, until the server thaws or is killed. If the server dies in the few
/// milliseconds in which a stream starts, PortAudio can deadlock, and no device opens until the program restarts.
///
/// A forked child may exit or drop its copy, but cannot use it. ALSA's and JACK's complaints about missing devices are
/// dropped. PortAudio's own few lines about a device that fails have no such switch, and reach standard error.
class Speakers {
public:
    /// Waits 5 seconds at most. Throws DeviceError, std::invalid_argument, or std::logic_error if the mixer is claimed.
    explicit Speakers(Engine& engine, const SpeakersDef& def = {});
    ~Speakers();
    Speakers(const Speakers&) = delete;
    Speakers& operator=(const Speakers&) = delete;

    /// Fades out over 5 ms, then plays silence and holds the engine's clock still.
    void pause() noexcept;
    void resume() noexcept;

    /// Opens the same device again, whatever its index has become, or another one; emitters carry on, and so does a
    /// pause. Waits 6 seconds at most. If it throws DeviceError, the engine goes on as it was: on the old device, or
    /// silently. Throws std::logic_error once closed.
    void reopen();
    void reopen(const DeviceChoice& device);
    /// Likewise, on one from `devices`.
    void reopen_listed(const Device& device);
    /// Fades out and lets go of the device and the mixer, within a second of any `reopen` ending. After it, nothing
    /// touches the engine.
    void close() noexcept;

    /// A loss shows here within half a second. `silent` and `lost` outrank `paused`.
    [[nodiscard]] SpeakersState state() const noexcept;
    /// How often the device ran out of samples: PortAudio said so, or a callback came far too late.
    [[nodiscard]] std::uint64_t underruns() const noexcept;
    /// Why they are silent or lost.
    [[nodiscard]] std::optional<std::string> error() const;
    /// None when silent, lost or closed.
    [[nodiscard]] std::optional<Device> device() const;
    /// Seconds from the mixer to the ear, as the device reckons them; 0 with no device.
    [[nodiscard]] double latency() const noexcept;

private:
    class Session;
    std::unique_ptr<Session> session_;
};

}  // namespace earful
