// Ogg Vorbis and Opus (RFC 3533 and RFC 7845).
#include <algorithm>
#include <cstdlib>
#include <new>
#include <string_view>

#include "ogg.hpp"
#include "survey.hpp"

namespace earful::detail {
namespace {

constexpr std::size_t kPageHeaderBytes = 27;  // the last is the number of segments, whose lengths come next
constexpr std::uint64_t kOpusRate = 48'000;   // of its positions and its tags, whatever it is decoded at

class Pages {
public:
    Pages(ByteSource& source, std::uint64_t start) : source_(source), fed_(start), offset_(start) {
        ogg_sync_init(&sync_);
    }

    /// The next whose checksum holds. It lasts until the next call.
    bool next(ogg_page& page) {
        constexpr long kBytesPerRead = 8'192;
        constexpr int kMostFalseStarts = 1'000;  // each can cost the checksum of a whole page
        while (false_starts_ < kMostFalseStarts) {
            const long bytes = ogg_sync_pageseek(&sync_, &page);
            offset_ += static_cast<std::uint64_t>(std::abs(bytes));
            if (bytes > 0) return true;
            if (bytes < 0) {
                if (source_.has(offset_, "OggS")) ++false_starts_;
                skipped_ = true;
                continue;
            }
            char* const buffer = ogg_sync_buffer(&sync_, kBytesPerRead);
            if (buffer == nullptr) throw std::bad_alloc();
            const std::size_t count = source_.read(fed_, std::as_writable_bytes(std::span(buffer, kBytesPerRead)));
            if (count == 0) break;
            fed_ += count;
            ogg_sync_wrote(&sync_, static_cast<long>(count));
        }
        return false;
    }

