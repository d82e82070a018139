// The game thread's half: it decides what is heard.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "earful/backend.hpp"
#include "earful/blend.hpp"
#include "earful/bus.hpp"
#include "earful/handles.hpp"
#include "earful/occlusion.hpp"
#include "earful/propagation.hpp"
#include "earful/report.hpp"
#include "earful/scatter.hpp"
#include "earful/snapshot.hpp"
#include "earful/sound.hpp"
#include "earful/swarm.hpp"

namespace earful {

class Scene;

/// In the order in which they run.
using Effects = std::vector<std::shared_ptr<Effect>>;

namespace detail {
/// For earful's own tests and debug builds: walks the whole scene. Null if all is well.
const char* broken_invariant(const Scene& scene) noexcept;
/// For earful's web module, which carries plans to a mixer in another address space.
SceneState& state_of(Scene& scene) noexcept;
}  // namespace detail

/// Use it from one thread at a time. Changes reach the mixer together, at the next `update`.
///
/// Set-up calls may allocate. They throw std::invalid_argument, naming the argument, or std::logic_error from inside
/// a provider or a backend.
///
/// Per-frame calls are the noexcept ones: they never allocate, free, lock or wait. On a stale handle they do nothing
/// and return false or null. A bad value does the same, and is also counted in `stats` and named by `last_refusal`.
class Scene {
public:
    // ---- Set-up

    Sound add_sound(const SoundDef& def);
    /// Plays like any sound. A playback takes one emitter from the pool, and one more for each layer.
    Sound add_blend(const BlendDef& def);
    /// Plays like a looping sound. `leave_loop` ends it when its spawns have played out.
    Sound add_scatter(const ScatterDef& def);
    /// Replaces a sound's definition while its emitters play on, with no click. With other clips each goes on from the
    /// same time. A bad value changes nothing. It refuses a blend, and a change to or from a stream; one streamed
    /// file may take another's place.
    void update_sound(Sound sound, const SoundDef& def);
    /// Likewise. A layer whose sound is in both definitions plays on, and a new one fades in, in step with the others.
    void update_blend(Sound blend, const BlendDef& def);
    /// Likewise, from its next spawn on.
    void update_scatter(Sound scatter, const ScatterDef& def);
    /// What to edit and pass to `update_sound`. None for a blend, a scatter or a stale handle.
    [[nodiscard]] std::optional<SoundDef> definition(Sound sound) const;
    /// The same for `update_blend` and `update_scatter`.
    [[nodiscard]] std::optional<BlendDef> blend_definition(Sound blend) const;
    [[nodiscard]] std::optional<ScatterDef> scatter_definition(Sound scatter) const;
    /// Makes room for this many sounds and blends in all, so that adding them never copies the emitter pool.
    void reserve_sounds(std::size_t count);
    /// Stops the sound's emitters. False if it was already removed.
    bool remove_sound(Sound sound);
    /// Lets go of the clips and streams of removed sounds once the mixer has finished with them, which takes an update
    /// and some 10 ms of rendering. Returns how many sounds still wait. Adding, updating and removing do this
    /// too; `update` does not, because it never frees.
    std::size_t release_removed();

    /// The id of a parameter that the game can set on this blend. An unknown name throws, listing the known ones.
    [[nodiscard]] Parameter parameter(Sound blend, std::string_view name) const;

    /// Names are unique.
    Bus add_bus(std::string_view name, Bus parent = {});
    Bus add_bus(std::string_view name, Bus parent, const Effects& effects);
    /// Removes the buses below it too, with their ducks, and ends their emitters. Their sounds go to its parent. False
    /// if it was already removed; the master is refused.
    bool remove_bus(Bus bus);
    /// A second call for the same two buses replaces the first.
    void duck(Bus target, const DuckDef& def);
    /// A bus that it holds down comes back over its release. False if there is none.
    bool remove_duck(Bus target, Bus by);
    /// What `duck` was given for these two, if anything.
    [[nodiscard]] std::optional<DuckDef> find_duck(Bus target, Bus by) const noexcept;

