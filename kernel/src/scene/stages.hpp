// What the scene's files offer each other, under the name of the file that has it.
#pragma once

#include "scene/scene_state.hpp"
#include "simd/scalar.hpp"

namespace earful::detail {

// timekeeping.cpp
/// Takes the mixer's newest report, except during an update, which must see one time throughout.
void poll_report(SceneState& s) noexcept;
/// For a row that plays a clip: where the mixer has it, or else where its timeline does.
Cursor cursor_now(const SceneState& s, Row row) noexcept;
/// Brings a row's cursor and pending moments up to now.
void settle(SceneState& s, Row row) noexcept;
/// The frame on which it will fall silent if nothing changes, or kNever.
std::uint64_t expected_end(const SceneState& s, Row row) noexcept;
/// Doppler and glides move a mixed layer off its timeline. This moves the silent ones by as much.
void keep_in_step(SceneState& s, const Group& group) noexcept;
/// The emitter's own gain, part of the way through its fades.
float level_now(const SceneState& s, Row row) noexcept;
void end_finished(SceneState& s, double dt) noexcept;
/// Frees the rows of those in `s.ended` from `first` on, and leaves there only what the game knows.
void remove_ended(SceneState& s, std::size_t first) noexcept;
/// Null for a stream or a group.
const Clip* clip_of(const SceneState& s, Row row) noexcept;
/// Without Doppler.
Cursor step_of(const SceneState& s, Row row) noexcept;
// NOLINTNEXTLINE(bugprone-incorrect-roundings): the ratio is positive, and llround would be a call for each voice
inline Cursor to_step(double ratio) noexcept { return Cursor(std::min(ratio, limits::kMaxStep) * 0x1p32 + 0.5); }

// playback.cpp
struct Variation {
    float gain = 1, pitch = 1;
};
/// Drawn from the seed and a count of plays, so it needs no column of its own.
Variation variation_of(const SceneState& s, Row row) noexcept;
Emitter start(SceneState& s, Sound sound, const PlayDef& def, std::uint32_t swarm) noexcept;
void stop_now(SceneState& s, Row row) noexcept;
void change_pitch(SceneState& s, Row row, float pitch) noexcept;

// placement.cpp
void place(SceneState& s, Row row, const Position& position) noexcept;
void put_velocity(EmitterPool& pool, Row row, const Vector& velocity) noexcept;
void put_direction(EmitterPool& pool, Row row, const std::optional<Vector>& direction) noexcept;
void put_path(EmitterPool& pool, Row row, const std::optional<SoundPath>& path) noexcept;
bool valid(const std::optional<SoundPath>& path) noexcept;
bool valid(const Kernels& kernels, std::span<const Position> points) noexcept;
bool valid(const Kernels& kernels, std::span<const Vector> points) noexcept;

// sounds.cpp
/// Gives the record a place, with nothing changed if it throws.
std::uint32_t store_sound(SceneState& s, SoundRecord record);

// buses.cpp
/// The index of a bus, where null is the master; kNone if there is no such bus.
std::uint32_t bus_index(const SceneState& s, Bus bus) noexcept;
void apply_buses(SceneState& s) noexcept;
void duck_buses(SceneState& s, double dt) noexcept;

// blends.cpp
void reserve_groups(SceneState& s);
/// The place of a parameter among a blend's, or kNone.
std::uint32_t parameter_index(const SoundRecord& blend, Parameter parameter) noexcept;
void drive_layers(SceneState& s, Group& group, double dt) noexcept;
/// What a layer's curve and fades would give at this distance; 1 for any other row.
float layer_gain_at(const SceneState& s, Row row, float distance) noexcept;
void drive_blends(SceneState& s, double dt) noexcept;

// swarms.cpp
void sum_swarms(SceneState& s, double dt) noexcept;
/// The sound whose rolloff and spread a swarm takes: that of its first layer that has not ended.
std::uint32_t swarm_sound(const SceneState& s, Row row) noexcept;
/// The point at which this share, below 1, of the energy has been summed. It costs as much as the sum.
Position swarm_point_at(SceneState& s, Row row, double share) noexcept;
/// Null unless the row is a swarm or one of its layers.
const Swarm::State* swarm_of(const SceneState& s, Row row) noexcept;

// swarm_occlusion.cpp; each takes the row that the game's handle names
/// The next point to ask about.
Position draw_swarm_point(SceneState& s, Row row) noexcept;
/// Takes the answer for one point, and returns that for the whole swarm.
OcclusionAnswer add_swarm_sample(SceneState& s, Row row, const Position& point, const OcclusionAnswer& answer,
                                 bool same_asking) noexcept;
void follow_swarm_samples(SceneState& s, Row row, double dt) noexcept;

// voice_limiter.cpp
MeasureArgs measure_args(const SceneState& s, bool as_if_clear) noexcept;
void measure_pages(SceneState& s, std::uint32_t first, std::uint32_t count) noexcept;
/// Fills `s.winners`, and changes nothing else, so it may run again.
void choose_voices(SceneState& s) noexcept;
void seat_winners(SceneState& s) noexcept;
void end_virtual(SceneState& s) noexcept;
inline Row row_of_key(std::uint64_t key) noexcept { return ~Row(key) & EmitterPool::kRowMask; }
/// Unique, with the lower row winning a tie. `rank` has up to 40 bits.
inline std::uint64_t make_key(std::uint64_t rank, Row row) noexcept {
    return rank << 24 | (~row & EmitterPool::kRowMask);
}
/// Against the last choice, for a row of this measured loudness.
bool would_be_voice(const SceneState& s, Row row, float loudness) noexcept;

// instance_limits.cpp
/// Offers to `s.winners` those of a crowded sound's emitters that are within its limit.
void offer_instances(SceneState& s, std::uint32_t index) noexcept;
bool within_instance_limit(const SceneState& s, Row row, float loudness) noexcept;

// occlusion.cpp
void update_occlusion(SceneState& s, Occlusion& occlusion, double dt) noexcept;

// perception.cpp
/// How the listeners together hear one emitter.
struct Perception {
    scalar::Heard loudest;
    std::array<float, limits::kListeners> shares{};  // of the power; they sum to 1
};
Perception perceive(const SceneState& s, const MeasureArgs& args, Row row) noexcept;
struct NearestEar {
    std::uint32_t index = 0;
    float distance = kInfinity;
};
NearestEar nearest_ear(const SceneState& s, const Position& position) noexcept;
/// To the nearest listener, whatever its path.
float straight_distance(const SceneState& s, Row row) noexcept;
float doppler_ratio(const SceneState& s, Row row, const Perception& perception) noexcept;
/// The lowest of the row's cutoffs. `distance` is read only if its sound has a curve over it.
float closed_octaves(const SceneState& s, Row row, float distance) noexcept;
float cutoff_hz(const SceneState& s, float closed) noexcept;

// planner.cpp
inline constexpr std::size_t kPanColumns = 7 + limits::kListeners;
void write_plan(SceneState& s, double dt) noexcept;
Voice describe(const SceneState& s, const Seat& seat) noexcept;

// streams.cpp
/// In the frames of its clip or stream. Changes nothing, so that asking cannot alter what is heard.
double cursor_frames(const SceneState& s, Row row) noexcept;
void end_drained_streams(SceneState& s) noexcept;
void steer_streams(SceneState& s) noexcept;
void rewind(SoundRecord& sound) noexcept;

// backend_driver.cpp
void pass_backend_time(SceneState& s, BackendState& state, double dt) noexcept;
void drive_backend(SceneState& s, BackendState& state) noexcept;

}  // namespace earful::detail
