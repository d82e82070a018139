#include "survey.hpp"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

namespace earful::detail {
namespace {

constexpr std::string_view kFormats = "WAV, RF64, W64, AIFF, CAF, AU, FLAC, Ogg Vorbis, Opus and MP3";

void survey_flac_comments(ByteSource& source, std::uint64_t start, Survey& survey) {
    constexpr std::uint64_t kComments = 4;
    constexpr std::uint64_t kLastBlock = 0x80;
    const std::uint64_t rate = source.number(start + 18, 3, Endian::big) >> 4U;
    for (std::uint64_t offset = start + 4; offset < source.size() && !source.failure();) {
        const std::uint64_t kind = source.number(offset, 1, Endian::big);
        const auto size = static_cast<std::size_t>(source.number(offset + 1, 3, Endian::big));
        if ((kind & ~kLastBlock) == kComments) return survey_comments(source.text(offset + 4, size), rate, survey);
        if ((kind & kLastBlock) != 0) return;
        offset += 4 + size;
    }
}

// libsndfile refuses a header that gives 12 or 20 bits, but scales each frame by the depth that the frame gives.
void mend_flac_depth(ByteSource& source, std::uint64_t start, View& view) {
    constexpr std::uint64_t kDepthMask = 0x1F0;
    const HeaderField field{start + 20, 2, Endian::big};
    const std::uint64_t bits = ((field.read(source) & kDepthMask) >> 4U) + 1;
    if (bits == 12 || bits == 20) {
        const std::uint64_t count_bits = 0xF;  // shared with the count, which is cleared
        view.corrections.push_back({field, (field.read(source) & ~kDepthMask & ~count_bits) | (24U - 1) << 4U});
    } else if (bits != 8 && bits != 16 && bits != 24 && source.size() > field.offset + field.width) {
        source.refuse("is " + std::to_string(bits) + "-bit FLAC; 8, 12, 16, 20 and 24 bits can be read");
    }
}

// libsndfile stops at the header's count, right or wrong. Told that there is none, it reads to the end.
std::optional<Survey> survey_flac(ByteSource& source, std::uint64_t start) {
    if (!source.has(start, "fLaC")) return std::nullopt;
    constexpr std::uint64_t kCountMask = (std::uint64_t{1} << 36U) - 1;
    const HeaderField field{start + 21, 5, Endian::big};
    const std::uint64_t count = field.read(source) & kCountMask;

    Survey result{.view = {.parts = {{start, source.size()}}, .corrections = {{field, field.read(source) - count}}}};
    result.frames.emplace(count > 0 ? std::optional(count) : std::nullopt);
    mend_flac_depth(source, start, result.view);
    survey_flac_comments(source, start, result);
    // The decoder would take a closing ID3v1 tag for damage.
    if (source.size() > start + 128 && source.has(source.size() - 128, "TAG")) result.view.parts[0].end -= 128;
    return result;
}

void refuse_if_foreign(ByteSource& source, std::uint64_t start) {
    if (source.has(0, "version https://git-lfs")) {
        source.refuse("is a Git LFS pointer, not audio; `git lfs pull` fetches the real file");
    }
    const auto refuse = [&](const std::string& kind) {
        source.refuse("is " + kind + ", which cannot be read; convert it to one of " + std::string(kFormats));
    };
    if (source.has(start + 4, "ftyp")) refuse("an MP4 or M4A file (AAC)");
    if ((source.number(start, 2, Endian::big) & 0xFFF6U) == 0xFFF0) refuse("an AAC file");
    if (source.has(start, "\x1A\x45\xDF\xA3")) refuse("a WebM or Matroska file");
    if (source.has(start, "MThd")) refuse("a MIDI score");
    // These may hold MP3 frames among other things, which must not be taken for a damaged MP3.
    if (source.has(start, "PK\x03\x04")) refuse("a ZIP archive");
    if (source.has(start + 8, "AVI ")) refuse("an AVI video");
}

}  // namespace

std::uint64_t View::size() const noexcept {
    std::uint64_t total = head.size() + padding;
    for (const ByteRange& part : parts) total += part.size();
    return total;
}

std::size_t View::read(ByteSource& source, std::uint64_t offset, std::span<std::byte> into) const noexcept {
    std::size_t done = 0;
    const auto next = [&](std::uint64_t available) {
        return into.subspan(done, static_cast<std::size_t>(std::min<std::uint64_t>(into.size() - done, available)));
    };
    const std::size_t in_head = static_cast<std::size_t>(std::min<std::uint64_t>(offset, head.size()));
    done = next(head.size() - in_head).size();
    std::copy_n(std::as_bytes(std::span(head)).subspan(in_head).begin(), done, into.begin());
    offset -= in_head;
    for (const ByteRange& part : parts) {
        const std::uint64_t skipped = std::min(offset, part.size());
        offset -= skipped;
        const std::uint64_t from = part.begin + skipped;
        const auto bytes = next(part.end - from);
        const std::size_t count = source.read(from, bytes);
        for (const auto& [field, value] : corrections) {
            for (std::size_t i = 0; i < field.width; ++i) {
                const std::uint64_t at = field.offset + (field.endian == Endian::little ? i : field.width - 1 - i);
                if (at >= from && at - from < count) bytes[at - from] = static_cast<std::byte>(value >> (8 * i));
            }
        }
        done += count;
        if (count < bytes.size() || done == into.size()) return done;
    }
    const auto zeros = next(padding - std::min(offset, padding));
    std::fill(zeros.begin(), zeros.end(), std::byte{});
    return done + zeros.size();
}

std::uint64_t skip_tags(ByteSource& source, std::uint64_t offset) {
    while (offset < source.size() && !source.failure()) {
        const std::string head = source.text(offset, 10);
        if (head.starts_with("TAG")) {
            offset += 128;
        } else if (head.starts_with("ID3") && head.size() == 10) {
            std::uint64_t size = 0;
            for (const char digit : head.substr(6)) size = size << 7U | (static_cast<unsigned char>(digit) & 0x7FU);
            const bool has_footer = (static_cast<unsigned char>(head[5]) & 0x10U) != 0;
            offset += size + (has_footer ? 20 : 10);
        } else {
            return offset;
        }
    }
    return source.size();
}

Survey survey(ByteSource& source) {
    if (source.size() == 0) source.refuse("is empty");
    const std::uint64_t start = skip_tags(source, 0);
    refuse_if_foreign(source, start);

    std::optional<Survey> found = survey_chunks(source, start);
    if (!found) found = survey_flac(source, start);
    if (!found) found = survey_ogg(source, start);
    if (!found) found = survey_mpeg(source, {start, source.size()});
    if (!found) source.refuse("is not in a format that can be read; those are " + std::string(kFormats));
    found->unread = source.failure();
    if (found->unread) found->flaws = {"could not be read to its end: " + *found->unread};
    return std::move(*found);
}

}  // namespace earful::detail
