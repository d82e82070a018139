// Turns the seats into a plan: a scalar pass for each voice's levels and pitch, then the pan kernel over all of them.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "scene/stages.hpp"

namespace earful::detail {
namespace {

/// By track. The listeners' shares follow.
enum PanColumn : std::uint8_t { kX, kY, kZ, kMinDistance, kFocus, kGain, kPan, kShares };
static_assert(kShares + limits::kListeners == kPanColumns);

constexpr float kLoudest = 1e9f;  // keeps the mix finite whatever gains are multiplied together
constexpr std::uint32_t kSpecial = kNoPosition | kRelative | kSwarmVoice | kMoving | kOnPath | kLayer;

class Planner {
public:
    explicit Planner(SceneState& s)
        : s_(s),
          pool_(s.pool),
          plan_(s.handover.plans.draft()),
          args_(measure_args(s, false)),
          closed_(plan_.targets[s.format.speakers]),
          always_open_(octaves_below_open(s.format.open_cutoff_hz())),
          lone_still_listener_(s.listeners.count == 1 && !s.listeners.moving) {
        for (std::size_t column = 0; column < kPanColumns; ++column) columns_[column] = s.pan_columns[column];
    }

    void write(double dt) {
        plan_.number = s_.next_plan, plan_.glide_blocks = s_.format.pace.glide_blocks(dt), plan_.feeds_lfe = false;
        std::uint32_t tracks = 0;
        for (Seat& seat : s_.seats) {
            seat.first_track = tracks, tracks += seat.tracks;
            plan_voice(seat);
        }
        plan_.tracks.resize(tracks);
        pan(tracks);
        if (s_.speakers.channels > s_.speakers.ring.count)
            std::fill_n(plan_.targets[s_.speakers.ring.count], tracks, 0.0f);
        if (any_special_) {
            for (const Seat& seat : s_.seats) {
                if (pool_.has(seat.row, kNoPosition)) route_channels(seat);
                if (pool_.has(seat.row, kSwarmVoice)) spread_swarm(seat);
            }
        }
        plan_.streams.clear();
        for (const std::uint32_t index : s_.sounds.streams) plan_.streams.push(s_.sounds.records[index].stream.planned);
    }

private:
    void plan_voice(Seat& seat) {
        const Row row = seat.row;
        const std::uint32_t index = seat.first_track, flags = pool_.flags[row];
        SoundRecord& sound = s_.sounds.records[seat.sound];
        const Row owner = (flags & kLayer) != 0 ? s_.owner(row) : row;
        const float* const blocked = pool_.blocked.data();

        seat.pitch = sound.pitch * pool_.pitch[row];
        seat.closed = s_.buses.effects[s_.sounds.ranks[seat.sound].bus].closed;
        const bool plain = sound.plain && (flags & kSpecial) == 0 && lone_still_listener_ && blocked[row] == 0;
        if (plain) [[likely]] {
            const double* const ear = s_.listeners.ears[0].position;
            columns_[kX][index] = float(pool_.x[row] - ear[0]), columns_[kY][index] = float(pool_.y[row] - ear[1]);
            columns_[kZ][index] = float(pool_.z[row] - ear[2]);
        } else {
            consider_features(seat, sound);
        }
        // The emitter's own gain goes apart, as the track's level, so that it can fade to the sample.
        seat.gain = std::min(
            pool_.loudness[row] / std::max(pool_.gain[owner], pool_.fade_from[owner]) * s_.mix_gain(seat.sound),
            kLoudest);
        columns_[kGain][index] = seat.gain, columns_[kFocus][index] = sound.focus;
        columns_[kMinDistance][index] = s_.sounds.falloffs[seat.sound].rolloff.min_distance;
        closed_[index] = std::max(seat.closed - always_open_, 0.0f);

        PlannedTrack& track = plan_.tracks[index];
        track.serial = seat.serial, track.step = to_step(seat.rate_ratio * seat.pitch);
        track.level = pool_.level(owner), track.stop = pool_.stop(row);
        track.looping = (flags & kLooping) != 0;
        if (plain && seat.under_way) [[likely]]
            return;

        track.attack = (flags & kFresh) != 0;
        track.source = seat.source, track.cursor = pool_.cursor[row], track.anchor = pool_.anchor[row];
        seat.under_way = seat.first_plan <= s_.report->settled_plan && track.anchor < s_.now();
        if (seat.source.ring != nullptr) {  // its producer does the looping, and its ring keeps the cursor
            track.looping = false, track.cursor = 0, track.run = sound.stream.planned.run;
            sound.stream.planned.step = track.step;
        }
    }

    void consider_features(Seat& seat, const SoundRecord& sound) {
        const Row row = seat.row;
        any_special_ = true;
        const bool shifted = sound.doppler > 0 && (s_.listeners.moving || pool_.has(row, kMoving));
        float distance = 0;
        if (shifted || s_.listeners.count > 1 || sound.distance_cutoff) {
            const Perception perception = perceive(s_, args_, row);
            if (shifted) seat.pitch *= doppler_ratio(s_, row, perception);
            for (std::uint32_t ear = 0; ear < s_.listeners.count; ++ear)
                columns_[kShares + ear][seat.first_track] = perception.shares[ear];
            distance = perception.loudest.distance;
        }
        seat.closed = closed_octaves(s_, row, distance);
        put_offset(seat, s_.listeners.ears[0]);
    }

