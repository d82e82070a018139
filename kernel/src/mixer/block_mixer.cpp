#include "mixer/block_mixer.hpp"

#include <algorithm>
#include <cmath>

#include "mixer/gather.hpp"

namespace earful::detail {
namespace {

constexpr float kRestingState = 1e-7f;  // -140 dB: a filter below this has rung out

/// Only ever prefetched, so it may be rough.
const float* upcoming(const Track& track, const float* otherwise) {
    const Source& source = track.planned.source;
    const std::int64_t frame = track.cursor >> 32;
    return frame < source.extent.frames ? source.samples + frame : otherwise;
}

}  // namespace

BlockMixer::BlockMixer(std::pmr::memory_resource* memory, const Format& format, const Kernels& kernels,
                       Resampler resampler, const SpeakerMap& speakers, TrackPool& pool)
    : kernels_(kernels),
      speakers_(speakers),
      pool_(pool),
      frames_(format.pace.block_frames),
      open_octave_(std::log2(format.open_cutoff_hz() / float(format.pace.sample_rate))),
      band_limited_(resampler == Resampler::sinc),
      resampler_(band_limited_                   ? kernels.sinc
                 : resampler == Resampler::cubic ? kernels.cubic
                                                 : kernels.linear),
      sinc_(memory),
      plain_rows_(memory, kPlainRows, frames_),
      filter_rows_(memory, kLanes, frames_),
      windows_(memory, 2, frames_ * std::size_t(limits::kMaxStep) + 2 * kMaxReach + 2),
      in_place_(memory, std::size_t{2} * format.max_tracks()),
      in_rows_(memory, kPlainRows),
      filtered_(memory, kLanes) {
    if (band_limited_) sinc_.build();
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) filter_.out[lane] = filter_rows_[lane];
}

void BlockMixer::glide_columns(std::uint32_t first, std::uint32_t count) noexcept {
    for (std::uint32_t column = 0; column < pool_.columns; ++column) {
        kernels_.glide(pool_.before(column) + first, pool_.target(column) + first, blocks_left_ + first,
                       pool_.after(column) + first, count);
    }
}

void BlockMixer::mix(std::uint64_t now, Columns<float>& output) noexcept {
    now_ = now;
    blocks_left_ = pool_.blocks_left();
    closed_before_ = pool_.before(pool_.columns - 1), closed_after_ = pool_.after(pool_.columns - 1);
    args_.frames = frames_;
    args_.channels = pool_.feeds_lfe ? speakers_.channels : speakers_.ring.count;
    for (std::uint32_t place = 0; place < speakers_.channels; ++place) {
        args_.before[place] = pool_.before(place), args_.after[place] = pool_.after(place);
        args_.out[place] = output[speakers_.ring.channel[place]];
        std::fill_n(args_.out[place], frames_, 0.0f);
    }

    for (const auto& [first, count] : {std::pair{0U, pool_.live}, std::pair{pool_.first_fading, pool_.fading}}) {
        glide_columns(first, count);
        for (std::uint32_t i = first, end = first + count; i < end; ++i) play(i, pool_.tracks[i + 1 < end ? i + 1 : 0]);
    }
    flush_filtered();
    flush(in_rows_);
    flush(in_place_);
    pool_.end_block();
}

inline void BlockMixer::play(std::uint32_t index, const Track& next) noexcept {
    Track& track = pool_.tracks[index];
    if (track.start >= now_ + frames_) return;
    const bool filtered = closed_before_[index] > 0 || closed_after_[index] > 0;
    float* const row = filtered ? filter_rows_[filter_count_] : plain_rows_[in_rows_.size()];

    const float* samples = nullptr;
    if (const Ring* ring = track.planned.source.ring; ring == nullptr) [[likely]] {
        if (track.step != track.planned.step) track.step = glide(track.step, track.planned.step, blocks_left_[index]);
        samples = read_clip(track, next, row);
    } else if (const Ring::Block& block = ring->block(); block.sounding && block.run == track.planned.run) {
        track.step = block.step;
        samples = resample(track, block.frame, block.fraction, row, row);
        if (block.level_before != 1 || block.level_after != 1) {
            const RampArgs ramp{
                block.level_before, block.level_after - block.level_before, 0, 1 / float(frames_), 0, 0};
            kernels_.ramp(ramp, samples, row, frames_);
        }
    }

    if (samples == nullptr) [[unlikely]] {
        track.filtering = filtered && track.filtering && std::abs(track.band) + std::abs(track.low) > kRestingState;
        if (!track.filtering) {
            track.band = track.low = track.level_residue = track.stop_residue = 0;
            return;
        }
        samples = std::fill_n(row, frames_, 0.0f) - frames_;
    } else if (track.start > now_) [[unlikely]] {
        const std::size_t lead = track.start - now_;
        if (samples != row) std::copy(samples + lead, samples + frames_, row + lead);
        samples = std::fill_n(row, lead, 0.0f) - lead;
    }

    if (filtered) {
        // A filter that comes in starts as if it had been following the signal.
        if (!track.filtering) track.filtering = true, track.band = 0, track.low = samples[0];
        filter_.in[filter_count_] = samples;
        filter_tracks_[filter_count_] = index;
        if (++filter_count_ == kLanes) flush_filtered();
        return;
    }
    track.filtering = false;
    const MixInput input = apply_level(index, samples, row);
    (input.samples == row ? in_rows_ : in_place_).push(input);
    if (in_rows_.size() == kPlainRows) flush(in_rows_);
}

