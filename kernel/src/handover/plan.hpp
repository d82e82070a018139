// What crosses between the threads. A plan holds state and never events, so a skipped plan loses nothing.
#pragma once

#include <algorithm>
#include <cstdint>

#include "base/column.hpp"
#include "earful/clip.hpp"
#include "earful/limits.hpp"
#include "handover/graph.hpp"
#include "handover/ring.hpp"
#include "handover/time.hpp"
#include "handover/triple_buffer.hpp"

namespace earful::detail {

/// A voice is one track for each channel that it reads, so that the mixer knows only mono sources.
inline constexpr std::uint32_t kTracksPerVoice = limits::kChannels;
inline constexpr std::uint8_t kDownmix = 0xff;

/// The scene keeps these alive until a report says that the mixer has let go.
struct Source {
    const void* samples = nullptr;  // a clip's channel, or its first for a downmix
    Ring* ring = nullptr;
    Extent extent;
    std::uint8_t channels = 1, channel = 0;
    std::uint8_t inverted = 0;  // a bit for each channel that a downmix subtracts
    bool int16 = false;
    float scale = 1;  // of 16-bit samples

    /// All of a clip's channels, of which a track must then choose one, or the downmix.
    static Source of(const Clip& clip, const Extent& extent) noexcept {
        const bool int16 = clip.storage() == ClipStorage::int16;
        return {.samples = int16 ? static_cast<const void*>(clip.channel_int16(0).data()) : clip.channel(0).data(),
                .extent = extent,
                .channels = std::uint8_t(clip.channels()),
                .inverted = clip.inverted_channels(),
                .int16 = int16,
                .scale = clip.scale()};
    }

    [[nodiscard]] std::uint8_t inverted_now() const noexcept {
        return ring != nullptr ? ring->inverted_channels() : inverted;
    }

    /// For a source that is still at its first channel.
    [[nodiscard]] Source with_channel(std::uint32_t index) const noexcept {
        Source chosen = *this;
        chosen.channel = std::uint8_t(index);
        const std::size_t channel_bytes = extent.frames * (int16 ? sizeof(std::int16_t) : sizeof(float));
        if (samples != nullptr) chosen.samples = static_cast<const std::byte*>(samples) + index * channel_bytes;
        return chosen;
    }
};

struct PlannedTrack {
    std::uint64_t serial = 0;  // rises through a plan, and is higher for a newcomer than for any earlier track
    Cursor step = 0;
    Fade level;  // the emitter's own gain
    Fade stop{.start = kNever, .to = 0};
    bool looping = false;

    // Read only when the track starts.
    bool attack = false;    // it has not been heard or aged, so it need not fade in
    std::uint32_t run = 0;  // of a stream
    Source source;
    Cursor cursor = 0;  // at `anchor`
    Moment anchor = 0;
};

/// The tracks of a layer that comes in while another of its blend sounds. Read only when they start.
struct Follower {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    std::uint32_t leader = 0;  // the other layer's first track
    Cursor leader_cursor = 0;  // at the followers' `anchor`, which is a frame that has passed
};

/// A binaural track's gain, and then its direction times that gain: x, y and z in the listener's frame. So all four
/// glide and fade as a speaker's gain does, and the direction holds through a fade.
inline constexpr std::uint32_t kEarColumns = 4;

/// What is the same for both threads for the life of an engine.
struct Format {
    Pace pace;
    std::uint32_t max_voices, max_streams;
    std::uint32_t speakers;
    std::uint64_t start_frame;
    bool binaural = false;  // the engine has a head

    /// Of a plan's targets. The cutoff's column follows them.
    [[nodiscard]] std::uint32_t gain_columns() const noexcept { return speakers + (binaural ? kEarColumns : 0); }
    [[nodiscard]] std::uint32_t max_tracks() const noexcept { return max_voices * kTracksPerVoice; }
    /// Sounds with a Stream of their own, emitters of streamed files, and as many of those again that are ending.
    [[nodiscard]] std::uint32_t max_planned_streams() const noexcept { return 3 * max_streams; }
    /// The highest cutoff, at which the filter is out of the path.
    [[nodiscard]] float open_cutoff_hz() const noexcept {
        return std::min(limits::kOpenCutoffHz, 0.49f * float(pace.sample_rate));
    }
};

struct Plan {
    Plan(std::pmr::memory_resource* memory, const Format& format)
        : tracks(memory, format.max_tracks()),
          targets(memory, format.gain_columns() + 1, format.max_tracks()),
          streams(memory, format.max_planned_streams()),
          followers(memory, format.max_voices),
          high_pass_hz(memory, format.max_tracks()) {}

    /// In hertz; 0 is none. So is a track that is not given one, once `any_high_pass` has been cleared for a new plan.
    void set_high_pass(std::uint32_t track, float hz) noexcept {
        if (!any_high_pass && hz == 0) return;
        if (!any_high_pass) std::fill_n(high_pass_hz.data(), high_pass_hz.size(), 0.0f);
        any_high_pass = true;
        high_pass_hz[track] = hz;
    }
    [[nodiscard]] float high_pass(std::uint32_t track) const noexcept {
        return any_high_pass ? high_pass_hz[track] : 0;
    }

    std::uint64_t number = 0;
    std::uint32_t glide_blocks = 1;
    bool feeds_lfe = false;
    List<PlannedTrack> tracks;
    /// By track: a gain for each speaker, any kEarColumns, then the octaves by which the cutoff is below open.
    Columns<float> targets;
    /// Every stream, voiced or not: only the mixer may move a ring's cursor.
    List<PlannedStream> streams;
    List<Follower> followers;
    /// By track. Neither thread touches the column in a plan that has none.
    Column<float> high_pass_hz;
    bool any_high_pass = false;
    PlannedGraph graph;
};

struct TrackCursor {
    std::uint64_t serial;
    Cursor cursor;
};

struct Report {
    Report(std::pmr::memory_resource* memory, const Format& format)
        : clock(format.start_frame), cursors(memory, format.max_voices) {}

    std::uint64_t clock;
    /// Nothing that only plans before this one refer to is read any more.
    std::uint64_t settled_plan = 0;
    Adoptions adoptions;
    /// Of each voice's first track, at `clock`, by serial.
    List<TrackCursor> cursors;
};

struct Handover {
    Handover(std::pmr::memory_resource* memory, const Format& format)
        : plans(memory, format), reports(memory, format) {}

    TripleBuffer<Plan> plans;
    TripleBuffer<Report> reports;
};

}  // namespace earful::detail
