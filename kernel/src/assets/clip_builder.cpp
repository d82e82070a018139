#include "earful/clip_builder.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <string>
#include <utility>

#include "assets/clip_data.hpp"
#include "assets/polarity.hpp"
#include "base/checks.hpp"
#include "base/column.hpp"

namespace earful {
namespace {

using detail::reject;

constexpr float kLargestInt16 = 32767;
constexpr float kFaintestPeak = 1e-20f;  // keeps the scale, and the mixer's products with it, normal numbers

/// Magnitudes are ordered as their bits are, with NaN on top, and integers can be compared side by side.
float peak_of(std::span<const float> samples) {
    std::int32_t peak = 0;
    for (const float sample : samples) peak = std::max(peak, std::bit_cast<std::int32_t>(sample) & INT32_MAX);
    return std::bit_cast<float>(peak);
}

bool is_pcm16(std::span<const float> samples) {
    std::uint32_t strays = 0;
    for (const float sample : samples) {
        const float steps = sample / detail::kPcm16Scale;
        strays |= std::uint32_t(steps > kLargestInt16) | std::uint32_t(float(std::int32_t(steps)) != steps);
    }
    return strays == 0;
}

float scale_to_fit(float peak) { return std::max(peak, kFaintestPeak) / kLargestInt16; }

template <class Sample, class Convert>
void deinterleave(std::span<const float> from, std::size_t channels, Sample* to, std::size_t stride, Convert convert) {
    const std::size_t frames = from.size() / channels;
    for (std::size_t channel = 0; channel < channels; ++channel) {
        Sample* const plane = to + channel * stride;
        for (std::size_t frame = 0; frame < frames; ++frame) plane[frame] = convert(from[frame * channels + channel]);
    }
}

void copy_planes(const void* from, std::size_t from_stride, void* to, std::size_t to_stride, std::size_t planes,
                 std::size_t bytes) {
    for (std::size_t plane = 0; plane < planes; ++plane) {
        std::memmove(static_cast<std::byte*>(to) + plane * to_stride,
                     static_cast<const std::byte*>(from) + plane * from_stride, bytes);
    }
}

std::uint8_t inverted_channels_of(const Clip& clip) {
    detail::Polarity polarity(clip.channels());
    const auto add = [&](auto first) { polarity.add(first.data(), first.size(), first.size()); };
    clip.storage() == ClipStorage::int16 ? add(clip.channel_int16(0)) : add(clip.channel(0));
    return polarity.inverted();
}

}  // namespace

ClipBuilder::ClipBuilder(const ClipDef& def) : def_(def) {
    detail::require_within("sample_rate", def.sample_rate, limits::kMinClipRate, limits::kMaxClipRate);
    detail::require_within("channels", def.channels, 1, limits::kChannels);
    if (def.storage != ClipStorage::float32 && def.storage != ClipStorage::int16)
        reject("storage", "must be float32 or int16");
    def_.memory = detail::or_default(def.memory);
}

void ClipBuilder::require_room(std::uint64_t frames) const {
    const std::uint64_t frame_bytes = std::uint64_t{def_.channels} * sample_bytes(def_.storage);
    if (frames > def_.max_bytes / frame_bytes && frames <= UINT64_MAX / frame_bytes) {
        reject("samples", std::to_string(frames * frame_bytes) + " bytes are more than max_bytes, " +
                              std::to_string(def_.max_bytes) + "; raise it, or use a stream");
    }
    if (frames > 0) detail::require_within("the number of frames", double(frames), 1, limits::kClipFrames);
    if (frames > SIZE_MAX / frame_bytes) throw std::bad_alloc();
}

void ClipBuilder::reserve(std::uint64_t frames) {
    require_room(frames);
    if (frames > capacity_ && pass_ != Pass::measuring) move_to(frames);
}

void ClipBuilder::move_to(std::uint64_t capacity) {
    const std::size_t bytes = sample_bytes(def_.storage);
    auto moved = std::allocate_shared<detail::ClipData>(std::pmr::polymorphic_allocator<>(def_.memory), def_.memory,
                                                        std::size_t(capacity) * def_.channels * bytes);
    if (frames_ > 0) {
        copy_planes(data_->samples, capacity_ * bytes, moved->samples, capacity * bytes, def_.channels,
                    frames_ * bytes);
    }
    data_ = std::move(moved);
    capacity_ = capacity;
}

void ClipBuilder::append(std::span<const float> interleaved) {
    if (interleaved.size() % def_.channels != 0) reject("samples", "their number must be a multiple of the channels");
    if (interleaved.empty()) return;
    const std::uint64_t frames = frames_ + interleaved.size() / def_.channels;
    require_room(frames);
    const float peak = peak_of(interleaved);
    if (!(peak <= limits::kSample)) {
        const auto bad = std::ranges::find_if(interleaved, [](float x) { return !(std::abs(x) <= limits::kSample); });
        const std::uint64_t frame = frames_ + std::size_t(bad - interleaved.begin()) / def_.channels;
        reject("samples: frame " + std::to_string(frame), "must be finite and within 1e6", *bad);
    }

    if (pass_ == Pass::exact && def_.storage == ClipStorage::int16 && (peak > 1 || !is_pcm16(interleaved))) {
        pass_ = Pass::measuring;
    }
    if (pass_ != Pass::measuring) {
        const std::uint64_t most = def_.max_bytes / def_.channels / sample_bytes(def_.storage);
        if (frames > capacity_) move_to(std::max(frames, std::min(2 * capacity_, most)));
        store(interleaved);
    }
    if (pass_ != Pass::rescaling) peak_ = std::max(peak_, peak);
    frames_ = frames;
}

void ClipBuilder::store(std::span<const float> interleaved) {
    if (def_.storage == ClipStorage::float32) {
        float* const to = static_cast<float*>(data_->samples) + frames_;
        deinterleave(interleaved, def_.channels, to, capacity_, [](float sample) { return sample; });
        return;
    }
    std::int16_t* const to = static_cast<std::int16_t*>(data_->samples) + frames_;
    if (pass_ == Pass::exact) {
        deinterleave(interleaved, def_.channels, to, capacity_,
                     [](float sample) { return std::int16_t(sample / detail::kPcm16Scale); });
        return;
    }
    // The clamp is for a source that gives other samples the second time.
    const double steps_per_unit = 1 / double(scale_to_fit(peak_));
    deinterleave(interleaved, def_.channels, to, capacity_, [&](float sample) {
        const double steps = std::clamp<double>(sample * steps_per_unit, -kLargestInt16, kLargestInt16);
        return std::int16_t(steps + std::copysign(0.5, steps));
    });
}

bool ClipBuilder::rewind_to_rescale() {
    if (pass_ != Pass::measuring) return false;
    pass_ = Pass::rescaling;
    const std::uint64_t frames = std::exchange(frames_, 0);
    if (frames != capacity_) {
        data_.reset();
        capacity_ = 0;
        move_to(frames);
    }
    return true;
}

Clip ClipBuilder::finish() {
    if (frames_ == 0) reject("samples", "a clip cannot be empty");
    if (pass_ == Pass::measuring) reject("samples", "must be appended again, after rewind_to_rescale");
    if (const auto& loop = def_.loop_region; loop && (loop->start >= loop->end || loop->end > frames_)) {
        reject("loop_region", "needs start < end <= the clip's " + std::to_string(frames_) + " frames, not (" +
                                  std::to_string(loop->start) + ", " + std::to_string(loop->end) + ")");
    }
    // A little spare room is cheaper than a second copy.
    const std::size_t bytes = sample_bytes(def_.storage);
    if (capacity_ - frames_ > frames_ / 16) {
        move_to(frames_);
    } else if (capacity_ > frames_) {
        copy_planes(data_->samples, capacity_ * bytes, data_->samples, frames_ * bytes, def_.channels, frames_ * bytes);
        capacity_ = frames_;
    }

    Clip clip;
    clip.data_ = data_;
    clip.sample_rate_ = def_.sample_rate;
    clip.channels_ = def_.channels;
    clip.frames_ = std::uint32_t(frames_);
    clip.loop_region_ = def_.loop_region;
    clip.storage_ = def_.storage;
    if (def_.storage == ClipStorage::int16)
        clip.scale_ = pass_ == Pass::exact ? detail::kPcm16Scale : scale_to_fit(peak_);
    clip.inverted_channels_ = inverted_channels_of(clip);
    data_->envelope = detail::Envelope(clip, def_.memory);

    data_.reset();
    capacity_ = 0;
    frames_ = 0;
    pass_ = Pass::exact;
    peak_ = 0;
    return clip;
}

}  // namespace earful
