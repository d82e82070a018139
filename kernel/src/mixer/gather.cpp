#include "mixer/gather.hpp"

#include <algorithm>

#include "assets/speaker_map.hpp"

namespace earful::detail {
namespace {

void unroll(const float* samples, const Extent& extent, bool looping, std::int64_t first, std::int64_t count,
            float* out) {
    float* const end = out + count;
    const std::int64_t limit = looping ? extent.loop_end : extent.frames;
    if (first < 0) {
        out = std::fill_n(out, std::min(-first, count), 0.0f);
        first = 0;
    }
    first = std::int64_t(extent.fold(std::uint64_t(first), looping));
    out = std::copy_n(samples + first, std::min(limit - first, end - out), out);
    if (!looping) {
        std::fill(out, end, 0.0f);
        return;
    }
    // Doubling keeps a loop of a few frames as cheap as a long one.
    const float* const pass = out;
    out = std::copy_n(samples + extent.loop_start, std::min<std::int64_t>(extent.loop_frames(), end - out), out);
    while (out < end) out = std::copy_n(pass, std::min(out - pass, end - out), out);
}

}  // namespace

void gather(const Source& source, bool looping, std::int64_t first, std::int64_t count, float* out,
            float* spare) noexcept {
    const std::int64_t frames = source.extent.frames;
    const std::int64_t limit = looping ? source.extent.loop_end : frames;
    const auto read = [&](std::uint32_t channel, const float* samples, float* into) {
        if (source.ring != nullptr) {
            source.ring->read(channel, first, count, into);
        } else {
            unroll(samples, source.extent, looping, first, count, into);
        }
    };
    if (source.channel != kDownmix) {
        read(source.channel, source.samples, out);
        return;
    }

    const auto plane = [&](std::uint32_t channel, float* into) -> const float* {
        const float* const samples = source.samples + channel * frames;
        if (source.ring == nullptr && first >= 0 && first + count <= limit) return samples + first;
        read(channel, samples, into);
        return into;
    };
    const std::uint32_t lfe = lfe_channel(source.channels);
    const float weight = 1.0f / float(source.channels - (lfe < source.channels ? 1 : 0));
    const float* const left = plane(0, out);
    const float* const right = plane(1, spare);
    for (std::int64_t i = 0; i < count; ++i) out[i] = (left[i] + right[i]) * weight;
    for (std::uint32_t channel = 2; channel < source.channels; ++channel) {
        if (channel == lfe) continue;
        const float* const samples = plane(channel, spare);
        for (std::int64_t i = 0; i < count; ++i) out[i] += samples[i] * weight;
    }
}

}  // namespace earful::detail
