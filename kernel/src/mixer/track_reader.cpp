#include "mixer/track_reader.hpp"

#include <algorithm>
#include <cassert>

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
      windows_(memory, 2, window_frames(frames_)) {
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
        samples = read_stream(track, row);
    }
    if (samples == nullptr || track.start <= now) [[likely]]
        return samples;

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
    const float* const samples = resample(track, cursor >> 32, std::uint32_t(cursor), upcoming(next, row), row);

    track.cursor = cursor + track.step * frames_;
    const std::int64_t past = (track.cursor >> 32) - kMaxReach - extent.loop_end;
    if (past >= 0 && track.planned.looping) [[unlikely]] {
        track.cursor -= (past / extent.loop_frames() + 1) * extent.loop_frames() * kOneFrame;
    }
    return samples;
}

/// Null while the ring is silent, or plays another run.
inline const float* TrackReader::read_stream(Track& track, float* row) noexcept {
    const Ring::Block& block = track.planned.source.ring->block();
    if (!block.sounding || block.run != track.planned.run) return nullptr;
    track.step = block.step;
    const float* const samples = resample(track, block.frame, block.fraction, row, row);
    assert(samples == row);
    if (block.level_before != 1 || block.level_after != 1) {
        const RampArgs ramp{block.level_before, block.level_after - block.level_before, 0, 1 / float(frames_), 0, 0};
        kernels_.ramp(ramp, samples, row, frames_);
    }
    return samples;
}

inline const float* TrackReader::resample(const Track& track, std::int64_t frame, std::uint32_t fraction,
                                          const float* next, float* row) noexcept {
    const Source& source = track.planned.source;
    const bool looping = track.planned.looping;
    const std::int64_t limit = direct_limit(track.planned);

    if (track.step == kOneFrame && fraction == 0) {
        if (frame >= 0 && frame + frames_ <= limit) [[likely]]
            return source.samples + frame;
        gather(source, looping, frame, frames_, row, windows_[1]);
        return row;
    }

    const SincTable* const table = band_limited_ ? &sinc_.table(track.step) : nullptr;
    const std::int64_t reach = reach_of(table);
    const std::int64_t count = ((fraction + track.step * frames_) >> 32) + 2 * reach + 1;
    assert(track.step > 0 && std::size_t(count) <= window_frames(frames_));
    const float* at = windows_[0] + reach;
    if (frame >= reach && frame - reach + count <= limit) [[likely]] {
        at = source.samples + frame;
    } else {
        gather(source, looping, frame - reach, count, windows_[0], windows_[1]);
    }
    resampler_({at, next, row, std::uint64_t(track.step), fraction, frames_, table});
    return row;
}

}  // namespace earful::detail
