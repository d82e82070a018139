#include "ogg_encoders.hpp"

#include <vorbis/vorbisenc.h>
#if __has_include(<opus_multistream.h>)
#include <opus_multistream.h>
#else
#include <opus/opus_multistream.h>  // as the CMake package of Opus 1.3 has it
#endif

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>
#include <vector>

#include "channels.hpp"
#include "ogg.hpp"

namespace earful::detail {
namespace {

class OggWriter {
public:
    OggWriter(Replacement& file, std::span<const float> interleaved, std::uint32_t channels)
        : file_(file), samples_(interleaved), channels_(channels) {
        for (std::size_t i = 0; i < channels; ++i)
            order_[i] = wav_placement(channels).find(vorbis_placement(channels)[i]);
        // The same samples give the same file, and different ones can be chained.
        const std::string_view bytes(reinterpret_cast<const char*>(interleaved.data()), interleaved.size_bytes());
        ogg_stream_init(&stream_, static_cast<int>(std::hash<std::string_view>{}(bytes)&0x7FFF'FFFFU));
    }

    /// In Vorbis order, and silent past the end.
    [[nodiscard]] float sample(std::size_t frame, std::size_t channel) const {
        const std::size_t at = frame * channels_ + order_[channel];
        return at < samples_.size() ? std::clamp(samples_[at], -1.0f, 1.0f) : 0;
    }

    void add(ogg_packet packet, bool ends_page = false) {
        if (ogg_stream_packetin(&stream_, &packet) != 0) throw std::bad_alloc();
        for (ogg_page page{}; (ends_page ? ogg_stream_flush : ogg_stream_pageout)(&stream_, &page) != 0;) {
            const std::string bytes = bytes_of(page);
            file_.write(bytes.data(), std::ssize(bytes));
            file_.check();
        }
    }

private:
    Replacement& file_;
    std::span<const float> samples_;
    std::size_t channels_;
    std::array<std::size_t, 8> order_{};
    OggStream stream_;
};

void append_number(std::string& bytes, std::uint64_t value, unsigned width) {
    for (unsigned i = 0; i < width; ++i) bytes += static_cast<char>(value >> (8 * i));
}

ogg_packet packet_of(std::string& bytes, std::size_t size, std::uint64_t position = 0, bool last = false) {
    return {.packet = reinterpret_cast<unsigned char*>(bytes.data()),
            .bytes = static_cast<long>(size),
            .b_o_s = 0,
            .e_o_s = last ? 1 : 0,
            .granulepos = static_cast<ogg_int64_t>(position),
            .packetno = 0};
}

}  // namespace

void encode_vorbis(Replacement& file, std::span<const float> interleaved, std::uint32_t rate, std::uint32_t channels) {
    constexpr float kQuality = 0.4f;             // about 128 kbit/s in stereo
    constexpr std::size_t kBlockFrames = 4'096;  // the encoder puts what it is given on the stack
    Cleared<vorbis_info, vorbis_info_clear> info;
    Cleared<vorbis_comment, vorbis_comment_clear> comments;
    Cleared<vorbis_dsp_state, vorbis_dsp_clear> encoder;
    Cleared<vorbis_block, vorbis_block_clear> block;
    vorbis_info_init(&info);
    if (vorbis_encode_init_vbr(&info, static_cast<long>(channels), static_cast<long>(rate), kQuality) != 0) {
        file.fail("Vorbis has no mode for that rate and number of channels");
    }
    vorbis_analysis_init(&encoder, &info);
    vorbis_block_init(&encoder, &block);

    OggWriter writer(file, interleaved, channels);
    std::array<ogg_packet, 3> headers{};
    vorbis_analysis_headerout(&encoder, &comments, headers.data(), &headers[1], &headers[2]);
    for (const ogg_packet& header : headers) writer.add(header, &header == &headers.back());

    const std::size_t frames = interleaved.size() / channels;
    for (std::size_t first = 0, count = 1; count > 0; first += count) {
        count = std::min(kBlockFrames, frames - first);
        float* const* const planes = vorbis_analysis_buffer(&encoder, kBlockFrames);
        for (std::size_t channel = 0; channel < channels; ++channel) {
            for (std::size_t i = 0; i < count; ++i) planes[channel][i] = writer.sample(first + i, channel);
        }
        vorbis_analysis_wrote(&encoder, static_cast<int>(count));  // 0 ends it
        while (vorbis_analysis_blockout(&encoder, &block) == 1) {
            vorbis_analysis(&block, nullptr);
            vorbis_bitrate_addblock(&block);
            for (ogg_packet packet{}; vorbis_bitrate_flushpacket(&encoder, &packet) == 1;) writer.add(packet);
        }
    }
}

void encode_opus(Replacement& file, std::span<const float> interleaved, std::uint32_t rate, std::uint32_t channels) {
    constexpr opus_int32 kBitsAChannel = 64'000;  // a second
    constexpr std::size_t kMostPacketBytes = 16'000;
    const std::uint64_t ticks_a_frame = 48'000 / rate;  // positions count at 48 kHz
    const std::size_t packet_frames = rate / 50;
    const int family = channels > 2 ? 1 : 0;

    int streams = 0;
    int pairs = 0;
    int error = 0;
    std::array<unsigned char, 8> mapping{};
    const std::unique_ptr<OpusMSEncoder, decltype(&opus_multistream_encoder_destroy)> encoder(
        opus_multistream_surround_encoder_create(static_cast<opus_int32>(rate), static_cast<int>(channels), family,
                                                 &streams, &pairs, mapping.data(), OPUS_APPLICATION_AUDIO, &error),
        opus_multistream_encoder_destroy);
    if (!encoder) file.fail(opus_strerror(error));
    opus_int32 lookahead = 0;
    opus_multistream_encoder_ctl(encoder.get(), OPUS_SET_BITRATE_REQUEST, kBitsAChannel * static_cast<int>(channels));
    opus_multistream_encoder_ctl(encoder.get(), OPUS_GET_LOOKAHEAD_REQUEST, &lookahead);
    const auto delay = static_cast<std::size_t>(lookahead);

    OggWriter writer(file, interleaved, channels);
    std::string bytes = "OpusHead\x01";
    append_number(bytes, channels, 1);
    append_number(bytes, delay * ticks_a_frame, 2);
    append_number(bytes, rate, 4);
    append_number(bytes, 0, 2);  // gain
    bytes += static_cast<char>(family);
    if (family == 1) {
        bytes += {static_cast<char>(streams), static_cast<char>(pairs)};
        bytes.append(mapping.begin(), mapping.begin() + channels);
    }
    writer.add(packet_of(bytes, bytes.size()), true);
    bytes = std::string("OpusTags\6\0\0\0earful\0\0\0\0", 22);
    writer.add(packet_of(bytes, bytes.size()), true);

    // Silence pushes out what the encoder holds back, and the last position trims that silence.
    const std::size_t frames = interleaved.size() / channels + delay;
    std::vector<float> block(packet_frames * channels);
    bytes.resize(kMostPacketBytes);
    for (std::size_t first = 0; first < frames; first += packet_frames) {
        for (std::size_t i = 0; i < block.size(); ++i) block[i] = writer.sample(first + i / channels, i % channels);
        const int size = opus_multistream_encode_float(encoder.get(), block.data(), static_cast<int>(packet_frames),
                                                       packet_of(bytes, 0).packet, kMostPacketBytes);
        if (size < 0) file.fail(opus_strerror(size));
        const std::size_t end = std::min(first + packet_frames, frames);
        writer.add(packet_of(bytes, static_cast<std::size_t>(size), end * ticks_a_frame, end == frames));
    }
}

}  // namespace earful::detail
