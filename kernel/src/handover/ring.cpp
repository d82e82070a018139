#include "handover/ring.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/checks.hpp"

namespace earful {
namespace detail {

Ring::Ring(Stream& owner, const StreamDef& def)
    : sample_rate(def.sample_rate),
      channels(def.channels),
      owner_(owner),
      capacity_(std::bit_ceil(def.capacity_frames)),
      samples_(or_default(def.memory), def.channels, capacity_) {}

std::size_t Ring::writable() const noexcept {
    const std::uint64_t released = released_.load(std::memory_order_acquire);
    return std::size_t(capacity_ - std::min(capacity_, written_.load(std::memory_order_relaxed) - released));
}

std::size_t Ring::write(std::span<const float> interleaved) noexcept {
    const std::size_t frames = std::min(interleaved.size() / channels, writable());
    if (frames == 0) return 0;
    const std::uint64_t first = written_.load(std::memory_order_relaxed);
    for (std::uint32_t channel = 0; channel < channels; ++channel) {
        float* const plane = samples_[channel];
        for (std::size_t i = 0; i < frames; ++i) {
            const float sample = interleaved[i * channels + channel];
            plane[(first + i) & (capacity_ - 1)] =
                std::isfinite(sample) ? std::clamp(sample, -limits::kSample, limits::kSample) : 0;
        }
    }
    finished_.store(false, std::memory_order_release);
    written_.store(first + frames, std::memory_order_release);
    return frames;
}

std::optional<std::uint64_t> Ring::take_seek() noexcept {
    const std::uint64_t request = requested_.load(std::memory_order_acquire);
    if (epoch_of(request) == epoch_of(served_.load(std::memory_order_relaxed))) return std::nullopt;
    finished_.store(false, std::memory_order_release);
    served_.store(stamp(epoch_of(request), written_.load(std::memory_order_relaxed)), std::memory_order_release);
    return frame_of(request);
}

void Ring::request_seek(std::uint64_t frame, PlannedStream& planned) noexcept {
    frame = std::min(frame, frame_of(~std::uint64_t{0}));
    planned.lead_in = std::uint32_t(std::min<std::uint64_t>(frame, kMaxReach));
    planned.epoch = std::uint16_t(epoch_of(requested_.load(std::memory_order_relaxed)) + 1);
    requested_.store(stamp(planned.epoch, frame - planned.lead_in), std::memory_order_release);
}

std::uint64_t Ring::played(std::uint16_t epoch) const noexcept {
    const std::uint64_t stamped = played_.load(std::memory_order_relaxed);
    return epoch_of(stamped) == epoch ? frame_of(stamped) : 0;
}

Ring::Supply Ring::look() noexcept {
    // In this order, the first two belong to the reader's epoch whenever the third does.
    const bool finished = finished_.load(std::memory_order_acquire);
    const std::uint64_t written = written_.load(std::memory_order_acquire);
    const std::uint64_t served = served_.load(std::memory_order_acquire);
    const bool current = epoch_of(served) == epoch_;
    readable_end_ = std::int64_t(current ? written : std::min(written, frame_of(served)));
    return {current, finished};
}

void Ring::jump(std::int64_t first, std::int64_t frame) noexcept {
    released_.store(std::uint64_t(first), std::memory_order_release);
    block_.frame = seek_frame_ = frame, block_.fraction = 0;
    starved_ = false;
}

void Ring::pass_block(const Pace& pace) noexcept {
    if (!block_.sounding) return;
    const Cursor moved = block_.fraction + block_.step * pace.block_frames;
    block_.frame += moved >> 32, block_.fraction = std::uint32_t(moved);
    const std::int64_t oldest = std::min(block_.frame - kMaxReach, readable_end_);
    if (oldest > std::int64_t(released_.load(std::memory_order_relaxed))) {
        released_.store(std::uint64_t(oldest), std::memory_order_release);
    }
    block_.sounding = false;
}

/// A new playback or a seek takes effect only in silence, after what was playing has faded out.
void Ring::follow(const PlannedStream& planned, bool offline) noexcept {
    if (level_ > 0) return;
    if (planned.run != block_.run) {
        block_.run = planned.run, fresh_ = true, starved_ = false;
        block_.fraction = 0, block_.frame = seek_frame_ = std::min(block_.frame, std::max(readable_end_, seek_frame_));
    }
    if (planned.epoch == epoch_) return;
    if (offline) owner_.catch_up();
    const std::uint64_t served = served_.load(std::memory_order_acquire);
    if (epoch_of(served) != planned.epoch) return;
    epoch_ = planned.epoch;
    jump(std::int64_t(frame_of(served)), std::int64_t(frame_of(served)) + planned.lead_in);
}

void Ring::begin_block(const PlannedStream& planned, std::uint64_t now, const Pace& pace, float blocks_left,
                       bool offline) noexcept {
    block_start_ = now;
    pass_block(pace);
    follow(planned, offline);

    // It plays on only while it has enough for this block and a whole fade after it; twice that must fit in the ring.
    const std::uint32_t fade = pace.fade_blocks();
    const std::int64_t frames_ahead = std::int64_t{fade + 1} * pace.block_frames + 8;
    const Cursor fastest = (Cursor(capacity_ - kMaxReach) / 2 - 32) * kOneFrame / frames_ahead;
    const Cursor last_step = block_.step;
    block_.step = glide(block_.step, std::min(planned.step, fastest), level_ > 0 ? blocks_left : 1);
    const std::int64_t needed = (((frames_ahead * block_.step) >> 32) + 16) * (starved_ ? 2 : 1);

    bool wanted = planned.running && planned.run == block_.run && planned.epoch == epoch_ &&
                  planned.start < now + pace.block_frames;
    Supply supply = look();
    // A loop's ring is kept full, so that how far it is decoded when the loop is left does not depend on a thread.
    if (offline && (looping() || (wanted && !supply.finished && readable_end_ - block_.frame < needed))) {
        owner_.catch_up();
        supply = look();
    }
    wanted = wanted && supply.current;
    const std::int64_t left = readable_end_ - block_.frame;
    if (wanted && supply.finished && left <= (fresh_ ? 0 : -(ring_out(block_.step) >> 32))) {  // and has rung out
        drained_run_.store(block_.run, std::memory_order_release);
        jump(readable_end_, readable_end_);
        level_ = 0, fresh_ = true;
        return;
    }

    const bool playing = wanted && (supply.finished || left >= needed);
    if (wanted && !playing && level_ > 0 && !starved_) {
        starved_ = true;
        starvations_.fetch_add(1, std::memory_order_relaxed);
    }
    if (!playing) block_.step = std::min(block_.step, last_step);  // the frames held back last only at that speed
    if (playing && fresh_) {
        const Cursor lead = planned.start > now ? Cursor(planned.start - now) * block_.step : 0;
        block_.frame += -lead >> 32, block_.fraction = std::uint32_t(-lead);
        level_ = planned.fading && planned.start < now ? 0 : fade, fresh_ = false;
    }
    starved_ = starved_ && !playing;
    block_.sounding = playing || level_ > 0;
    block_.level_before = float(level_) / float(fade);
    level_ = playing ? std::min(level_ + 1, fade) : level_ - std::min(level_, 1U);
    block_.level_after = float(level_) / float(fade);

    const std::int64_t reached =
        block_.frame + (block_.sounding ? (block_.fraction + block_.step * pace.block_frames) >> 32 : 0);
    played_.store(stamp(epoch_, std::uint64_t(std::max<std::int64_t>(reached - seek_frame_, 0))),
                  std::memory_order_relaxed);
}

void Ring::wind_down(std::uint64_t now, const Pace& pace) noexcept {
    if (block_start_ != now)
        begin_block({.step = block_.step, .run = block_.run, .epoch = epoch_}, now, pace, 1, false);
}

void Ring::read(std::uint32_t channel, std::int64_t first, std::int64_t count, float* out) const noexcept {
    const std::int64_t last = first + count;
    const std::int64_t begin = std::clamp(std::int64_t(released_.load(std::memory_order_relaxed)), first, last);
    const std::int64_t end = std::clamp(readable_end_, begin, last);
    const auto offset = std::int64_t(std::uint64_t(begin) & (capacity_ - 1));
    const std::int64_t before_wrap = std::min(end - begin, std::int64_t(capacity_) - offset);
    out = std::fill_n(out, begin - first, 0.0f);
    out = std::copy_n(samples_[channel] + offset, before_wrap, out);
    out = std::copy_n(samples_[channel], end - begin - before_wrap, out);
    std::fill_n(out, last - end, 0.0f);
}

}  // namespace detail

Stream::Stream(const StreamDef& def) {
    detail::require_within("sample_rate", def.sample_rate, limits::kMinClipRate, limits::kMaxClipRate);
    detail::require_within("channels", def.channels, 1, limits::kChannels);
    detail::require_within("capacity_frames", def.capacity_frames, 4'096, 16'777'216);
    ring_ = std::allocate_shared<detail::Ring>(std::pmr::polymorphic_allocator<>(detail::or_default(def.memory)), *this,
                                               def);
}

Stream::~Stream() = default;

std::size_t Stream::write(std::span<const float> interleaved) noexcept { return ring_->write(interleaved); }
std::size_t Stream::writable_frames() const noexcept { return ring_->writable(); }
void Stream::finish() noexcept { ring_->finish(); }
void Stream::fail() noexcept { ring_->finish(); }
std::uint32_t Stream::sample_rate() const noexcept { return ring_->sample_rate; }
std::uint32_t Stream::channels() const noexcept { return ring_->channels; }
std::uint64_t Stream::starvations() const noexcept { return ring_->starvations(); }
std::optional<std::uint64_t> Stream::take_seek() noexcept { return ring_->take_seek(); }
bool Stream::looping() const noexcept { return ring_->looping(); }

}  // namespace earful
