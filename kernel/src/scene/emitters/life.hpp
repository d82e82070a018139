#pragma once

#include <cstdint>

#include "earful/report.hpp"
#include "earful/sound.hpp"

namespace earful::detail {

/// Only Timelines changes it. An update moves it among the first three, and nothing leaves the last.
enum class Life : std::uint8_t {
    playing,  // or about to
    waiting,  // scheduled so far ahead that it may take only a spare voice
    paused,   // an update has acted on a pause, so its cursor and fades stand still
    stopped,  // the next update ends it
};

/// All zeros for a new emitter.
struct TimelineState {
    Life life : 2;
    EndReason end_reason : 3;
    // What is asked for. The next update acts on these two.
    bool paused_by_game : 1;
    bool paused_by_bus : 1;
    bool looping : 1;
    bool has_attack : 1;  // its cursor has not moved since `play`, so a voice need not fade in
    bool played_out : 1;  // a layer past its end, which waits in silence for a seek or for its group to end
    FadeShape fade_shape : 1;
    FadeShape stop_shape : 1;
    bool stop_cancelled : 1;  // so its stop's fade rises
};

static_assert(sizeof(TimelineState) == 2, "every emitter has one");

}  // namespace earful::detail
