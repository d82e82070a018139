#include "earful/clip.hpp"

#include <string>

#include "base/checks.hpp"
#include "base/column.hpp"

namespace earful {
namespace {

using detail::reject;

void check(std::span<const float> interleaved, const ClipDef& def) {
    detail::require_within("sample_rate", def.sample_rate, limits::kMinClipRate, limits::kMaxClipRate);
    detail::require_within("channels", def.channels, 1, limits::kChannels);
    if (interleaved.empty()) reject("samples", "a clip cannot be empty");
    if (interleaved.size() % def.channels != 0) reject("samples", "their number must be a multiple of the channels");
    const std::size_t frames = interleaved.size() / def.channels;
    if (interleaved.size_bytes() > def.max_bytes) {
        reject("samples", std::to_string(interleaved.size_bytes()) + " bytes are more than max_bytes, " +
                              std::to_string(def.max_bytes) + "; raise it, or use a stream");
    }
    detail::require_within("the number of frames", double(frames), 1, limits::kClipFrames);
    if (def.loop_region && (def.loop_region->start >= def.loop_region->end || def.loop_region->end > frames)) {
        reject("loop_region", "needs start < end <= the clip's " + std::to_string(frames) + " frames, not (" +
                                  std::to_string(def.loop_region->start) + ", " + std::to_string(def.loop_region->end) +
                                  ")");
    }
    for (std::size_t i = 0; i < interleaved.size(); ++i) {
        if (std::abs(interleaved[i]) <= limits::kSample) continue;
        reject("samples: frame " + std::to_string(i / def.channels), "must be finite and within 1e6", interleaved[i]);
    }
}

}  // namespace

Clip::Clip(std::span<const float> interleaved, const ClipDef& def)
    : sample_rate_(def.sample_rate), channels_(def.channels), loop_region_(def.loop_region) {
    check(interleaved, def);
    frames_ = std::uint32_t(interleaved.size() / channels_);
    std::pmr::memory_resource* const memory = detail::or_default(def.memory);
    const auto planes = std::allocate_shared<detail::Column<float>>(std::pmr::polymorphic_allocator<>(memory), memory,
                                                                    interleaved.size());
    for (std::size_t channel = 0; channel < channels_; ++channel) {
        float* const plane = planes->data() + channel * frames_;
        for (std::size_t frame = 0; frame < frames_; ++frame) plane[frame] = interleaved[frame * channels_ + channel];
    }
    samples_ = std::shared_ptr<const float>(planes, planes->data());
}

std::span<const float> Clip::channel(std::uint32_t index) const noexcept {
    if (samples_ == nullptr || index >= channels_) return {};
    return {samples_.get() + std::size_t{index} * frames_, frames_};
}

}  // namespace earful
