// What a stream's producer and the scene do to a ring.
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
      memory_(or_default(def.memory)),
      capacity_(std::bit_ceil(def.capacity_frames)),
      held_channels_(def.channels) {
    if (channels > 0) samples_.emplace(memory_, channels, capacity_);
}

std::size_t Ring::writable() const noexcept {
    const std::uint64_t released =
        std::max(released_.load(std::memory_order_acquire), cleared_while_unbound_.load(std::memory_order_relaxed));
    return std::size_t(capacity_ - std::min(capacity_, written_.load(std::memory_order_relaxed) - released));
}

std::size_t Ring::write(std::span<const float> interleaved) noexcept {
    if (!samples_) return 0;
    const std::size_t frames = std::min(interleaved.size() / held_channels_, writable());
    if (frames == 0) return 0;
    const std::uint64_t first = written_.load(std::memory_order_relaxed);
    for (std::uint32_t channel = 0; channel < held_channels_; ++channel) {
        float* const plane = (*samples_)[channel];
        for (std::size_t i = 0; i < frames; ++i) {
            const float sample = interleaved[i * held_channels_ + channel];
            plane[(first + i) & (capacity_ - 1)] = std::abs(sample) <= limits::kSample ? sample : 0;
        }
    }
    if (held_channels_ > 1) judge_polarity(first, frames);
    finished_.store(false, std::memory_order_release);
    written_.store(first + frames, std::memory_order_release);
    return frames;
}

void Ring::judge_polarity(std::uint64_t first, std::size_t frames) noexcept {
    const float* const planes = (*samples_)[0];
    const auto stride = std::size_t((*samples_)[1] - planes);
    const auto start = std::size_t(first & (capacity_ - 1));
    const std::size_t before_wrap = std::min(frames, std::size_t(capacity_) - start);
    polarity_.add(planes + start, stride, before_wrap);
    polarity_.add(planes, stride, frames - before_wrap);
    inverted_.store(polarity_.inverted_so_far(inverted_channels()), std::memory_order_relaxed);
}

void Ring::forget_polarity() noexcept {
    polarity_ = Polarity(held_channels_);
    inverted_.store(0, std::memory_order_relaxed);
}

void Ring::finish(bool failed) noexcept {
    failed_.store(failed, std::memory_order_relaxed);
    finished_.store(true, std::memory_order_release);
}

void Ring::clear() noexcept {
    forget_polarity();
    const std::uint64_t written = written_.load(std::memory_order_relaxed);
    // In this order, a mixer that is given the ring later sees `cleared_` before it reads a frame.
    cleared_.store(written);
    if (!bound_.load()) cleared_while_unbound_.store(written, std::memory_order_relaxed);
}

std::optional<std::uint64_t> Ring::take_seek() noexcept {
    const std::uint64_t request = requested_.load(std::memory_order_acquire);
    const std::uint64_t served = served_.load(std::memory_order_relaxed);
    const std::uint64_t written = written_.load(std::memory_order_relaxed);
    if (epoch_of(request) != epoch_of(served)) {
        forget_polarity();  // it may be another file
        failed_.store(false, std::memory_order_relaxed);
        finished_.store(false, std::memory_order_release);
        served_.store(stamp(epoch_of(request), written), std::memory_order_release);
        exit_served_.store(kNoExit, std::memory_order_release);
        return frame_of(request);
    }

    // The passes that were written beyond the last one are taken back. The mixer reads none of them meanwhile.
    const std::uint64_t exit = exit_.load(std::memory_order_acquire);
    const bool due = exit != kNoExit && epoch_of(exit) == epoch_of(served) && written >= frame_of(exit);
    if (!due || exit == exit_served_.load(std::memory_order_relaxed)) return std::nullopt;
    failed_.store(false, std::memory_order_relaxed);
    finished_.store(false, std::memory_order_release);
    written_.store(frame_of(exit), std::memory_order_release);
    exit_served_.store(exit, std::memory_order_release);
    return loop_end_.load(std::memory_order_relaxed);
}

bool Ring::looping() const noexcept {
    return looping_.load(std::memory_order_relaxed) && exit_served_.load(std::memory_order_relaxed) == kNoExit;
}

const StreamSource* Ring::take_source() {
    const StreamSource* const source = source_.load();
    if (source == nullptr) {
        if (!bound_.load()) samples_.reset();
    } else if (!samples_ || held_channels_ != source->channels()) {
        held_channels_ = source->channels();
        forget_polarity();
        samples_.emplace(memory_, held_channels_, capacity_);
    }
    return source;
}

void Ring::request_seek(PlannedStream& planned, bool looping) noexcept {
    planned.origin = std::min(planned.origin, frame_of(UINT64_MAX));
    planned.lead_in = std::uint32_t(std::min<std::uint64_t>(planned.origin, kMaxReach));
    planned.epoch = std::uint16_t(epoch_of(requested_.load(std::memory_order_relaxed)) + 1);
    looping_.store(looping, std::memory_order_relaxed);
    requested_.store(stamp(planned.epoch, planned.origin - planned.lead_in), std::memory_order_release);
}

std::optional<double> Ring::cursor_since(std::uint32_t run) const noexcept {
    if (std::int32_t(cursor_run_.load(std::memory_order_acquire) - run) < 0) return std::nullopt;
    return cursor_.load(std::memory_order_relaxed);
}

}  // namespace detail

Stream::Stream(const StreamDef& def) {
    detail::require_within("sample_rate", def.sample_rate, limits::kMinClipRate, limits::kMaxClipRate);
    detail::require_within("channels", def.channels, 1, limits::kChannels);
    detail::require_within("capacity_frames", def.capacity_frames, 4'096, 16'777'216);
    ring_ = std::allocate_shared<detail::Ring>(std::pmr::polymorphic_allocator<>(detail::or_default(def.memory)), *this,
                                               def);
}

Stream::Stream(Pooled /*tag*/) : ring_(std::make_shared<detail::Ring>(*this, StreamDef{.channels = 0})) {}

Stream::~Stream() = default;

std::size_t Stream::write(std::span<const float> interleaved) noexcept { return ring_->write(interleaved); }
std::size_t Stream::writable_frames() const noexcept { return ring_->writable(); }
void Stream::finish() noexcept { ring_->finish(false); }
void Stream::fail() noexcept { ring_->finish(true); }
void Stream::clear() noexcept {
    if (!seekable()) ring_->clear();
}
std::uint32_t Stream::sample_rate() const noexcept { return ring_->sample_rate; }
std::uint32_t Stream::channels() const noexcept { return ring_->channels; }
std::uint64_t Stream::starvations() const noexcept { return ring_->starvations(); }
std::optional<std::uint64_t> Stream::take_seek() noexcept { return ring_->take_seek(); }
bool Stream::looping() const noexcept { return ring_->looping(); }
const StreamSource* Stream::take_source() { return ring_->take_source(); }

StreamSource::~StreamSource() = default;

}  // namespace earful