    // These give a bus a buffer for as long as it needs one, and are refused with a Backend. What they take away fades
    // out, and a later one of them, or `release_removed`, frees it.

    /// Up to 8, which come before the bus's gain. One that stays keeps its tail. A side chain may not form a cycle.
    /// One that comes or goes is crossfaded over 10 ms. A new order, or a move to another bus, is not, and can click.
    void set_effects(Bus bus, const Effects& effects);
    /// Adds a copy of the bus's output to `target`, or sets the gain of that send. A cycle is refused, by name.
    void add_send(Bus bus, Bus target, float gain);
    /// False if there is no such send. One that a snapshot sets is only silenced.
    bool remove_send(Bus bus, Bus target);
    void set_metered(Bus bus, bool metered);
    /// For good: so that emitters can send to it, or it can be placed, though it has no effect.
    void reserve_buffer(Bus bus);
    [[nodiscard]] Effects effects(Bus bus) const;
    [[nodiscard]] std::vector<Send> sends(Bus bus) const;
    /// Its own, and its sound's to other buses.
    [[nodiscard]] std::vector<Send> sends(Emitter emitter) const;

    /// It starts at weight 0. Names are unique.
    Snapshot add_snapshot(std::string_view name, const SnapshotDef& def);
    /// Replaces its settings. It keeps its weight, its fade and its place among the others.
    void update_snapshot(Snapshot snapshot, const SnapshotDef& def);
    bool remove_snapshot(Snapshot snapshot);

    /// By name. These throw std::out_of_range, with the nearest names.
    [[nodiscard]] Sound sound(std::string_view name) const;
    [[nodiscard]] Bus bus(std::string_view name) const;
    [[nodiscard]] Snapshot snapshot(std::string_view name) const;
    /// With the blends.
    [[nodiscard]] std::vector<Sound> sounds() const;
    /// The master first, and a parent before its children.
    [[nodiscard]] std::vector<Bus> buses() const;
    [[nodiscard]] std::vector<Emitter> emitters(const EmitterFilter& filter = {}) const;

    /// Starts a sound or a blend as a swarm, which always loops and is silent until it has points. Null if a pool is
    /// full.
    Emitter play_swarm(Sound sound, const SwarmDef& def = {});
    /// Makes room for at least this many points.
    bool reserve_points(Emitter swarm, std::size_t max_points);

    /// Has it say how the sounds of a bus, and of those below it, reach the listeners. It replaces any other, and null
    /// is none. Emitters with no position are left alone, and relative ones only get its feeds.
    void set_propagation(std::shared_ptr<Propagation> propagation, Bus bus = {});
    [[nodiscard]] const std::shared_ptr<Propagation>& propagation() const noexcept;

    // ---- Each frame

    /// Ends what has finished, asks about occlusion, chooses the voices and hands them to the mixer, which glides to
    /// the new values over `dt` seconds, kept within 5 to 50 ms and rounded up to whole blocks. Gains move with each
    /// sample, and pitch and cutoff with each block. A cutoff opens by at most 190 octaves a second.
    bool update(double dt) noexcept;

    /// Listener 0 is there from the start, at the origin. Setting another index, up to 7, makes that listener join.
    bool set_listener(const Listener& listener, std::uint32_t index = 0) noexcept;
    /// The last listener cannot leave.
    bool remove_listener(std::uint32_t index) noexcept;

    /// Null, and refused, if a pool is full, the sound is removed or cooling down, or a value is bad.
    Emitter play(Sound sound, const PlayDef& def = {}) noexcept;
    /// The next update reports the end, and frees the emitter's place in the pool.
    bool stop(Emitter emitter, const StopDef& def = {}) noexcept;
    /// Calls off a stop that is scheduled or still fading, and rises again over `fade` seconds.
    bool cancel_stop(Emitter emitter, double fade = 0) noexcept;
    /// Its time stands still, so a start or a stop that was scheduled is put off by as long. A stop that is already
    /// fading goes on. Likewise for a bus.
    bool pause(Emitter emitter) noexcept;
    bool resume(Emitter emitter) noexcept;
    /// In the clip's frames; for a blend, its first layer's. Past the end, a one-shot ends and a loop wraps.
    /// A blend's one-shot layer that had ended comes back.
    bool seek(Emitter emitter, std::uint64_t frames) noexcept;
    /// Finishes this pass of the loop, plays on to the clip's end, and ends.
    bool leave_loop(Emitter emitter) noexcept;
    /// Moves the emitter's gain in a straight line, exact to the sample.
    bool fade_to(Emitter emitter, float gain, double seconds) noexcept;
    bool fade_to(Emitter emitter, float gain, double seconds, const FadeDef& def) noexcept;

