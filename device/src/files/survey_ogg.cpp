// Ogg Vorbis and Opus (RFC 3533 and RFC 7845).
#include <algorithm>
#include <cctype>
#include <charconv>
#include <string_view>
#include <utility>

#include "survey.hpp"

namespace earful::detail {
namespace {

constexpr std::uint64_t kPageHeaderBytes = 27;
constexpr std::uint64_t kLastPageFlag = 4;

struct Page {
    ByteRange body{};
    std::uint64_t serial = 0;
    std::uint64_t sequence = 0;
    bool has_audio = false;
    bool last = false;
};

// None unless the whole page is there.
std::optional<Page> page_at(Source& source, std::uint64_t offset) {
    if (!source.has(offset, "OggS")) return std::nullopt;
    const auto field = [&](std::uint64_t at, std::size_t width) {
        return source.number(offset + at, width, Endian::little);
    };
    const auto segments = static_cast<std::size_t>(field(26, 1));
    ByteRange body{offset + kPageHeaderBytes + segments, offset + kPageHeaderBytes + segments};
    for (const char length : source.text(offset + kPageHeaderBytes, segments))
        body.end += static_cast<unsigned char>(length);
    if (body.end > source.size()) return std::nullopt;
    const bool has_audio = static_cast<std::int64_t>(field(6, 8)) > 0;
    return Page{body, field(14, 4), field(18, 4), has_audio, (field(5, 1) & kLastPageFlag) != 0};
}

bool checksum_holds(Source& source, ByteRange page) {
    constexpr std::size_t kChecksumAt = 22;
    std::string bytes = source.text(page.begin, static_cast<std::size_t>(page.size()));
    bytes.replace(std::min(kChecksumAt, bytes.size()), 4, 4, '\0');
    std::uint32_t sum = 0;
    for (const char byte : bytes) {
        sum ^= std::uint32_t{static_cast<unsigned char>(byte)} << 24U;
        for (int bit = 0; bit < 8; ++bit) sum = sum << 1U ^ (sum >> 31U) * 0x04C1'1DB7U;
    }
    return sum == source.number(page.begin + kChecksumAt, 4, Endian::little);
}

// Each comment follows its length as four bytes, the last of which is 0.
std::optional<std::uint64_t> comment(std::string_view comments, std::string_view key) {
    const std::size_t at = comments.find('\0' + std::string(key) + '=');
    if (at == std::string_view::npos || at < 3) return std::nullopt;
    const std::string_view whole = comments.substr(at + 1, static_cast<unsigned char>(comments[at - 3]));
    const std::string_view digits = whole.substr(std::min(whole.size(), key.size() + 1));
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    return error == std::errc{} && end == digits.data() + digits.size() ? std::optional(value) : std::nullopt;
}

// Ogg has no loops of its own. Game music marks them with these comments, in frames.
std::optional<LoopRegion> tagged_loop(Source& source, const Page& page) {
    std::string comments = source.text(page.body.begin, static_cast<std::size_t>(page.body.size()));
    // Lengths are changed too, but one in the range of the small letters is too long for a number anyway.
    for (char& letter : comments) letter = static_cast<char>(std::toupper(static_cast<unsigned char>(letter)));
    const auto start = comment(comments, "LOOPSTART");
    if (!start) return std::nullopt;
    if (const auto length = comment(comments, "LOOPLENGTH")) return LoopRegion{*start, *start + *length};
    return LoopRegion{*start, comment(comments, "LOOPEND").value_or(0)};
}

}  // namespace

std::optional<Survey> survey_ogg(Source& source, std::uint64_t start) {
    if (!source.has(start, "OggS")) return std::nullopt;
    const std::optional<Page> first = page_at(source, start);
    if (!first) source.refuse("is cut short or damaged before its audio begins");

    Survey result;
    // Opus's mapping family 1 is Vorbis's order. The others give the channels no places.
    result.vorbis_order = source.has(first->body.begin, "\x01vorbis") ||
                          (source.has(first->body.begin, "OpusHead") && source.has(first->body.begin + 18, "\x01"));

    Page newest = *first;
    std::uint64_t offset = first->body.end;
    bool has_gap = false;
    bool checked = false;
    while (!newest.last) {
        const std::optional<Page> page = page_at(source, offset);
        if (!page) break;
        const std::uint64_t page_start = std::exchange(offset, page->body.end);
        if (page->serial != first->serial) continue;
        has_gap = page->sequence != newest.sequence + 1;
        if (has_gap) break;
        if (page->sequence == first->sequence + 1) result.tagged_loop = tagged_loop(source, *page);
        // A bad page in the middle shows as too few frames. One at either end would pass for a shorter stream.
        const bool outermost = page->last || (page->has_audio && !std::exchange(checked, true));
        if (outermost && !checksum_holds(source, {page_start, offset})) {
            result.flaws.push_back("is damaged in the page at byte " + std::to_string(page_start) +
                                   ", which is skipped");
        }
        newest = *page;
    }

    // With a whole page at its end, libsndfile can tell its length, and seek.
    result.view.parts = {{start, newest.body.end}};
    const bool at_the_cut = offset + 4 > source.size() || source.has(offset, "OggS");
    if (newest.last) {
        if (source.has(skip_tags(source, offset), "OggS")) {
            result.flaws.emplace_back("is a chain of several Ogg streams; all but the first are left out");
        }
    } else if (at_the_cut && !has_gap) {
        result.flaws.emplace_back("ends early: its last Ogg page is missing");
    } else {
        result.flaws.push_back("is damaged at byte " + std::to_string(newest.body.end) + "; the rest is left out");
    }
    return result;
}

}  // namespace earful::detail
