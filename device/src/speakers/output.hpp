// One PortAudio stream, opened and closed by a thread of its own that may have to be left behind.
#pragma once

#include <cstdint>
#include <memory>

#include "choice.hpp"
#include "feed.hpp"
#include "portaudio.hpp"

namespace earful::detail {

class Output {
public:
    /// Starts the stream, playing silence. Throws DeviceError, by the deadline at the latest.
    Output(const Request& request, Clock::time_point deadline);
    /// Disconnects, and gives the stream a bounded time to close.
    ~Output();
    Output(const Output&) = delete;
    Output& operator=(const Output&) = delete;

    /// From now on the callback renders the feed.
    void connect(Feed& feed) noexcept;
    /// Waits for a render in progress, and for nothing else. After it the callback cannot reach the feed.
    void disconnect() noexcept;
    /// Lets the callback fade out, and waits a bounded time for that to be heard.
    void fade_out() noexcept;

    [[nodiscard]] const Device& device() const noexcept;
    /// What `devices` lists for as long as this is open.
    [[nodiscard]] const std::vector<Device>& outputs() const noexcept;
    [[nodiscard]] double latency() const noexcept;
    /// The heartbeat: a frozen server gives no other sign.
    [[nodiscard]] std::uint64_t callbacks() const noexcept;
    /// Whether PortAudio has given up on the stream.
    [[nodiscard]] bool finished() const noexcept;
    /// Those since the last call.
    [[nodiscard]] std::uint64_t take_underruns() noexcept;

private:
    struct Shared;
    std::shared_ptr<Shared> shared_;
};

}  // namespace earful::detail
