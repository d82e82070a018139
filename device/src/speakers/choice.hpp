// From what the game asked for to a device that can play it, or to a message that says what would work.
#pragma once

#include <portaudio.h>

#include <cstdint>
#include <string>
#include <vector>

#include "earful/speakers.hpp"

namespace earful::detail {

/// A DeviceChoice, or a device from some earlier list.
using Wanted = std::variant<std::monostate, int, std::string, Device>;
[[nodiscard]] Wanted wanted_from(const DeviceChoice& choice);

struct Request {
    Wanted device{};
    std::uint32_t sample_rate = 0;
    std::uint32_t channels = 0;
    double latency = 0;
};

/// Throws DeviceError.
[[nodiscard]] Device choose(const std::vector<Device>& outputs, const Wanted& choice);

/// Whether an ALSA device takes 5.1 and 7.1 with the back pair before the centre and the LFE, and not in WAV order.
[[nodiscard]] bool takes_alsa_order(const Device& device);

[[nodiscard]] PaStreamParameters parameters_for(const Device& device, const Request& request);
/// Why opening gave this error. Needs a Turn.
[[nodiscard]] std::string explain(PaError error, const Device& device, const Request& request);

}  // namespace earful::detail
