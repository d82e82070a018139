// The first step of a block: a track's source, at the engine's rate, as one mono row.
#pragma once

#include "earful/engine.hpp"
#include "mixer/sinc_bank.hpp"
#include "mixer/track_pool.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// Owns the resamplers and moves each track's cursor. A read returns the row that it was given or, where the frames
/// can be used as they lie, a pointer into the clip.
class TrackReader {
public:
    TrackReader(std::pmr::memory_resource* memory, const Pace& pace, const Kernels& kernels, Resampler resampler);

    /// A block of a steady track, worked out before anything is read.
    struct Span {
        Cursor first, end;
        bool whole_frames;  // it needs no resampling
        bool in_place;      // nor widening
        bool direct;        // all that it reads lies side by side in the clip
    };

    [[nodiscard]] Span span_of(const Track& track) const noexcept {
        const Cursor first = track.cursor;
        const Cursor end = first + track.step * frames_;
        const bool whole_frames = track.step == kOneFrame && std::uint32_t(first) == 0;
        const std::int64_t reach = reach_of(track.table);
        const bool direct = first >> 32 >= reach && (end >> 32) + reach < track.steady_until;
        return {first, end, whole_frames, whole_frames && !track.int16, direct};
    }

    /// The short ways, for a direct span. `next` is a track that will be read soon.
    static const float* read_in_place(Track& track, const Span& span) noexcept {
        track.cursor = span.end;
        return static_cast<const float*>(track.samples) + (span.first >> 32);
    }
    const float* read_direct(Track& track, const Span& span, const Track& next, float* row) noexcept {
        if (track.int16) return read_direct_int16(track, span, upcoming(next, row), row);
        const float* const samples = read_in_place(track, span);
        if (span.whole_frames) return samples;
        resampler_({samples, upcoming(next, row), row, std::uint64_t(track.step), std::uint32_t(span.first), frames_,
                    track.table});
        return row;
    }

    /// The long way, for any track that starts before the block ends. Null if it has nothing to play.
    const float* read(Track& track, const Track& next, std::uint64_t now, float blocks_left, float* row) noexcept;

    /// Its `steady_until` as far as reading goes, for blocks from frame `from` on.
    [[nodiscard]] static std::uint32_t steady_until(const Track& track, std::uint64_t from) noexcept;

private:
    static std::int64_t reach_of(const SincTable* table) noexcept {
        return table != nullptr ? table->taps / 2 : kPolynomialReach;
    }
    /// Only ever prefetched, so it may be rough.
    static const float* upcoming(const Track& track, const float* otherwise) noexcept {
        const std::int64_t frame = track.cursor >> 32;
        if (frame >= track.steady_until) return otherwise;
        const auto* const samples = static_cast<const std::int16_t*>(track.samples);
        return reinterpret_cast<const float*>(samples + (track.int16 ? frame : 2 * frame));
    }

    const float* read_direct_int16(Track& track, const Span& span, const float* next, float* row) noexcept {
        const std::int16_t* const samples = static_cast<const std::int16_t*>(track.samples) + (span.first >> 32);
        const auto step = std::uint64_t(track.step);
        const auto fraction = std::uint32_t(span.first);
        track.cursor = span.end;
        if (track.table != nullptr && track.table->int16_rows != nullptr) {
            kernels_.sinc_int16({samples, next, row, step, fraction, frames_, track.table, track.scale});
        } else if (span.whole_frames) {
            kernels_.widen(samples, next, track.scale, row, frames_);
        } else {
            const std::int64_t reach = reach_of(track.table);
            const auto count = std::size_t((span.end >> 32) - (span.first >> 32) + 2 * reach + 1);
            kernels_.widen(samples - reach, next, track.scale, windows_[0], count);
            resampler_({windows_[0] + reach, windows_[0], row, step, fraction, frames_, track.table});
        }
        return row;
    }

    /// Where a block starts in the unrolled playback.
    struct Place {
        std::int64_t frame;
        std::uint32_t fraction;
    };

    const float* read_clip(Track& track, const Track& next, std::uint64_t now, float* row) noexcept;
    const float* read_stream(Track& track, std::uint64_t now, float* row) noexcept;
    const float* resample(Track& track, Place place, const float* next, float* row) noexcept;
    void interpolate(const Track& track, const SincTable* table, Place place, const float* next, float* row) noexcept;
    void cross_fade(const float* from, float* to) const noexcept;

    const Kernels& kernels_;
    const std::uint32_t frames_;
    const bool band_limited_;
    void (*const resampler_)(const ResampleArgs&) noexcept;
    SincBank sinc_;
    Columns<float> windows_;
    Columns<std::int16_t> int16_windows_;
    Columns<float> fading_rows_;  // through the last filter, and with the last signs of a downmix
};

}  // namespace earful::detail
