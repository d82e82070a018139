#include <algorithm>
#include <array>
#include <new>
#include <utility>

#include "decoder.hpp"
#include "earful/clip_builder.hpp"
#include "earful/files.hpp"

namespace earful {
namespace {

using detail::ByteSource;
using detail::Decoder;

constexpr std::size_t kSamplesPerRead = 4'096;
// Room is made for this much on the header's word alone, and for more only as the audio proves to be there.
constexpr std::size_t kTrustedSamples = std::size_t{4} << 20U;

bool has_frame(ByteSource& source, std::uint64_t frame) {
    Decoder probe(source);
    std::array<float, limits::kChannels> samples{};
    return probe.read(frame, std::span(samples).first(probe.channels())) == 1;
}

void decode_all(ByteSource& source, Decoder& decoder, const LoadOptions& options, ClipBuilder& builder) {
    const std::size_t channels = decoder.channels();
    const std::uint64_t frames_in_budget = options.max_bytes / (sample_bytes(options.storage) * channels);
    const std::uint64_t most_frames = std::min<std::uint64_t>(frames_in_budget, limits::kClipFrames);
    const auto refuse = [&] {
        source.refuse(most_frames < frames_in_budget
                          ? "is too long for a clip, at over " + std::to_string(most_frames) +
                                " frames; play it as a FileStream"
                          : "is too large: decoded, it passes the limit of " + std::to_string(options.max_bytes) +
                                " bytes; play it as a FileStream, or raise max_bytes");
    };
    const std::uint64_t stated = decoder.frames().value_or(0);
    if (stated > most_frames) refuse();
    if (stated * channels <= kTrustedSamples || has_frame(source, stated - 1)) builder.reserve(stated);

    std::vector<float> chunk(kSamplesPerRead / channels * channels);
    bool probed = false;
    for (std::size_t samples = chunk.size(); samples == chunk.size();) {
        samples = decoder.read(builder.frames(), chunk) * channels;
        const std::uint64_t frames = builder.frames() + samples / channels;
        if (frames > most_frames) refuse();
        // A small file of unknown length may unpack to any size: look at the limit before filling memory up to it.
        if (!decoder.frames() && frames * channels > kTrustedSamples && !probed) {
            if (has_frame(source, most_frames)) refuse();
            probed = true;
        }
        builder.append(std::span(chunk).first(samples));
    }
}

Clip load_source(ByteSource& source, const LoadOptions& options) try {
    Decoder decoder(source);
    ClipBuilder builder({.sample_rate = decoder.sample_rate(),
                         .channels = decoder.channels(),
                         .max_bytes = options.max_bytes,
                         .memory = options.memory,
                         .storage = options.storage});
    decode_all(source, decoder, options, builder);
    // Decoding twice is the price of never holding the file as floats.
    if (builder.rewind_to_rescale()) decode_all(source, decoder, options, builder);
    const bool reader_failed = source.has_reader() && (source.failure() || decoder.findings().unread);
    if (const auto& fault = decoder.fault(); fault && reader_failed) throw SoundFileError(*fault);
    if (builder.frames() == 0) source.refuse("was changed or lost while it was open");

    std::optional<LoopRegion> loop_region = decoder.loop_region();
    std::vector<std::string> warnings = decoder.take_warnings();
    if (const auto& fault = decoder.fault()) warnings.push_back(*fault);
    if (loop_region && loop_region->end > builder.frames()) {
        loop_region.reset();
        warnings.push_back(source.describe("stops before its loop's end; the loop region is dropped"));
    }
    for (const std::string& warning : warnings) detail::warn(options.on_warning, warning);

    builder.set_loop_region(loop_region);
    return builder.finish();
} catch (const std::bad_alloc&) {
    source.refuse("does not fit in memory; play it as a FileStream");
}

}  // namespace

Clip load(const std::filesystem::path& path, const LoadOptions& options) {
    ByteSource source(path);
    return load_source(source, options);
}

Clip load(std::span<const std::byte> contents, const LoadOptions& options) {
    ByteSource source(contents);
    return load_source(source, options);
}

Clip load(Reader reader, const LoadOptions& options) {
    detail::SharedReader shared(std::move(reader));
    ByteSource source(shared);
    return load_source(source, options);
}

}  // namespace earful