    /// An emitter that had no position becomes spatial.
    bool set_position(Emitter emitter, const Position& position) noexcept;
    /// Places each emitter at origin + position and returns how many were alive. One bad value refuses them all.
    std::size_t set_positions(std::span<const Emitter> emitters, std::span<const Position> positions,
                              const Position& origin = {}) noexcept;
    std::size_t set_positions(std::span<const Emitter> emitters, std::span<const Vector> positions,
                              const Position& origin = {}) noexcept;
    bool set_velocity(Emitter emitter, const Vector& velocity) noexcept;
    /// None, or a zero vector, turns the cone off.
    bool set_direction(Emitter emitter, const std::optional<Vector>& direction) noexcept;
    /// Cancels a `fade_to` or a fade-in.
    bool set_gain(Emitter emitter, float gain) noexcept;
    bool set_pitch(Emitter emitter, float pitch) noexcept;
    /// Sets the target that `blocked` seeks, until a provider's answer replaces it.
    bool set_blocked(Emitter emitter, float blocked) noexcept;
    bool set_path(Emitter emitter, const std::optional<SoundPath>& path) noexcept;
    bool set_parameter(Emitter emitter, Parameter parameter, float value) noexcept;
    /// Whether its position, velocity and direction are in the listener's frame. A swarm refuses.
    bool set_relative(Emitter emitter, bool relative) noexcept;
    bool set_user_data(Emitter emitter, std::uint64_t user_data) noexcept;

    /// These are as in PlayDef, and are refused when all of `max_overrides` are taken.
    bool set_bus(Emitter emitter, Bus bus) noexcept;
    bool set_pan(Emitter emitter, std::optional<float> pan) noexcept;
    bool set_spread(Emitter emitter, std::optional<float> spread) noexcept;
    /// A swarm refuses.
    bool set_distance_scale(Emitter emitter, float distance_scale) noexcept;
    bool set_cutoff_hz(Emitter emitter, float cutoff_hz) noexcept;
    bool set_high_pass_hz(Emitter emitter, float high_pass_hz) noexcept;
    /// A second gain, which never cancels a fade.
    bool set_trim(Emitter emitter, float trim) noexcept;

    /// Replaces a swarm's points, at origin + position, with copies that last until the next call. No weights means 1
    /// each. More than `max_points` are refused.
    bool set_points(Emitter swarm, std::span<const Position> positions, std::span<const float> weights = {},
                    const Position& origin = {}) noexcept;
    bool set_points(Emitter swarm, std::span<const Vector> positions, std::span<const float> weights = {},
                    const Position& origin = {}) noexcept;
    bool set_points(Emitter swarm, const SwarmGrid& grid) noexcept;

    /// Cancels a `fade_to`.
    bool set_gain(Bus bus, float gain) noexcept;
    /// In a straight line, by the updates' `dt`.
    bool fade_to(Bus bus, float gain, double seconds) noexcept;
    /// Multiplies the speed of all that plays on it and below it. The product over the buses is kept from 1/16 to 16.
    bool set_pitch(Bus bus, float pitch) noexcept;
    /// Stops the emitters that `emitters` lists for it.
    bool stop(Bus bus, double fade = 0) noexcept;
    /// A muted bus's emitters give up their voices and keep time.
    bool set_muted(Bus bus, bool muted) noexcept;
    /// From 10 Hz up; 20 kHz or more, infinity included, is no filter.
    bool set_cutoff_hz(Bus bus, float cutoff_hz) noexcept;
    bool pause(Bus bus) noexcept;
    bool resume(Bus bus) noexcept;

