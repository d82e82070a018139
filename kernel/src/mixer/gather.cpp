#include "mixer/gather.hpp"

#include <algorithm>
#include <cassert>

#include "assets/speaker_map.hpp"

namespace earful::detail {
namespace {

/// copy(from, count, to) brings samples out of the clip, and returns the end of what it wrote.
template <class Sample, class Out, class Copy>
void unroll(const Sample* samples, const Extent& extent, const Stretch& stretch, Out* out, Copy copy) {
    Out* const end = out + stretch.count;
    const std::int64_t limit = stretch.looping ? extent.loop_end : extent.frames;
    if (stretch.first < 0) out = std::fill_n(out, std::min(-stretch.first, stretch.count), Out{0});
    const auto played = std::uint64_t(std::max<std::int64_t>(stretch.first, 0));
    const auto first = std::int64_t(extent.fold(played, stretch.looping));
    out = copy(samples + first, std::min<std::int64_t>(limit - first, end - out), out);
    if (!stretch.looping) {
        std::fill(out, end, Out{0});
        return;
    }
    // Doubling keeps a loop of a few frames as cheap as a long one.
    const Out* const pass = out;
    out = copy(samples + extent.loop_start, std::min<std::int64_t>(extent.loop_frames(), end - out), out);
    while (out < end) out = std::copy_n(pass, std::min(out - pass, end - out), out);
}

template <class Sample>
void unroll(const Sample* samples, const Extent& extent, const Stretch& stretch, Sample* out) {
    unroll(samples, extent, stretch, out,
           [](const Sample* from, std::int64_t count, Sample* to) { return std::copy_n(from, count, to); });
}

/// Of a downmix, whose `samples` are its first channel's.
template <class Sample>
const Sample* channel_of(const Source& source, std::uint32_t channel) {
    return static_cast<const Sample*>(source.samples) + std::size_t{channel} * source.extent.frames;
}

/// Where they lie, if they lie side by side, and otherwise in `room`.
template <class Sample>
const Sample* frames_of(const Source& source, std::uint32_t channel, const Stretch& stretch, Sample* room) {
    const Sample* const samples = channel_of<Sample>(source, channel);
    const std::int64_t limit = stretch.looping ? source.extent.loop_end : source.extent.frames;
    if (stretch.first >= 0 && stretch.first + stretch.count <= limit) return samples + stretch.first;
    unroll(samples, source.extent, stretch, room);
    return room;
}

void unroll_widened(const Kernels& kernels, const Source& source, std::uint32_t channel, const Stretch& stretch,
                    float* out) {
    unroll(channel_of<std::int16_t>(source, channel), source.extent, stretch, out,
           [&](const std::int16_t* from, std::int64_t count, float* to) {
               kernels.widen(from, from, source.scale, to, std::size_t(count));
               return to + count;
           });
}

bool is_inverted(const Source& source, std::uint32_t channel) { return (source.inverted >> channel & 1) != 0; }

void gather_downmix(const Kernels& kernels, const Source& source, const Stretch& stretch, float* out, float* spare) {
    const auto floats_of = [&](std::uint32_t channel, float* room) -> const float* {
        if (source.ring != nullptr) {
            source.ring->read(channel, stretch.first, stretch.count, room);
        } else if (source.int16) {
            unroll_widened(kernels, source, channel, stretch, room);
        } else {
            return frames_of(source, channel, stretch, room);
        }
        return room;
    };
    const std::int64_t count = stretch.count;
    const std::uint32_t lfe = lfe_channel(source.channels);
    const float weight = 1.0f / float(source.channels - (lfe < source.channels ? 1 : 0));
    const float* const left = floats_of(0, out);
    const float* const right = floats_of(1, spare);
    if (is_inverted(source, 1)) {
        for (std::int64_t i = 0; i < count; ++i) out[i] = (left[i] - right[i]) * weight;
    } else {
        for (std::int64_t i = 0; i < count; ++i) out[i] = (left[i] + right[i]) * weight;
    }
    for (std::uint32_t channel = 2; channel < source.channels; ++channel) {
        if (channel == lfe) continue;
        const float* const samples = floats_of(channel, spare);
        const float signed_weight = is_inverted(source, channel) ? -weight : weight;
        for (std::int64_t i = 0; i < count; ++i) out[i] += samples[i] * signed_weight;
    }
}

}  // namespace

void gather(const Kernels& kernels, const Source& source, const Stretch& stretch, float* out, float* spare) noexcept {
    if (source.channel == kDownmix) {
        gather_downmix(kernels, source, stretch, out, spare);
    } else if (source.ring != nullptr) {
        source.ring->read(source.channel, stretch.first, stretch.count, out);
    } else if (source.int16) {
        unroll_widened(kernels, source, 0, stretch, out);
    } else {
        unroll(static_cast<const float*>(source.samples), source.extent, stretch, out);
    }
}

void gather(const Source& source, const Stretch& stretch, std::int16_t* out, std::int16_t* spare) noexcept {
    assert(gathers_int16(source));
    if (source.channel != kDownmix) {
        unroll(static_cast<const std::int16_t*>(source.samples), source.extent, stretch, out);
        return;
    }
    // Each is halved first, and the carry put back, so that all stays within 16-bit lanes.
    const std::int64_t count = stretch.count;
    const std::int16_t* const left = frames_of(source, 0, stretch, out);
    const std::int16_t* const right = frames_of(source, 1, stretch, spare);
    const auto mean = [](int a, int b) { return std::int16_t((a >> 1) + (b >> 1) + (a & b & 1)); };
    const auto half_difference = [](int a, int b) { return std::int16_t((a >> 1) - (b >> 1) - (~a & b & 1)); };
    if (is_inverted(source, 1)) {
        std::transform(left, left + count, right, out, half_difference);
    } else {
        std::transform(left, left + count, right, out, mean);
    }
}

}  // namespace earful::detail
