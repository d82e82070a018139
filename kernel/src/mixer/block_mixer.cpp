#include "mixer/block_mixer.hpp"

#include <algorithm>
#include <cmath>

#include "mixer/gather.hpp"

namespace earful::detail {
namespace {

// A low-pass that opens faster than this catches up with the signal so quickly that it clicks.
constexpr float kOctavesPerSecond = 190;
constexpr float kRestingState = 1e-7f;  // -140 dB: a filter below this has rung out

/// Only ever prefetched, so it may be rough.
const float* upcoming(const Track& track, const float* otherwise) {
    const std::int64_t frame = track.cursor >> 32;
    return frame < track.steady_until ? track.samples + frame : otherwise;
}

std::int64_t reach_of(const SincTable* table) { return table != nullptr ? table->taps / 2 : kPolynomialReach; }

/// The frames before this one lie side by side in memory, as they are played.
std::uint32_t direct_limit(const PlannedTrack& planned) {
    const Source& source = planned.source;
    return source.channel == kDownmix ? 0 : planned.looping ? source.extent.loop_end : source.extent.frames;
}

/// Just after a wrap the resampler still looks back on the loop's end, so it waits a block if the loop is that long.
void leave_loop(Track& track, std::uint32_t frames) {
    const Extent& extent = track.planned.source.extent;
    const std::int64_t past = (track.cursor >> 32) - extent.loop_end, reach = ring_out(track.step) >> 32;
    if (past >= 0 && past < reach && extent.loop_frames() > 2 * reach + ((track.step * frames) >> 32)) return;
    track.cursor = extent.advance(track.cursor, 0, 0, true);
    track.planned.looping = track.leaving_loop = false;
}

std::uint32_t steady_until(const Track& track, std::uint64_t from) {
    const PlannedTrack& planned = track.planned;
    const bool steady = track.start < from && !track.leaving_loop && track.step == planned.step &&
                        planned.level.over(from) && planned.stop.start == kNever && track.level_residue == 0 &&
                        track.stop_residue == 0 && track.cursor >> 32 < direct_limit(planned);
    return steady ? direct_limit(planned) : 0;
}

}  // namespace

BlockMixer::BlockMixer(std::pmr::memory_resource* memory, const Format& format, const Kernels& kernels,
                       Resampler resampler, const SpeakerMap& speakers, TrackPool& pool)
    : kernels_(kernels),
      speakers_(speakers),
      pool_(pool),
      frames_(format.pace.block_frames),
      open_octave_(std::log2(format.open_cutoff_hz() / float(format.pace.sample_rate))),
      opening_(kOctavesPerSecond * float(frames_) / float(format.pace.sample_rate)),
      band_limited_(resampler == Resampler::sinc),
      resampler_(band_limited_                   ? kernels.sinc
                 : resampler == Resampler::cubic ? kernels.cubic
                                                 : kernels.linear),
      sinc_(memory),
      plain_rows_(memory, kPlainRows, frames_),
      windows_(memory, 2, frames_ * std::size_t(limits::kMaxStep) + 2 * kMaxReach + 2),
      in_place_(memory, std::size_t{2} * format.max_tracks()),
      in_rows_(memory, kPlainRows),
      filtered_(memory, kLanes) {
    if (band_limited_) sinc_.build();
}

void BlockMixer::glide_columns(std::uint32_t first, std::uint32_t count) noexcept {
    for (std::uint32_t column = 0; column < pool_.columns; ++column) {
        kernels_.glide(pool_.before(column) + first, pool_.target(column) + first, blocks_left_ + first,
                       pool_.after(column) + first, count);
    }
    const float* const before = muffling_before_ + first;
    float* const after = pool_.after(pool_.columns - 1) + first;
    const float opening = opening_;
    for (std::size_t i = 0; i < count; ++i) after[i] = std::max(after[i], before[i] - opening);
}

void BlockMixer::mix(std::uint64_t now, Columns<float>& output) noexcept {
    now_ = now;
    blocks_left_ = pool_.blocks_left();
    muffling_before_ = pool_.before(pool_.columns - 1), muffling_after_ = pool_.after(pool_.columns - 1);
    args_.frames = frames_;
    args_.channels = pool_.feeds_lfe ? speakers_.channels : speakers_.ring.count;
    for (std::uint32_t speaker = 0; speaker < speakers_.channels; ++speaker) {
        args_.before[speaker] = pool_.before(speaker), args_.after[speaker] = pool_.after(speaker);
        args_.out[speaker] = output[speakers_.ring.channel[speaker]];
        std::fill_n(args_.out[speaker], frames_, 0.0f);
    }

    for (const auto& [first, count] : {std::pair{0U, pool_.live}, std::pair{pool_.first_fading, pool_.fading}}) {
        glide_columns(first, count);
        play_range(first, first + count);
    }
    flush_filtered();
    flush(in_rows_);
    flush(in_place_);
    pool_.end_block();
}

/// Most tracks, in most blocks, are steady and far from their clip's ends. Those are dealt with here.
void BlockMixer::play_range(std::uint32_t first, std::uint32_t end) noexcept {
    Track* const tracks = pool_.tracks.data();
    const float *const muffling_before = muffling_before_, *const muffling_after = muffling_after_;
    const std::uint32_t frames = frames_;
    MixInput* in_place = in_place_.end();
    for (std::uint32_t index = first; index < end; ++index) {
        Track& track = tracks[index];
        const Track& next = tracks[index + 1 < end ? index + 1 : 0];
        const bool filtered = muffling_before[index] + muffling_after[index] > 0;
        const Cursor cursor = track.cursor, step = track.step, after = cursor + step * frames;
        const bool whole_frames = step == kOneFrame && std::uint32_t(cursor) == 0;
        const SincTable* const table = band_limited_ && !whole_frames ? &sinc_.table(step) : nullptr;
        const std::int64_t reach = reach_of(table);
        if (cursor >> 32 < reach || (after >> 32) + reach >= track.steady_until || filtered != track.filtering)
            [[unlikely]] {
            in_place_.resize(std::size_t(in_place - in_place_.begin()));
            play(index, next, filtered);
            track.steady_until = steady_until(track, now_ + frames);
            track.steady_level = track.planned.level.to;
            in_place = in_place_.end();
            continue;
        }

        track.cursor = after;
        const float* samples = track.samples + (cursor >> 32);
        if (whole_frames && !filtered) {
            *in_place++ = {samples, index, track.steady_level, track.steady_level};
            continue;
        }
        float* const row = next_row(filtered);
        if (!whole_frames) {
            resampler_({samples, upcoming(next, row), row, std::uint64_t(step), std::uint32_t(cursor), frames, table});
            samples = row;
        }
        filtered ? add_filtered(index, samples) : add_row({row, index, track.steady_level, track.steady_level});
    }
    in_place_.resize(std::size_t(in_place - in_place_.begin()));
}

inline float* BlockMixer::next_row(bool filtered) noexcept {
    return filtered ? filter_.rows[filter_count_] : plain_rows_[in_rows_.size()];
}

inline void BlockMixer::add_row(const MixInput& input) noexcept {
    in_rows_.push(input);
    if (in_rows_.size() == kPlainRows) flush(in_rows_);
}

inline void BlockMixer::add_filtered(std::uint32_t index, const float* samples) noexcept {
    if (float* const row = next_row(true); samples != row) std::copy_n(samples, frames_, row);
    filter_tracks_[filter_count_] = index;
    if (++filter_count_ == kLanes) flush_filtered();
}

void BlockMixer::play(std::uint32_t index, const Track& next, bool filtered) noexcept {
    Track& track = pool_.tracks[index];
    if (track.start >= now_ + frames_) return;
    float* const row = next_row(filtered);

    const float* samples = nullptr;
    if (const Ring* ring = track.planned.source.ring; ring == nullptr) [[likely]] {
        if (track.step != track.planned.step) track.step = glide(track.step, track.planned.step, blocks_left_[index]);
        if (track.leaving_loop) leave_loop(track, frames_);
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
        add_filtered(index, samples);
        return;
    }
    track.filtering = false;
    const MixInput input = apply_level(index, samples, row);
    input.samples == row ? add_row(input) : void(in_place_.push(input));
}

/// Null once a one-shot has rung out.
inline const float* BlockMixer::read_clip(Track& track, const Track& next, float* row) noexcept {
    const Extent& extent = track.planned.source.extent;
    const Cursor cursor = track.start > now_ ? track.cursor - Cursor(track.start - now_) * track.step : track.cursor;
    if (!track.planned.looping && cursor >= extent.end() + ring_out(track.step)) return nullptr;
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
    for (std::uint32_t lane = 0; lane < filter_count_; ++lane) {
        const Track& track = pool_.tracks[filter_tracks_[lane]];
        filter_.band[lane] = track.band, filter_.low[lane] = track.low;
        filter_.octave[lane] = open_octave_ - muffling_after_[filter_tracks_[lane]];
    }
    // Spare lanes run too, and would otherwise filter their own output again and again.
    for (std::uint32_t lane = filter_count_; lane < round_up(filter_count_, kLanes / 2); ++lane) {
        filter_.band[lane] = filter_.low[lane] = 0, filter_.octave[lane] = open_octave_;
        std::fill_n(filter_.rows[lane], frames_, 0.0f);
    }
    kernels_.filter(filter_, filter_count_, frames_);
    for (std::uint32_t lane = 0; lane < filter_count_; ++lane) {
        Track& track = pool_.tracks[filter_tracks_[lane]];
        const bool resting = std::abs(filter_.band[lane]) + std::abs(filter_.low[lane]) < 1e-20f;
        track.band = resting ? 0 : filter_.band[lane], track.low = resting ? 0 : filter_.low[lane];
        filtered_.push(apply_level(filter_tracks_[lane], filter_.rows[lane], filter_.rows[lane]));
    }
    filter_count_ = 0;
    flush(filtered_);
}

void BlockMixer::flush(List<MixInput>& inputs) noexcept {
    kernels_.mix(args_, inputs.begin(), std::uint32_t(inputs.size()));
    inputs.clear();
}

}  // namespace earful::detail
