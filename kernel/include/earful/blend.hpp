// One playable sound made of layers that follow parameters.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "earful/curve.hpp"
#include "earful/handles.hpp"
#include "earful/sound.hpp"

namespace earful {

/// A stretch of a parameter's values, with start < end.
struct Crossfade {
    float start = 0, end = 1;
};

/// Four parameters are built in and set by the scene: "distance", "speed", "blocked" and a swarm's "intensity".
struct Layer {
    Sound sound{};            ///< Made of clips. Its `cooldown`, `max_wait` and `when_virtual` do not apply.
    std::string parameter{};  ///< What the curves and fades are drawn over; may be empty if there are none.
    std::optional<Curve> gain{};
    std::optional<Curve> pitch{};
    std::optional<Curve> cutoff_hz{};
    /// Quarter sines, times `gain`. One layer's fade_out over another's fade_in keeps the power constant.
    std::optional<Crossfade> fade_in{};
    std::optional<Crossfade> fade_out{};
    std::string pitch_parameter{};   ///< Empty is `parameter`.
    std::string cutoff_parameter{};  ///< Empty is `parameter`.
};

/// Pitch variation is drawn once for a playback, and scaled by each layer's own range.
struct BlendDef {
    std::vector<Layer> layers{};  ///< 1 to 16.
    /// How long a parameter that the game sets takes to cross the whole range that its layers span.
    double seek_seconds = 0;

    // As in SoundDef. They count whole playbacks, so a limit takes all of a blend's layers or none.
    std::string name{};
    std::optional<std::uint32_t> max_instances{};
    Steal steal = Steal::quietest;
    double cooldown = 0;
    WhenVirtual when_virtual = WhenVirtual::keep_time;  ///< A blend is virtual when no layer has a voice.
    float cooldown_radius = kInfinity;
    double max_wait = kInfinity;
};

}  // namespace earful
