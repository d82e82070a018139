#include <algorithm>
#include <array>
#include <new>

#include "decoder.hpp"
#include "earful/files.hpp"

namespace earful {
namespace {

using detail::Decoder;
using detail::Source;

constexpr std::size_t kFramesPerRead = 8'192;
// Room is made for this much on the header's word alone, and for more only as the audio proves to be there.
constexpr std::size_t kTrustedSamples = std::size_t{4} << 20U;

bool has_frame(Source& source, std::uint64_t frame) {
    Decoder probe(source);
    std::array<float, limits::kChannels> samples{};
    return probe.read(frame, std::span(samples).first(probe.channels())) == 1;
}

std::vector<float> decode_all(Source& source, Decoder& decoder, std::uint64_t max_bytes) {
    const std::size_t channels = decoder.channels();
    const std::uint64_t frames_in_budget = max_bytes / (sizeof(float) * channels);
    const std::uint64_t most_frames = std::min<std::uint64_t>(frames_in_budget, limits::kClipFrames);
    const auto refuse = [&] {
        source.refuse(most_frames < frames_in_budget
                          ? "is too long for a clip, at over " + std::to_string(most_frames) +
                                " frames; play it as a FileStream"
                          : "is too large: decoded, it passes the limit of " + std::to_string(max_bytes) +
                                " bytes; play it as a FileStream, or raise max_bytes");
    };
    if (decoder.frames().value_or(0) > most_frames) refuse();

    std::vector<float> samples;
    std::vector<float> chunk(kFramesPerRead * channels);
    bool probed = false;
    for (std::size_t count = kFramesPerRead; count == kFramesPerRead;) {
        count = decoder.read(samples.size() / channels, chunk);
        const std::size_t size = samples.size() + count * channels;
        if (size / channels > most_frames) refuse();
        // A small file of unknown length may unpack to any size: look at the limit before filling memory up to it.
        if (!decoder.frames() && size > kTrustedSamples && !probed) {
            if (has_frame(source, most_frames)) refuse();
            probed = true;
        }
        if (size > samples.capacity()) {
            const std::uint64_t expected = decoder.frames().value_or(most_frames) * channels;
            samples.reserve(
                static_cast<std::size_t>(std::min<std::uint64_t>(expected, std::max(kTrustedSamples, 2 * size))));
        }
        samples.insert(samples.end(), chunk.data(), chunk.data() + count * channels);
    }
    return samples;
}

Clip load_source(Source& source, const LoadOptions& options) try {
    Decoder decoder(source);
    const std::vector<float> samples = decode_all(source, decoder, options.max_bytes);
    std::optional<LoopRegion> loop_region = decoder.loop_region();
    std::vector<std::string> warnings = decoder.take_warnings();
    if (const auto& fault = decoder.fault()) warnings.push_back(*fault);
    if (loop_region && loop_region->end > samples.size() / decoder.channels()) {
        loop_region.reset();
        warnings.push_back(source.describe("stops before its loop's end; the loop region is dropped"));
    }
    for (const std::string& warning : warnings) detail::warn(options.on_warning, warning);

    return Clip(samples, {.sample_rate = decoder.sample_rate(),
                          .channels = decoder.channels(),
                          .loop_region = loop_region,
                          .max_bytes = options.max_bytes,
                          .memory = options.memory});
} catch (const std::bad_alloc&) {
    source.refuse("does not fit in memory; play it as a FileStream");
}

}  // namespace

Clip load(const std::filesystem::path& path, const LoadOptions& options) {
    Source source(path);
    return load_source(source, options);
}

Clip load(std::span<const std::byte> contents, const LoadOptions& options) {
    Source source(contents);
    return load_source(source, options);
}

}  // namespace earful
