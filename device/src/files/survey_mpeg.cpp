// MP3, and layers I and II. The format has no length but that in an optional Xing header, and without one libsndfile
// guesses from the size of the first packet. So the packets (the standard's "frames") are counted here.
#include <algorithm>
#include <array>

#include "survey.hpp"

namespace earful::detail {
namespace {

constexpr std::uint64_t kSearchBytes = 1 << 20;  // how far to look for the next packet
constexpr int kPacketsToBelieve = 4;             // any eleven set bits look like the start of one
constexpr std::size_t kMostParts = 1'000;
constexpr std::uint64_t kHarmlessTailBytes = 4'096;  // padding, or a tag of some rare kind

struct Packet {
    std::uint64_t bytes = 0;
    std::uint32_t frames = 0;
    std::uint32_t sample_rate = 0;
    std::uint32_t layer = 0;
    bool mono = false;

    [[nodiscard]] bool matches(const Packet& other) const {
        return sample_rate == other.sample_rate && layer == other.layer && mono == other.mono;
    }
};

std::optional<Packet> packet_at(ByteSource& source, std::uint64_t offset) {
    // In kbit/s: MPEG-1's layers I, II and III, then MPEG-2's layer I and its other two.
    static constexpr std::array<std::array<std::uint32_t, 14>, 5> kBitRates{{
        {32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448},
        {32, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320, 384},
        {32, 40, 48, 56, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320},
        {32, 48, 56, 64, 80, 96, 112, 128, 144, 160, 176, 192, 224, 256},
        {8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160},
    }};
    static constexpr std::array<std::uint32_t, 3> kSampleRates{44'100, 48'000, 32'000};
    static constexpr std::array<std::uint32_t, 4> kRateDivisors{4, 0, 2, 1};  // by version

    const auto header = static_cast<std::uint32_t>(source.number(offset, 4, Endian::big));
    const auto bits = [&](unsigned lowest, unsigned count) { return header >> lowest & ((1U << count) - 1); };
    const std::uint32_t divisor = kRateDivisors[bits(19, 2)];
    const std::uint32_t layer = 4 - bits(17, 2);
    const std::uint32_t bit_rate = bits(12, 4);
    if (bits(21, 11) != 0x7FF || divisor == 0 || layer == 4 || bit_rate == 0 || bit_rate == 15 || bits(10, 2) == 3) {
        return std::nullopt;
    }

    const bool mpeg1 = divisor == 1;
    Packet packet{
        .frames = 1'152, .sample_rate = kSampleRates[bits(10, 2)] / divisor, .layer = layer, .mono = bits(6, 2) == 3};
    if (layer == 1) packet.frames = 384;
    if (layer == 3 && !mpeg1) packet.frames = 576;
    const std::uint64_t kilobits = kBitRates[mpeg1 ? layer - 1 : std::min(layer + 2, 4U)][bit_rate - 1];
    const std::uint64_t slot = layer == 1 ? 4 : 1;
    packet.bytes = (kilobits * 125 * packet.frames / packet.sample_rate / slot + bits(9, 1)) * slot;
    return packet;
}

// A run that reaches the end of the range may be short only if it is also the range's beginning.
bool starts_a_run(ByteSource& source, ByteRange range, std::uint64_t start) {
    const std::optional<Packet> first = packet_at(source, start);
    if (!first) return false;
    std::uint64_t offset = start + first->bytes;
    for (int i = 1; i < kPacketsToBelieve; ++i) {
        // Looking past tags from every start would take quadratic time.
        if (start == range.begin && skip_tags(source, offset) >= range.end) return true;
        if (offset >= range.end) return false;
        const std::optional<Packet> packet = packet_at(source, offset);
        if (!packet || !packet->matches(*first)) return false;
        offset += packet->bytes;
    }
    return true;
}

std::optional<std::uint64_t> find_run(ByteSource& source, ByteRange range) {
    const std::uint64_t end = std::min(range.end, range.begin + kSearchBytes);
    for (std::uint64_t offset = range.begin; offset < end && !source.failure(); ++offset) {
        if (starts_a_run(source, range, offset)) return offset;
    }
    return std::nullopt;
}

bool is_blank(ByteSource& source, ByteRange range) {
    return source.text(range.begin, static_cast<std::size_t>(range.size())).find_first_not_of('\0') ==
           std::string::npos;
}

// Fills in the parts that hold whole packets like `first`, and the first flaw. Returns the number of packets.
std::uint64_t walk(ByteSource& source, ByteRange range, const Packet& first, Survey& survey) {
    const auto note = [&](const std::string& flaw) {
        if (survey.flaws.empty()) survey.flaws.push_back(flaw);
    };
    auto& parts = survey.view.parts;
    parts = {{range.begin, range.begin}};
    std::uint64_t packets = 0;
    while (parts.back().end < range.end) {
        const std::uint64_t offset = parts.back().end;
        if (const auto packet = packet_at(source, offset); packet && packet->matches(first)) {
            if (offset + packet->bytes > range.end) {
                note("ends early, in the middle of an MP3 frame");
                break;
            }
            parts.back().end += packet->bytes;
            ++packets;
            continue;
        }
        const std::uint64_t after_tags = skip_tags(source, offset);
        const std::optional<std::uint64_t> next = find_run(source, {after_tags, range.end});
        const std::string place = " at byte " + std::to_string(offset);
        if (!next) {
            if (range.end > after_tags + kSearchBytes) note("has no audio" + place + "; the rest is left out");
            break;
        }
        if (!packet_at(source, *next).value_or(Packet{}).matches(first)) {
            survey.flaws.push_back("changes its sample rate or channels" + place + "; the rest is left out");
            break;
        }
        if (parts.size() == kMostParts) source.refuse("is damaged or joined in over a thousand places");
        if (*next != after_tags) note("is damaged" + place + "; what cannot be read is skipped");
        parts.push_back({*next, *next});
    }
    return packets;
}

// Returns whether there is a header with a count; if so, the decoder trims the encoder's delay and padding by it.
bool mend_xing_header(ByteSource& source, std::uint64_t tag, std::uint64_t packets, Survey& survey) {
    const std::uint64_t flags = source.number(tag + 4, 4, Endian::big);
    if ((flags & 1U) == 0) return false;
    const HeaderField count{tag + 8, 4, Endian::big};
    // Some encoders count the header's own packet.
    if (count.read(source) > packets + 1 && survey.flaws.empty()) {
        survey.flaws.push_back("ends early: its header gives " + std::to_string(count.read(source)) +
                               " MP3 frames, and " + std::to_string(packets) + " are there");
    }
    survey.view.corrections.push_back({count, packets});
    if ((flags & 2U) != 0) survey.view.corrections.push_back({{tag + 12, 4, Endian::big}, survey.view.size()});
    return true;
}

// With no count to go by, the only sign of a lost ending is what stands in its place, such as an unfinished download's
// zeros.
void check_tail(ByteSource& source, ByteRange tail, Survey& survey) {
    const std::uint64_t rest = skip_tags(source, tail.begin);
    if (!survey.flaws.empty() || tail.end <= rest + kHarmlessTailBytes) return;
    if (source.has(rest, "APETAGEX") || source.has(rest, "LYRICSBEGIN")) return;
    survey.flaws.push_back("has no audio at byte " + std::to_string(tail.begin) + "; the rest is left out");
}

std::optional<std::uint64_t> find_xing_header(ByteSource& source, std::uint64_t start, const Packet& packet) {
    const std::uint64_t mono_side_bytes = packet.frames == 1'152 ? 17 : 9;
    const std::uint64_t stereo_side_bytes = packet.frames == 1'152 ? 32 : 17;
    const std::uint64_t tag = start + 4 + (packet.mono ? mono_side_bytes : stereo_side_bytes);
    return packet.layer == 3 && (source.has(tag, "Xing") || source.has(tag, "Info")) ? std::optional(tag)
                                                                                     : std::nullopt;
}

}  // namespace

std::optional<Survey> survey_mpeg(ByteSource& source, ByteRange range) {
    const std::optional<std::uint64_t> start = find_run(source, range);
    std::optional<Packet> first = start ? packet_at(source, *start) : std::nullopt;
    if (!start || !first) return std::nullopt;

    Survey result;
    std::uint64_t packets = walk(source, {*start, range.end}, *first, result);
    if (!is_blank(source, {range.begin, *start})) {
        // Unless MP3 makes up most of it, this is something else that happens to look like MP3 here and there.
        if (result.view.size() < range.size() / 2) return std::nullopt;
        result.flaws.push_back("begins with " + std::to_string(*start - range.begin) +
                               " bytes that are not audio, which are skipped");
    }
    if (packets == 0) source.refuse("is cut short before its audio begins");

    if (const auto tag = find_xing_header(source, *start, *first)) {
        if (mend_xing_header(source, *tag, --packets, result)) return result;
        result.view.parts[0].begin += first->bytes;
        first = packet_at(source, result.view.parts[0].begin).value_or(*first);
    }
    check_tail(source, {result.view.parts.back().end, range.end}, result);
    // The guess is the view's size over the first packet's. Padding makes it too high, and the count sets the end.
    const std::uint64_t enough = (packets + 2) * first->bytes;
    result.view.padding = enough - std::min(enough, result.view.size());
    result.frames.emplace(packets * first->frames);
    return result;
}

}  // namespace earful::detail