/// Null once a one-shot has rung out.
inline const float* BlockMixer::read_clip(Track& track, const Track& next, float* row) noexcept {
    const Extent& extent = track.planned.source.extent;
    const Cursor cursor = track.start > now_ ? track.cursor - Cursor(track.start - now_) * track.step : track.cursor;
    if (!track.planned.looping && cursor >= extent.end() + 8 * (track.step + kOneFrame)) return nullptr;
    const float* const samples = resample(track, cursor >> 32, std::uint32_t(cursor), upcoming(next, row), row);

    track.cursor = cursor + track.step * frames_;
    const std::int64_t past = (track.cursor >> 32) - kMaxReach - extent.loop_end;
    if (past >= 0 && track.planned.looping) [[unlikely]] {
        track.cursor -= (past / extent.loop_frames() + 1) * extent.loop_frames() * kOneFrame;
    }
    return samples;
}

inline const float* BlockMixer::resample(const Track& track, std::int64_t frame, std::uint32_t fraction,
                                         const float* next, float* row) noexcept {
    const Source& source = track.planned.source;
    const bool looping = track.planned.looping;
    const std::int64_t limit = source.channel == kDownmix ? 0 : looping ? source.extent.loop_end : source.extent.frames;

    if (track.step == kOneFrame && fraction == 0) {
        if (frame >= 0 && frame + frames_ <= limit) [[likely]]
            return source.samples + frame;
        gather(source, looping, frame, frames_, row, windows_[1]);
        return row;
    }

    const SincTable* const table = band_limited_ ? &sinc_.table(track.step) : nullptr;
    const std::int64_t reach = table != nullptr ? table->taps / 2 : kPolynomialReach;
    const std::int64_t count = ((fraction + track.step * frames_) >> 32) + 2 * reach + 1;
    const float* at = windows_[0] + reach;
    if (frame >= reach && frame - reach + count <= limit) [[likely]] {
        at = source.samples + frame;
    } else {
        gather(source, looping, frame - reach, count, windows_[0], windows_[1]);
    }
    resampler_({at, next, row, std::uint64_t(track.step), fraction, frames_, table});
    return row;
}

void BlockMixer::apply_fade(const Fade& fade, float residue_before, float residue_after, const float* samples,
                            float* row) noexcept {
    // A fade of no length is one of a single frame that ends on its start.
    const double length = std::max(fade.length, 1U),
                 gone = double(std::int64_t(now_ - fade.start)) + (length - fade.length);
    const auto progress = float(std::clamp(gone / length, -1024.0, 1.0));
    kernels_.ramp({fade.from, fade.to - fade.from, progress, float(1 / length), residue_before,
                   (residue_after - residue_before) / float(frames_)},
                  samples, row, frames_);
}

/// A steady or gliding level goes into the mix kernel's gains for nothing. A fade, exact to the sample, takes a pass.
inline MixInput BlockMixer::apply_level(std::uint32_t index, const float* samples, float* row) noexcept {
    Track& track = pool_.tracks[index];
    const Fade &level = track.planned.level, &stop = track.planned.stop;
    const float residue = track.level_residue;
    if (residue != 0) track.level_residue = glide(residue, 0.0f, blocks_left_[index]);
    MixInput input{samples, index, level.to + residue, level.to + track.level_residue};

    if (!level.over(now_)) [[unlikely]] {
        apply_fade(level, residue, track.level_residue, input.samples, row);
        input = {row, index, 1, 1};
    }
    if (stop.start < now_ + frames_ || track.stop_residue != 0) [[unlikely]] {
        const float stop_residue = track.stop_residue;
        track.stop_residue = glide(stop_residue, 0.0f, blocks_left_[index]);
        apply_fade(stop, stop_residue, track.stop_residue, input.samples, row);
        input.samples = row;
    }
    return input;
}

void BlockMixer::flush_filtered() noexcept {
    if (filter_count_ == 0) return;
    for (std::uint32_t lane = 0; lane < kLanes; ++lane) {
        const std::uint32_t used = std::min(lane, filter_count_ - 1);  // spare lanes repeat the last
        const Track& track = pool_.tracks[filter_tracks_[used]];
        filter_.in[lane] = filter_.in[used];
        filter_.band[lane] = track.band, filter_.low[lane] = track.low;
        filter_.octave[lane] = open_octave_ - closed_after_[filter_tracks_[used]];
    }
    kernels_.filter(filter_, filter_count_, frames_);
    for (std::uint32_t lane = 0; lane < filter_count_; ++lane) {
        Track& track = pool_.tracks[filter_tracks_[lane]];
        const bool resting = std::abs(filter_.band[lane]) + std::abs(filter_.low[lane]) < 1e-20f;
        track.band = resting ? 0 : filter_.band[lane], track.low = resting ? 0 : filter_.low[lane];
        filtered_.push(apply_level(filter_tracks_[lane], filter_.out[lane], filter_.out[lane]));
    }
    filter_count_ = 0;
    flush(filtered_);
}

void BlockMixer::flush(List<MixInput>& inputs) noexcept {
    kernels_.mix(args_, inputs.begin(), std::uint32_t(inputs.size()));
    inputs.clear();
}

}  // namespace earful::detail
