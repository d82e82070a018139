// What a scene tells the game about itself.
#pragma once

#include <cstdint>
#include <optional>

#include "earful/handles.hpp"
#include "earful/occlusion.hpp"
#include "earful/rolloff.hpp"
#include "earful/space.hpp"

namespace earful {

/// An emitter that is being mixed. A blend has one for each audible layer.
struct Voice {
    Emitter emitter{};
    Sound sound{};
    float gain = 0;               ///< Everything but the pan law.
    float pan = 0;                ///< -1 (left) to 1 (right).
    float pitch = 1;              ///< Doppler included.
    float cutoff_hz = kInfinity;  ///< Infinite when the filter is out of the path.
};

/// What the game has set on an emitter.
struct EmitterSettings {
    Sound sound{};
    std::optional<Position> position{};
    Vector velocity{};
    std::optional<Vector> direction{};  ///< Of unit length, and kept to about 0.005 degrees.
    float gain = 1;                     ///< During a fade, its target.
    float pitch = 1;
    float blocked = 0;  ///< The target; EmitterInfo has the smoothed value.
    std::optional<SoundPath> path{};
    bool relative = false;
};

/// `virtual_` is "virtual" everywhere but in C++.
enum class State : std::uint8_t { mixed, virtual_, paused, ended };

/// Why an emitter is not heard. "Inaudible" is below -80 dB.
enum class Reason : std::uint8_t {
    none,            ///< It is mixed, has ended, or has not yet been through an update.
    out_of_range,    ///< Distance or its cone makes it inaudible; or it is a swarm with no points in range.
    blocked,         ///< It would have a voice if it were clear.
    instance_limit,  ///< Other instances of its sound have the voices that it may use.
    outranked,       ///< Every voice is taken by something louder or of higher priority.
    muted,           ///< Its bus is muted, or its own, its sound's and its bus's gains make it inaudible.
    paused,          ///< It or one of its buses is paused.
    scheduled,       ///< Its `at_frame` is still to come.
};

/// The answer to "why can't I hear it?". For a blend the gains are those of its loudest layer.
struct EmitterInfo {
    State state = State::ended;
    Reason reason = Reason::none;
    float distance = 0;  ///< To the listener who hears it loudest; along its path, if it has one.
    float blocked = 0;   ///< Smoothed.

    float gain = 0;           ///< The product of the factors below.
    float sound_gain = 0;     ///< With this playback's variation, and a blend's layer gain.
    float emitter_gain = 0;   ///< As it is now, part of the way through any fade.
    float bus_gain = 0;       ///< Of its bus and all above it, with mutes and ducking.
    float distance_gain = 0;  ///< For a swarm, its intensity, less what walls take beyond `occlusion_gain`.
    float cone_gain = 0;
    float occlusion_gain = 0;

    float doppler = 1;  ///< The pitch ratio.
    float cutoff_hz = kInfinity;
    /// Where in its clip it is. For a stream with no backend: its last seek plus the frames played since.
    double cursor_frames = 0;
};

struct Stats {
    std::uint32_t emitters = 0;  ///< Alive. A blend or a swarm counts once.
    std::uint32_t voices = 0;    ///< Mixed at the last update.
    std::uint32_t virtual_ = 0;  ///< Emitters with no voice, paused ones included.
    std::uint64_t refused = 0;   ///< Per-frame calls and occlusion answers refused since the engine was made.
};

struct Refusal {
    enum class Kind : std::uint8_t {
        none,
        bad_value,    ///< Not finite, or out of range. Nothing changed.
        no_room,      ///< A pool is full, or a stream is already playing.
        cooldown,     ///< The sound started too recently.
        orientation,  ///< The listener's axes were zero or parallel. Its position and velocity were taken.
        bad_answer,   ///< An occlusion answer was not finite.
        reentry,      ///< A provider or a backend tried to change the scene during an update.
    };

    Kind kind = Kind::none;
    const char* message = "";  ///< Names the argument and the cause. Lives for ever.
};

}  // namespace earful
