// One-shots at random times round a place: birds, drips, distant gunfire.
#pragma once

#include <string>

#include "earful/handles.hpp"

namespace earful {

/// Each draw is even between the two, with min <= max.
struct Range {
    double min = 0;
    double max = 0;
};

/// Each spawn is an emitter of `sound`. It starts with the scatter's own settings, and then follows its gain, pause and
/// stop. With no position, a scatter spawns round the first listener.
struct ScatterDef {
    Sound sound{};         ///< A sound or a blend that does not loop.
    Range interval{2, 9};  ///< Seconds before each spawn, from 0.001 to 3600.
    Range radius{5, 30};   ///< A spawn's distance from the scatter, at the same height.
    std::string name{};    ///< As in SoundDef.
};

}  // namespace earful
