// Buses change their voices' parameters and carry no audio, so they cost the audio thread nothing.
#pragma once

#include <string_view>

#include "earful/handles.hpp"
#include "earful/rolloff.hpp"

namespace earful {

/// Turns a bus down while another, or any bus below that one, has a voice.
struct DuckDef {
    Bus by{};
    float depth_db = -12;  ///< -120 to 0.
    double attack = 0.08;  ///< Seconds to full depth, evenly in decibels.
    double release = 0.6;  ///< Seconds back from it.
};

/// A bus's own settings, without those of the buses above it.
struct BusInfo {
    std::string_view name{};  ///< Valid until the next add_bus.
    Bus parent{};             ///< Null for the master bus.
    float gain = 1;
    bool muted = false;
    bool paused = false;
    float cutoff_hz = kInfinity;
    float duck_gain = 1;  ///< What ducking does to it now.
};

}  // namespace earful
