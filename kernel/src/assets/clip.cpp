#include "earful/clip.hpp"

#include <algorithm>
#include <array>

#include "assets/clip_data.hpp"
#include "base/checks.hpp"
#include "earful/clip_builder.hpp"

namespace earful {
namespace {

/// `def` has been checked.
std::size_t whole_frames(std::size_t samples, const ClipDef& def) {
    if (samples % def.channels != 0) detail::reject("samples", "their number must be a multiple of the channels");
    return samples / def.channels;
}

template <class Sample>
std::span<const Sample> plane_of(const detail::ClipData& data, std::size_t index, std::size_t frames) {
    return {static_cast<const Sample*>(data.samples) + index * frames, frames};
}

}  // namespace

Clip::Clip(std::span<const float> interleaved, const ClipDef& def) {
    ClipBuilder builder(def);
    builder.reserve(whole_frames(interleaved.size(), def));
    builder.append(interleaved);
    if (builder.rewind_to_rescale()) builder.append(interleaved);
    *this = builder.finish();
}

Clip Clip::from_pcm16(std::span<const std::int16_t> interleaved, const ClipDef& def) {
    ClipBuilder builder(def);
    builder.reserve(whole_frames(interleaved.size(), def));
    std::array<float, 2048> piece{};
    while (!interleaved.empty()) {
        const std::size_t count = std::min(interleaved.size(), piece.size() / def.channels * def.channels);
        for (std::size_t i = 0; i < count; ++i) piece[i] = float(interleaved[i]) * detail::kPcm16Scale;
        builder.append(std::span(piece).first(count));
        interleaved = interleaved.subspan(count);
    }
    return builder.finish();
}

std::span<const float> Clip::channel(std::uint32_t index) const noexcept {
    if (data_ == nullptr || index >= channels_ || storage_ != ClipStorage::float32) return {};
    return plane_of<float>(*data_, index, frames_);
}

std::span<const std::int16_t> Clip::channel_int16(std::uint32_t index) const noexcept {
    if (data_ == nullptr || index >= channels_ || storage_ != ClipStorage::int16) return {};
    return plane_of<std::int16_t>(*data_, index, frames_);
}

std::size_t Clip::read(std::uint32_t channel, std::uint64_t first, std::span<float> out) const noexcept {
    const auto copy = [&](auto samples) -> std::size_t {
        if (first >= samples.size()) return 0;
        const std::size_t count = std::min(out.size(), samples.size() - std::size_t(first));
        for (std::size_t i = 0; i < count; ++i) out[i] = float(samples[std::size_t(first) + i]) * scale_;
        return count;
    };
    return storage_ == ClipStorage::int16 ? copy(channel_int16(channel)) : copy(this->channel(channel));
}

float Clip::loudest_from(std::uint64_t frame) const noexcept {
    return data_ != nullptr ? data_->envelope.loudest_from(frame) : 1;
}

std::uint64_t Clip::next_drop(std::uint64_t frame) const noexcept {
    return data_ != nullptr ? data_->envelope.next_drop(frame, frames_) : frames_;
}

}  // namespace earful
