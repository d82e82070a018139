// Definitions: how a sound plays, and how one playback of it starts.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "earful/bus.hpp"
#include "earful/clip.hpp"
#include "earful/curve.hpp"
#include "earful/handles.hpp"
#include "earful/rolloff.hpp"
#include "earful/space.hpp"
#include "earful/stream.hpp"

namespace earful {

/// Which instance gives way when a sound has more than `max_instances`. Age goes by their starts. A scheduled instance
/// does not count until it starts; if it then replaces another, the two overlap for one update.
enum class Steal : std::uint8_t { quietest, oldest, newest };

/// What an emitter does when it has no voice. It keeps time without Doppler.
enum class WhenVirtual : std::uint8_t { keep_time, end };

/// How each play chooses among a sound's clips.
enum class Pick : std::uint8_t {
    random,    ///< Never the same twice running.
    shuffle,   ///< Each once in a random order, then again in another; never the same twice running.
    sequence,  ///< In order, round and round.
};

/// How a fade goes from one gain to another.
enum class FadeShape : std::uint8_t {
    linear,       ///< The gain moves in a straight line.
    equal_power,  ///< A quarter sine from or to silence, so a fade-out over a fade-in keeps the power constant.
};

struct SoundDef {
    // Give exactly one of these three, or `streamed_file`.
    Clip clip{};
    std::vector<Clip> clips{};  ///< Each play takes one, as `pick` says.
    std::shared_ptr<Stream> stream{};

    float gain = 1;
    float pitch = 1;  ///< Speed of playback, 1/16 to 16.
    bool loop = false;
    Rolloff rolloff = Rolloff::inverse();
    int priority = 0;                              ///< Higher wins a voice, however quiet, as long as it is audible.
    std::optional<std::uint32_t> max_instances{};  ///< How many of its emitters may have voices at once.
    std::optional<Cone> cone{};                    ///< Applies to emitters that have a direction.
    float spread = 0;                              ///< 0 (a point) to 1 (everywhere).
    float doppler = 1;                             ///< Scales both velocities; 0 is off.
    Bus bus{};

    bool pan = true;        ///< False keeps it centred.
    bool attenuate = true;  ///< False ignores `rolloff`, but for its `min_distance`.

    // Cutoffs are in hertz and move in log frequency between a curve's points. The lowest of them counts.
    std::optional<Curve> occlusion_gain{};       ///< Over blocked. The default falls from 1 to 0.3.
    std::optional<Curve> occlusion_cutoff_hz{};  ///< Over blocked. The default falls from open to 800.
    std::optional<Curve> distance_cutoff_hz{};   ///< Over distance: air absorption. The default is none.

    Steal steal = Steal::quietest;
    WhenVirtual when_virtual = WhenVirtual::keep_time;
    double cooldown = 0;  ///< A start within this much audio time of another, past or scheduled, is refused.
    float pitch_variation_semitones = 0;  ///< Each play draws evenly from plus or minus this; up to 24.
    float gain_variation_db = 0;          ///< Likewise; up to 40.

    std::string name{};  ///< For Scene::sound; unique among the scene's sounds and blends. Empty is none.
    /// Inside it the pan narrows to the centre. None is the rolloff's `min_distance`.
    std::optional<float> pan_radius{};
    float cooldown_radius = kInfinity;  ///< A start holds up only others within this distance of it.
    /// A one-shot ends as `expired` if, by the updates' `dt`, it is this many seconds late in beginning.
    double max_wait = kInfinity;
    float high_pass_hz = 0;  ///< Two-pole; 0 is none.

    std::vector<Send> sends{};  ///< Up to 4, taken after every gain but the pan. Each bus gets a buffer.
    float send_rolloff = 0.5f;  ///< 0 to 1: a send has the distance gain to this power, so a far sound is wetter.

    /// In place of a clip: a StreamedFile, of which any number of emitters can play at once.
    std::shared_ptr<StreamSource> streamed_file{};

    // A sound with either of these, or with a name, draws from a count of its own plays, so no other sound affects it.
    Pick pick = Pick::random;
    bool random_start = false;  ///< With no `offset_frames`, each play fades in at a random frame of its loop or clip.
};

struct ParameterValue {
    Parameter parameter{};
    float value = 0;
};

struct PlayDef {
    std::optional<Position> position{};  ///< None: not attenuated, panned or occluded.
    float gain = 1;
    float pitch = 1;
    float blocked = 0;  ///< 0 (clear) to 1, from the first sample.
    Vector velocity{};
    std::optional<Vector> direction{};  ///< Where the cone points.
    std::uint64_t offset_frames = 0;    ///< Where in the clip to start, in the clip's frames.
    /// The frame of Scene::clock to start on. If that has passed, the sound fades in where it would be by now.
    /// A stream that cannot seek starts late instead. It competes for a voice from 0.1 s before its start, and until
    /// then takes only a spare one.
    std::optional<std::uint64_t> at_frame{};
    double fade_in = 0;                            ///< Seconds.
    std::span<const ParameterValue> parameters{};  ///< For a blend; those left out start at 0.
    /// Position, velocity and direction are in the listener's frame (+X right, -Z ahead), and move with it.
    bool relative = false;

    /// Seconds after the moment at which it would have started. Unlike `at_frame`, it cannot be late.
    double delay = 0;
    FadeShape fade_shape = FadeShape::linear;  ///< Of `fade_in`.
    std::uint64_t user_data = 0;               ///< The game's own; it comes back in Scene::endings.

    // Each of these takes one of the engine's `max_overrides`, unless all are left as they are.
    Bus bus{};                      ///< Null is the sound's.
    std::optional<float> pan{};     ///< -1 (left) to 1, with no position. For a clip of several channels, a balance.
    std::optional<float> spread{};  ///< None is the sound's.
    float distance_scale = 1;       ///< Stretches the sound's distances: with 2 it carries twice as far.
    float cutoff_hz = kInfinity;    ///< A low-pass. The lowest cutoff on a voice counts.
    float high_pass_hz = 0;         ///< The higher of this and the sound's counts.
};

struct StopDef {
    double fade = 0;  ///< Seconds. With 0 and no `at_frame`, a 5 ms fade avoids the click.
    /// The frame of Scene::clock on which the fade begins; with no fade, the first silent frame.
    /// If that has passed, the stop is smoothed.
    std::optional<std::uint64_t> at_frame{};
    FadeShape shape = FadeShape::linear;
};

struct FadeDef {
    FadeShape shape = FadeShape::linear;
    /// The frame of Scene::clock on which it begins. A fade that comes before it goes on until then.
    std::optional<std::uint64_t> at_frame{};
};

}  // namespace earful
