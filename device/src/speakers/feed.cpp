#include "feed.hpp"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace earful::detail {

Feed::Feed(Engine& engine)
    : mixer_(engine.mixer()),
      channels_(engine.channels()),
      fade_frames_(engine.sample_rate() / 200),
      level_(fade_frames_) {
    if (!mixer_.try_claim()) {
        throw std::logic_error("the engine is already being rendered: close its other Speakers, or let render finish");
    }
}

Feed::~Feed() { mixer_.release_claim(); }

bool Feed::render(std::span<float> interleaved, bool leaving) noexcept {
    const bool falling = leaving || paused_;
    const std::uint32_t target = falling ? 0 : fade_frames_;
    const std::size_t audible =
        falling ? std::min(interleaved.size(), std::size_t{level_} * channels_) : interleaved.size();
    if (audible > 0) mixer_.render(interleaved.first(audible));
    std::ranges::fill(interleaved.subspan(audible), 0.0f);

    for (std::size_t at = 0; at < audible && level_ != target; at += channels_) {
        level_ = falling ? level_ - 1 : level_ + 1;
        const float gain = static_cast<float>(level_) / static_cast<float>(fade_frames_);
        for (float& sample : interleaved.subspan(at, channels_)) sample *= gain;
    }
    return level_ == 0;
}

void Feed::discard(std::uint64_t frames) noexcept {
    level_ = 0;
    if (paused_) return;
    std::array<float, 4'096> scratch{};
    while (frames > 0) {
        const auto count = static_cast<std::size_t>(std::min<std::uint64_t>(frames, scratch.size() / channels_));
        mixer_.render(std::span(scratch).first(count * channels_));
        frames -= count;
    }
}

}  // namespace earful::detail