    /// Where the voice seems to be, from the listener, along the world's axes.
    void put_offset(const Seat& seat, const ListenerPose& ear) {
        const Row row = seat.row;
        const Vector shift = pool_.has(row, kOnPath) ? pool_.apparent[row] : Vector{};
        std::array<double, 3> at{pool_.x[row] + shift.x, pool_.y[row] + shift.y, pool_.z[row] + shift.z};
        const bool centred = !s_.sounds.records[seat.sound].pan;
        if (centred) at = {0, 0, -s_.sounds.falloffs[seat.sound].rolloff.min_distance};
        for (std::size_t axis = 0; axis < 3; ++axis) {
            columns_[kX + axis][seat.first_track] =
                float(centred || pool_.has(row, kRelative)
                          ? at[0] * ear.right[axis] + at[1] * ear.up[axis] - at[2] * ear.forward[axis]
                          : at[axis] - ear.position[axis]);
        }
    }

    void pan(std::uint32_t tracks) {
        const std::uint32_t ears = s_.listeners.count;
        PanArgs args{columns_[kX],      columns_[kY], columns_[kZ], columns_[kMinDistance], columns_[kFocus],
                     columns_[kGain],   nullptr,      {},           columns_[kPan],         nullptr,
                     &s_.speakers.ring, true,         true};
        for (std::uint32_t place = 0; place < s_.speakers.ring.count; ++place) args.gains[place] = plan_.targets[place];
        for (std::uint32_t ear = 0; ear < ears; ++ear) {
            args.listener = &s_.listeners.ears[ear], args.first = ear == 0, args.last = ear + 1 == ears;
            if (ears > 1) args.weight = columns_[kShares + ear];
            for (std::size_t i = 0; ear > 0 && i < s_.seats.size(); ++i) put_offset(s_.seats[i], *args.listener);
            s_.kernels.pan(args, tracks);
        }
    }

    /// The voice's first track, copied for another of its reads.
    PlannedTrack& extra_track(const Seat& seat, std::uint32_t read) {
        closed_[seat.first_track + read] = closed_[seat.first_track];
        PlannedTrack& track = plan_.tracks[seat.first_track + read] = plan_.tracks[seat.first_track];
        track.serial += read;
        return track;
    }

    void route_channels(const Seat& seat) {
        const SpeakerMap& speakers = s_.speakers;
        for (std::uint32_t channel = 0; channel < seat.tracks; ++channel) {
            Source& source = extra_track(seat, channel).source;
            source.channel = std::uint8_t(channel);
            source.samples = seat.source.samples + std::size_t{channel} * source.extent.frames;
            for (std::uint32_t place = 0; place < speakers.channels; ++place) {
                plan_.targets[place][seat.first_track + channel] =
                    seat.gain * speakers.routing[seat.tracks - 1][channel][place];
            }
        }
        plan_.feeds_lfe = plan_.feeds_lfe || lfe_channel(seat.tracks) < seat.tracks;
        columns_[kPan][seat.first_track] = 0;
    }

    /// The first read feeds every speaker until the swarm envelops, and then hands each over to a read of its own.
    void spread_swarm(const Seat& seat) {
        constexpr double kGolden = 0.381966;  // of the loop between reads: far apart, and never on the same beat
        const Swarm::State& swarm = *swarm_of(s_, seat.row);
        const auto quarter_sine = [](float t) { return std::sin(t * std::numbers::pi_v<float> / 2); };
        const float own = quarter_sine(swarm.decorrelation), common = quarter_sine(1 - swarm.decorrelation);
        // Some of it may come from its path's apparent position, where it has just been panned.
        const float bent = swarm.occlusion.bent;
        std::array<float, kChannels> gains{};
        for (std::uint32_t place = 0; place < seat.tracks; ++place) {
            gains[place] = std::hypot(std::sqrt(1 - bent) * seat.gain * swarm.gains[place],
                                      std::sqrt(bent) * plan_.targets[place][seat.first_track]);
        }
        for (std::uint32_t read = 0; read < seat.tracks; ++read) {
            PlannedTrack& track = extra_track(seat, read);
            const Extent& extent = track.source.extent;
            const auto apart = std::uint64_t(std::fmod(read * kGolden, 1) * extent.loop_frames());
            track.cursor = extent.advance(track.cursor, kOneFrame, apart, track.looping);
            for (std::uint32_t place = 0; place < seat.tracks; ++place) {
                const float share = place == read ? (read == 0 ? 1 : own) : (read == 0 ? common : 0);
                plan_.targets[place][seat.first_track + read] = gains[place] * share;
            }
        }
        columns_[kPan][seat.first_track] = std::lerp(swarm.pan, columns_[kPan][seat.first_track], bent);
    }

    SceneState& s_;
    const EmitterPool& pool_;
    Plan& plan_;
    std::array<float*, kPanColumns> columns_{};
    const MeasureArgs args_;
    float* const closed_;
    const float always_open_;  // the octaves that lie above this engine's highest cutoff
    const bool lone_still_listener_;
    bool any_special_ = false;
};

}  // namespace

void write_plan(SceneState& s, double dt) noexcept { Planner(s).write(dt); }

Voice describe(const SceneState& s, const Seat& seat) noexcept {
    const float level = level_now(s, seat.row);
    return {seat.emitter,      s.sounds.handle(seat.sound),
            seat.gain * level, std::clamp(s.pan_columns[kPan][seat.first_track], -1.0f, 1.0f),
            seat.pitch,        cutoff_hz(s, seat.closed)};
}

}  // namespace earful::detail
