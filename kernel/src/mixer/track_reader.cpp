#include "mixer/track_reader.hpp"

#include <algorithm>
#include <cassert>
#include <utility>

#include "mixer/gather.hpp"

namespace earful::detail {
namespace {

/// The frames before this one lie side by side in memory, as they are played.
std::uint32_t direct_limit(const PlannedTrack& planned) {
    const Source& source = planned.source;
    return source.channel == kDownmix ? 0 : planned.looping ? source.extent.loop_end : source.extent.frames;
}

/// Just after a wrap the resampler still looks back on the loop's end, so it waits a block if the loop is that long.
void leave_loop(Track& track, std::uint32_t frames) {
    const Extent& extent = track.planned.source.extent;
    const std::int64_t past = (track.cursor >> 32) - extent.loop_end;
    const std::int64_t reach = ring_out(track.step) >> 32;
    if (past >= 0 && past < reach && extent.loop_frames() > 2 * reach + ((track.step * frames) >> 32)) return;
    track.cursor = extent.advance(track.cursor, 0, 0, true);
    track.planned.looping = false;
    track.leaving_loop = false;
}

/// The most frames that one block of one track reads.
constexpr std::size_t window_frames(std::uint32_t block_frames) {
    return block_frames * std::size_t(limits::kMaxStep) + 2 * kMaxReach + 2;
}

}  // namespace

TrackReader::TrackReader(std::pmr::memory_resource* memory, const Pace& pace, const Kernels& kernels,
                         Resampler resampler)
    : kernels_(kernels),
      frames_(pace.block_frames),
      band_limited_(resampler == Resampler::sinc),
      resampler_(band_limited_                   ? kernels.sinc
                 : resampler == Resampler::cubic ? kernels.cubic
                                                 : kernels.linear),
      sinc_(memory),
      windows_(memory, 2, window_frames(frames_)),
      int16_windows_(memory, band_limited_ ? 2 : 0, window_frames(frames_)),
      fading_rows_(memory, 2, frames_) {
    assert(frames_ <= kLongestBlock);
    if (band_limited_) sinc_.build();
}

std::uint32_t TrackReader::steady_until(const Track& track, std::uint64_t from) noexcept {
    const std::uint32_t limit = direct_limit(track.planned);
    const bool steady =
        track.start < from && !track.leaving_loop && track.step == track.planned.step && track.cursor >> 32 < limit;
    return steady ? limit : 0;
}

const float* TrackReader::read(Track& track, const Track& next, std::uint64_t now, float blocks_left,
                               float* row) noexcept {
    assert(track.start < now + frames_);
    const float* samples = nullptr;
    if (track.planned.source.ring == nullptr) [[likely]] {
        if (track.step != track.planned.step) track.step = glide(track.step, track.planned.step, blocks_left);
        if (track.leaving_loop) leave_loop(track, frames_);
        samples = read_clip(track, next, now, row);
    } else {
        samples = read_stream(track, now, row);
    }
    if (samples == nullptr || track.start <= now) [[likely]]
        return samples;

    // A stream that goes on from where it was left fades in from the block's start, which is not this track's.
    const Ring* const ring = track.planned.source.ring;
    if (ring != nullptr && ring->block(track.planned.run)->level_before < 1) track.entering = true;

    const std::size_t lead = track.start - now;
    if (samples != row) std::copy(samples + lead, samples + frames_, row + lead);
    std::fill_n(row, lead, 0.0f);
    return row;
}

/// Null once a one-shot has rung out.
inline const float* TrackReader::read_clip(Track& track, const Track& next, std::uint64_t now, float* row) noexcept {
    const Extent& extent = track.planned.source.extent;
    const Cursor cursor = track.start > now ? track.cursor - Cursor(track.start - now) * track.step : track.cursor;
    if (!track.planned.looping && cursor >= extent.end() + ring_out(track.step)) return nullptr;
    const float* const samples = resample(track, {cursor >> 32, std::uint32_t(cursor)}, upcoming(next, row), row);

    track.cursor = cursor + track.step * frames_;
    const std::int64_t past = (track.cursor >> 32) - kMaxReach - extent.loop_end;
    if (past >= 0 && track.planned.looping) [[unlikely]] {
        track.cursor -= (past / extent.loop_frames() + 1) * extent.loop_frames() * kOneFrame;
    }
    return samples;
}

/// Null while the ring is silent, or plays another run.
inline const float* TrackReader::read_stream(Track& track, std::uint64_t now, float* row) noexcept {
    const Ring::Block* const sounding = track.planned.source.ring->block(track.planned.run);
    if (sounding == nullptr) return nullptr;
    const Ring::Block& block = *sounding;
    track.step = block.step;
    Source& source = track.planned.source;
    const std::uint8_t inverted = source.channel == kDownmix ? source.ring->inverted_channels() : source.inverted;
    const bool turning = inverted != source.inverted && track.start < now;
    if (turning) [[unlikely]]
        resample(track, {block.frame, block.fraction}, row, fading_rows_[1]);
    source.inverted = inverted;
    const float* const samples = resample(track, {block.frame, block.fraction}, row, row);
    assert(samples == row);
    if (turning) [[unlikely]]
        cross_fade(fading_rows_[1], row);
    if (block.level_before != 1 || block.level_after != 1) {
        const RampArgs ramp{block.level_before, block.level_after - block.level_before, 0, 1 / float(frames_), 0, 0};
        kernels_.ramp(ramp, samples, row, frames_);
    }
    return samples;
}

inline const float* TrackReader::resample(Track& track, Place place, const float* next, float* row) noexcept {
    const Source& source = track.planned.source;
    if (track.step == kOneFrame && place.fraction == 0) {
        track.table = nullptr;
        if (!source.int16 && place.frame >= 0 && place.frame + frames_ <= direct_limit(track.planned)) [[likely]]
            return static_cast<const float*>(source.samples) + place.frame;
        gather(kernels_, source, {place.frame, frames_, track.planned.looping}, row, windows_[1]);
        return row;
    }

    const SincTable* const table = band_limited_ ? &sinc_.table(track.step, gathers_int16(source)) : nullptr;
    const SincTable* const before = std::exchange(track.table, table);
    interpolate(track, table, place, next, row);
    // Two filters differ in the treble, which would jump.
    if (before != table && before != nullptr) [[unlikely]] {
        interpolate(track, before, place, next, fading_rows_[0]);
        cross_fade(fading_rows_[0], row);
    }
    return row;
}

/// `table` is null for the polynomial resamplers.
void TrackReader::interpolate(const Track& track, const SincTable* table, Place place, const float* next,
                              float* row) noexcept {
    const Source& source = track.planned.source;
    const auto step = std::uint64_t(track.step);
    const std::int64_t reach = reach_of(table);
    const std::int64_t count = ((place.fraction + track.step * frames_) >> 32) + 2 * reach + 1;
    assert(track.step > 0 && std::size_t(count) <= window_frames(frames_));
    const Stretch stretch{place.frame - reach, count, track.planned.looping};
    const bool direct = stretch.first >= 0 && stretch.first + count <= direct_limit(track.planned);

    if (table != nullptr && table->int16_rows != nullptr) {
        if (!direct) gather(source, stretch, int16_windows_[0], int16_windows_[1]);
        const std::int16_t* const at =
            direct ? static_cast<const std::int16_t*>(source.samples) + place.frame : int16_windows_[0] + reach;
        kernels_.sinc_int16({at, next, row, step, place.fraction, frames_, table, source.scale});
    } else {
        const bool in_place = direct && !source.int16;
        if (!in_place) gather(kernels_, source, stretch, windows_[0], windows_[1]);
        const float* const at =
            in_place ? static_cast<const float*>(source.samples) + place.frame : windows_[0] + reach;
        resampler_({at, next, row, step, place.fraction, frames_, table});
    }
}

void TrackReader::cross_fade(const float* from, float* to) const noexcept {
    const float per_frame = 1 / float(frames_);
    for (int i = 0, frames = int(frames_); i < frames; ++i) {
        const float way = float(i) * per_frame;
        to[i] = from[i] + (to[i] - from[i]) * (way * way * (3 - 2 * way));
    }
}

}  // namespace earful::detail
