// A bus only changes its voices' parameters, which costs the audio thread nothing, until an effect, a send, a meter or
// a place gives it a buffer.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "earful/handles.hpp"
#include "earful/limits.hpp"
#include "earful/rolloff.hpp"
#include "earful/space.hpp"

namespace earful {

/// Turns a bus down while another, or any bus below that one, has a voice. It stands still while its target is paused.
struct DuckDef {
    Bus by{};
    float depth_db = -12;      ///< -120 to 0.
    double attack = 0.08;      ///< Seconds to full depth, evenly in decibels.
    double release = 0.6;      ///< Seconds back from it.
    float threshold_db = -60;  ///< A voice whose gain is lower does not duck.
};

/// A copy of a voice or of a bus's output, added to another bus.
///
/// A voice goes evenly to all speakers, but a clip with no position keeps its channels. It is still ranked by its
/// direct sound. A send has the gains of the buses above its source; those that are above the target too count once, on
/// the way out. The target's `cutoff_hz` filters what is sent to it.
struct Send {
    Bus bus{};
    float gain = 1;
};

/// A bus's output, after its effects and its own gain, since its meters were last read.
struct BusMeters {
    std::array<float, limits::kChannels> peak{};  ///< For each channel.
    std::array<float, limits::kChannels> rms{};
    std::uint64_t frames = 0;
    float loudness = -kInfinity;  ///< Of the last 400 ms, in LUFS by ITU-R BS.1770.
};

/// A bus's own settings, without those of the buses above it.
struct BusInfo {
    std::string_view name{};  ///< Valid until the next add_bus or remove_bus.
    Bus parent{};             ///< Null for the master bus.
    float gain = 1;
    bool muted = false;
    bool paused = false;
    float cutoff_hz = kInfinity;
    float duck_gain = 1;    ///< What ducking does to it now.
    bool buffered = false;  ///< It carries audio.
    bool metered = false;
    std::optional<Position> position{};
    float spread = 0;
    float pitch = 1;
};

}  // namespace earful