    /// In place of its sound's send to that bus, which must have a buffer.
    bool set_send(Emitter emitter, Bus target, float gain) noexcept;
    /// For a send that `add_send` has made.
    bool set_send(Bus bus, Bus target, float gain) noexcept;
    /// Pans the output of a bus that has a buffer, with no attenuation. `spread` is 0 (a point) to 1 (as if unplaced).
    /// It is mixed down at the same power. Within one unit of the listener it widens to its own channels.
    bool set_placement(Bus bus, const std::optional<Position>& position, float spread = 0) noexcept;
    /// Moves its weight, 0 to 1, in a straight line by the updates' `dt`.
    bool fade_to(Snapshot snapshot, float weight, double seconds = 0) noexcept;
    /// None if the bus is not metered.
    std::optional<BusMeters> read_meters(Bus bus) noexcept;

    /// For Doppler, in the scene's units a second; 343.3 at first.
    bool set_speed_of_sound(float speed) noexcept;
    /// Glides between binaural sound and the speakers' pan. The engine must have been made with `headphones` or `hrtf`.
    bool set_headphones(bool on) noexcept;

    // ---- Questions. Spans are valid until the next update.

    /// Frames mixed so far, as last reported: a whole number of blocks, and the first frame that can still be changed.
    [[nodiscard]] std::uint64_t clock() const noexcept;
    /// Those that ended in the last update. Every emitter is listed exactly once.
    [[nodiscard]] std::span<const Emitter> ended() const noexcept;
    /// The same, with why each ended and its user data.
    [[nodiscard]] EndingList endings() const noexcept;
    /// Fills `out` as far as it goes, and returns how many there are.
    std::size_t emitters(std::span<Emitter> out, const EmitterFilter& filter) const noexcept;
    [[nodiscard]] std::span<const Voice> voices() const noexcept;
    /// What the backend could not start in the last update.
    [[nodiscard]] std::span<const BackendFailure> backend_failures() const noexcept;
    [[nodiscard]] Stats stats() const noexcept;
    [[nodiscard]] Refusal last_refusal() const noexcept;

    [[nodiscard]] bool contains(Sound sound) const noexcept;
    /// Empty if it has none. Valid until the sound is updated or removed.
    [[nodiscard]] std::string_view name(Sound sound) const noexcept;
    /// Null if there is none of that name.
    [[nodiscard]] Sound find_sound(std::string_view name) const noexcept;
    [[nodiscard]] Bus find_bus(std::string_view name) const noexcept;
    [[nodiscard]] float speed_of_sound() const noexcept;
    [[nodiscard]] bool headphones() const noexcept;
    [[nodiscard]] EmitterInfo info(Emitter emitter) const noexcept;
    [[nodiscard]] std::optional<EmitterSettings> settings(Emitter emitter) const noexcept;
    [[nodiscard]] std::optional<SwarmInfo> swarm_info(Emitter swarm) const noexcept;
    /// With `forward` and `up` made unit and square.
    [[nodiscard]] std::optional<Listener> listener(std::uint32_t index = 0) const noexcept;
    [[nodiscard]] Bus master_bus() const noexcept;
    [[nodiscard]] std::optional<BusInfo> info(Bus bus) const noexcept;
    [[nodiscard]] std::optional<SnapshotInfo> info(Snapshot snapshot) const noexcept;

    [[nodiscard]] Occlusion& occlusion() noexcept { return occlusion_; }
    [[nodiscard]] const Occlusion& occlusion() const noexcept { return occlusion_; }

    Scene(const Scene&) = delete;
    Scene& operator=(const Scene&) = delete;

private:
    friend class Engine;
    friend const char* detail::broken_invariant(const Scene& scene) noexcept;
    friend detail::SceneState& detail::state_of(Scene& scene) noexcept;
    explicit Scene(detail::SceneState& state) noexcept : state_(state), occlusion_(state) {}

    detail::SceneState& state_;
    Occlusion occlusion_;
};

}  // namespace earful
