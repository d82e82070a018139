#pragma once

#include <cstdint>

namespace earful::detail {

/// Only Timelines changes it. An update moves it among the first three, and nothing leaves the last.
enum class Life : std::uint8_t {
    playing,  // or about to
    waiting,  // scheduled so far ahead that it may take only a spare voice
    paused,   // an update has acted on a pause, so its cursor and fades stand still
    stopped,  // the next update ends it
};

struct TimelineState {
    Life life = Life::playing;
    // What is asked for. The next update acts on these two.
    bool paused_by_game : 1 = false;
    bool paused_by_bus : 1 = false;
    bool looping : 1 = false;
    bool has_attack : 1 = false;  // its cursor has not moved since `play`, so a voice need not fade in
};

}  // namespace earful::detail