    [[nodiscard]] std::uint64_t offset() const noexcept { return offset_; }
    [[nodiscard]] bool skipped_any() const noexcept { return skipped_; }

private:
    ByteSource& source_;
    Cleared<ogg_sync_state, ogg_sync_clear> sync_;
    std::uint64_t fed_;
    std::uint64_t offset_;
    int false_starts_ = 0;
    bool skipped_ = false;
};

std::string_view text_of(const ogg_packet& packet) {
    return {reinterpret_cast<const char*>(packet.packet), static_cast<std::size_t>(packet.bytes)};
}

std::string sealed_page(std::string header, const std::string& lengths, std::string body) {
    header.back() = static_cast<char>(lengths.size());
    header += lengths;
    ogg_page page{reinterpret_cast<unsigned char*>(header.data()), static_cast<long>(header.size()),
                  reinterpret_cast<unsigned char*>(body.data()), static_cast<long>(body.size())};
    ogg_page_checksum_set(&page);
    return bytes_of(page);
}

// Early Vorbis encoders began the audio on the last header's page, where decoders skip it. This moves it to the next.
void unshare(ByteSource& source, std::uint64_t end, const ogg_page& shared, std::size_t audio_segments,
             Survey& survey) {
    Pages pages(source, end);
    std::string header(shared.header, shared.header + kPageHeaderBytes);
    std::string lengths(shared.header + kPageHeaderBytes, shared.header + shared.header_len);
    std::string body(shared.body, shared.body + shared.body_len);
    ByteRange& part = survey.view.parts.front();
    const std::uint64_t shared_start = end - header.size() - lengths.size() - body.size();

    std::size_t audio_bytes = 0;
    const std::size_t header_segments = lengths.size() - audio_segments;
    for (const char length : lengths.substr(header_segments)) audio_bytes += static_cast<unsigned char>(length);
    const std::size_t header_bytes = body.size() - audio_bytes;

    std::string audio_header = header;
    ++audio_header[18];  // its sequence number
    if (ogg_page next{}; ogg_page_eos(&shared) == 0 && pages.next(next)) {
        audio_header.assign(next.header, next.header + kPageHeaderBytes);
        lengths.append(next.header + kPageHeaderBytes, next.header + next.header_len);
        body.append(next.body, next.body + next.body_len);
    }
    if (lengths.size() - header_segments > 255) {
        survey.flaws.emplace_back("begins its audio on the page of its headers; that much of its start is lost");
        return;
    }
    header[5] &= 1;        // it may continue a packet, but is not the last page
    audio_header[5] &= 4;  // and the other way round
    header.replace(6, 8, 8, '\0');
    survey.view.head = source.text(part.begin, static_cast<std::size_t>(shared_start - part.begin)) +
                       sealed_page(header, lengths.substr(0, header_segments), body.substr(0, header_bytes)) +
                       sealed_page(audio_header, lengths.substr(header_segments), body.substr(header_bytes));
    part.begin = std::min(pages.offset(), part.end);
}

void survey_headers(ByteSource& source, std::uint64_t start, int serial, Survey& survey) {
    Pages pages(source, start);
    OggStream stream;
    ogg_stream_init(&stream, serial);
    ogg_page page{};
    ogg_packet packet{};
    const auto next_header = [&] {
        while (ogg_stream_packetout(&stream, &packet) != 1) {
            if (!pages.next(page)) source.refuse("is cut short or damaged before its audio begins");
            ogg_stream_pagein(&stream, &page);
        }
        return text_of(packet);
    };

    const std::string id(next_header());
    ByteSource fields(std::as_bytes(std::span(id)));
    const bool vorbis = id.starts_with("\x01vorbis");
    if (!vorbis && !id.starts_with("OpusHead")) return;
    const std::string_view comments = next_header();
    survey_comments(comments.substr(std::min<std::size_t>(comments.size(), vorbis ? 7 : 8)),
                    vorbis ? fields.number(12, 4, Endian::little) : kOpusRate, survey);

    // Opus's mapping family 1 is Vorbis's order. The others give the channels no places.
    const auto channels = static_cast<std::uint32_t>(fields.number(vorbis ? 11 : 9, 1, Endian::little));
    const bool placed = (vorbis || fields.has(18, "\x01")) && channels >= 1 && channels <= limits::kChannels;
    survey.placement = placed ? vorbis_placement(channels) : "";
    if (!vorbis) return;

    next_header();
    const long audio_segments = stream.lacing_fill - stream.lacing_returned;
    if (audio_segments > 0 && audio_segments < page.header[kPageHeaderBytes - 1]) {
        unshare(source, pages.offset(), page, static_cast<std::size_t>(audio_segments), survey);
    }
}

}  // namespace

std::optional<Survey> survey_ogg(ByteSource& source, std::uint64_t start) {
    if (!source.has(start, "OggS")) return std::nullopt;
    Pages pages(source, start);
    ogg_page page{};
    if (!pages.next(page) || pages.skipped_any()) source.refuse("is cut short or damaged before its audio begins");
    const int serial = ogg_page_serialno(&page);

    Survey result;
    long sequence = ogg_page_pageno(&page);
    std::uint64_t end = pages.offset();
    bool whole = false;
    while (!whole && pages.next(page)) {
        if (ogg_page_serialno(&page) != serial) continue;
        if (ogg_page_pageno(&page) != ++sequence && result.flaws.empty()) {
            result.flaws.push_back("is damaged at byte " + std::to_string(end) + "; what cannot be read is skipped");
        }
        end = pages.offset();
        whole = ogg_page_eos(&page) != 0;
    }
    if (!whole) {
        result.flaws.push_back(pages.offset() == end
                                   ? "ends early: its last Ogg page is missing"
                                   : "is damaged at byte " + std::to_string(end) + "; the rest is left out");
    } else if (source.has(skip_tags(source, end), "OggS")) {
        result.flaws.emplace_back("is a chain of several Ogg streams; all but the first are left out");
    }

    // With a whole page at its end, libsndfile can tell its length, and seek.
    result.view.parts = {{start, end}};
    survey_headers(source, start, serial, result);
    return result;
}

}  // namespace earful::detail
