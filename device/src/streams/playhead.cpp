#include "playhead.hpp"

#include <algorithm>
#include <array>

namespace earful::detail {
namespace {

// A seek in a lossy file takes milliseconds, so a loop this short is played from memory.
constexpr std::uint64_t kShortLoopSamples = 65'536;

}  // namespace

Playhead::Playhead(Decoder& decoder, std::optional<LoopRegion> region)
    : decoder_(decoder), loop_(region.value_or(LoopRegion{0, kFileEnd})) {}

std::uint64_t Playhead::loop_end() const noexcept { return std::min(loop_.end, decoder_.frames().value_or(kFileEnd)); }

void Playhead::seek(std::uint64_t frame, bool looping) {
    position_ = frame;
    if (!looping) return;
    if (!decoder_.frames()) {  // only a read can tell whether this is past the end
        std::array<float, limits::kChannels> samples{};
        decoder_.read(frame, std::span(samples).first(decoder_.channels()));
    }
    const std::uint64_t end = loop_end();
    if (frame >= end && end > loop_.start) position_ = loop_.start + (frame - loop_.start) % (end - loop_.start);
}

void Playhead::keep_short_loop() {
    const std::uint64_t frames = loop_end() - loop_.start;
    if (!short_loop_.empty() || frames > kShortLoopSamples / decoder_.channels()) return;
    short_loop_.resize(static_cast<std::size_t>(frames) * decoder_.channels());
    if (decoder_.read(loop_.start, short_loop_) < frames) short_loop_.clear();
}

std::size_t Playhead::read_up_to(std::uint64_t end, std::span<float> interleaved) {
    const std::size_t channels = decoder_.channels();
    const std::uint64_t kept_end = loop_.start + short_loop_.size() / channels;
    const bool kept = position_ >= loop_.start && position_ < kept_end;
    if (kept) end = kept_end;
    // Reading on from the length that the file gives tests it, but jumping far past it would only waste time.
    if (position_ >= end || position_ > decoder_.frames().value_or(kFileEnd)) return 0;

    auto count = static_cast<std::size_t>(std::min<std::uint64_t>(interleaved.size() / channels, end - position_));
    if (kept) {
        std::copy_n(&short_loop_[(position_ - loop_.start) * channels], count * channels, interleaved.begin());
    } else {
        count = decoder_.read(position_, interleaved.first(count * channels));
    }
    position_ += count;
    return count;
}

std::size_t Playhead::read(std::span<float> interleaved, bool looping) {
    if (!looping) return read_up_to(kFileEnd, interleaved);
    const bool after_short_loop = !short_loop_.empty() && position_ >= loop_end();
    if (!after_short_loop) {
        const std::size_t count = read_up_to(loop_.end, interleaved);
        if (count > 0 || decoder_.fault() || loop_end() <= loop_.start) return count;
        keep_short_loop();
    }
    position_ = loop_.start;
    return read_up_to(loop_.end, interleaved);
}

}  // namespace earful::detail
