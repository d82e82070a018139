// WAV, RF64, W64, AIFF, CAF and AU: formats that give the size of their audio ahead of it.
#include <algorithm>
#include <limits>
#include <string_view>

#include "survey.hpp"

namespace earful::detail {
namespace {

constexpr std::uint64_t kPcm = 1;
constexpr std::uint64_t kExtensible = 0xFFFE;
constexpr std::uint64_t kImaAdpcm = 0x11;
constexpr std::uint64_t kMpegInWav = 0x55;
constexpr int kMostChunks = 10'000;               // before the audio; real files have a handful
constexpr std::uint64_t kLongestPadding = 4'096;  // tools round files up to a disc sector with zeros

struct Dialect {
    std::uint64_t first_chunk = 12;
    std::string_view audio_id = "data";
    std::size_t id_bytes = 4;
    std::size_t size_bytes = 4;
    Endian endian = Endian::little;
    std::uint64_t alignment = 2;
    std::uint64_t counted_header = 0;  // W64's sizes include the chunk's own header
    std::uint64_t preamble = 0;        // bytes in the audio chunk before the samples
    bool metadata_follows = true;      // if not, libsndfile might play what follows the audio

    [[nodiscard]] std::uint64_t header() const { return id_bytes + size_bytes; }
    [[nodiscard]] std::uint64_t aligned(std::uint64_t size) const {
        return (size + alignment - 1) / alignment * alignment;
    }
};

struct Chunk {
    std::uint64_t body = 0;
    HeaderField size{};
};

std::optional<Dialect> dialect_at(ByteSource& source, std::uint64_t start) {
    const std::string magic = source.text(start, 4);
    const std::string form = source.text(start + 8, 4);
    if ((magic == "RIFF" || magic == "RF64") && form == "WAVE") return Dialect{};
    if (magic == "RIFX" && form == "WAVE") return Dialect{.endian = Endian::big};
    if (magic == "FORM" && (form == "AIFF" || form == "AIFC")) {
        return Dialect{.audio_id = "SSND", .endian = Endian::big, .preamble = 8};
    }
    if (magic == "caff") {
        return Dialect{.first_chunk = 8, .size_bytes = 8, .endian = Endian::big, .alignment = 1, .preamble = 4};
    }
    if (magic == "riff") {
        return Dialect{.first_chunk = 40,
                       .id_bytes = 16,
                       .size_bytes = 8,
                       .alignment = 8,
                       .counted_header = 24,
                       .metadata_follows = false};
    }
    if (magic == ".snd") return Dialect{.endian = Endian::big, .alignment = 1, .metadata_follows = false};
    return std::nullopt;
}

std::uint64_t body_size(ByteSource& source, const Dialect& dialect, const Chunk& chunk) {
    const std::uint64_t size = chunk.size.read(source);
    return size - std::min(size, dialect.counted_header);
}

Chunk chunk_at(const Dialect& dialect, std::uint64_t offset) {
    return {offset + dialect.header(), {offset + dialect.id_bytes, dialect.size_bytes, dialect.endian}};
}

std::optional<Chunk> find_chunk(ByteSource& source, const Dialect& dialect, std::uint64_t start, std::string_view id) {
    std::uint64_t offset = start + dialect.first_chunk;
    for (int i = 0; i < kMostChunks && offset + dialect.header() <= source.size(); ++i) {
        const Chunk chunk = chunk_at(dialect, offset);
        if (source.has(offset, id)) return chunk;
        const std::uint64_t size = body_size(source, dialect, chunk);
        if (size > source.size()) break;
        offset = chunk.body + dialect.aligned(size);
    }
    return std::nullopt;
}

Chunk find_audio(ByteSource& source, const Dialect& dialect, std::uint64_t start) {
    std::optional<Chunk> audio;
    if (source.has(start, ".snd")) {
        audio = Chunk{start + source.number(start + 4, 4, Endian::big), {start + 8, 4, Endian::big}};
    } else {
        audio = find_chunk(source, dialect, start, dialect.audio_id);
    }
    if (!audio || audio->body > source.size()) source.refuse("is cut short or damaged before its audio begins");
    if (source.has(start, "RF64")) {
        if (const auto sizes = find_chunk(source, dialect, start, "ds64")) audio->size = {sizes->body + 8, 8};
    }
    return *audio;
}

struct WavFormat {
    std::uint64_t codec = 0;
    std::uint64_t block_bytes = 0;
    std::optional<HeaderField> depth_in_four_bytes{};  // if it says that they hold 24 bits, and not which
};

// Zeros unless it is WAV, RF64 or W64.
WavFormat survey_format(ByteSource& source, const Dialect& dialect, std::uint64_t start, Survey& survey) {
    if (dialect.endian != Endian::little && !source.has(start, "RIFX")) return {};
    const std::optional<Chunk> chunk = find_chunk(source, dialect, start, "fmt ");
    if (!chunk) return {};
    const auto field = [&](std::uint64_t at, std::size_t width) {
        return HeaderField{chunk->body + at, width, dialect.endian};
    };
    WavFormat format{field(0, 2).read(source), field(12, 2).read(source)};
    if (format.codec == kExtensible) {
        survey.placement = masked_placement(field(20, 4).read(source));
        // In W64, libsndfile takes every extensible format for integers.
        if (source.has(start, "riff")) survey.view.corrections.push_back({field(0, 2), field(24, 2).read(source)});
    } else if (format.codec == kPcm && field(14, 2).read(source) == 24 &&
               format.block_bytes == 4 * field(2, 2).read(source)) {
        format.depth_in_four_bytes = field(14, 2);
    }
    return format;
}

// ALSA records into the low three bytes, and others into the high three. The unused byte shows which.
bool uses_low_bytes(ByteSource& source, ByteRange audio, Endian endian) {
    constexpr int kSamplesToBelieve = 4'096;
    bool low = true;
    bool high = true;
    int seen = 0;
    for (std::uint64_t at = audio.begin; at + 4 <= audio.end && seen < kSamplesToBelieve && !source.failure();
         at += 4) {
        const std::uint64_t sample = source.number(at, 4, endian);
        low = low && (sample >> 24U == 0 || sample >> 23U == 0x1FF);
        high = high && (sample & 0xFFU) == 0;
        if (sample != 0 && !(low && high)) ++seen;
    }
    if (!low && !high) source.refuse("says that it has 24-bit samples in four bytes each, but uses all four");
    return !high;
}

// AIFF and CAF. libsndfile knows few of the layouts, and reads past its buffer if one comes before the format.
void survey_layout(ByteSource& source, const Dialect& dialect, std::uint64_t start, Survey& survey) {
    constexpr std::uint64_t kByLabels = 0;
    constexpr std::uint64_t kByMask = 0x1'0000;
    constexpr std::uint64_t kDescriptionBytes = 20;
    const bool aiff = source.has(start, "FORM");
    if (!aiff && !source.has(start, "caff")) return;
    const std::optional<Chunk> chunk = find_chunk(source, dialect, start, aiff ? "CHAN" : "chan");
    if (!chunk) return;
    survey.view.corrections.push_back({{chunk->body - dialect.header(), 4, Endian::big}, 0x6672'6565});  // "free"

    const auto number = [&](std::uint64_t at) { return source.number(chunk->body + at, 4, Endian::big); };
    if (number(0) == kByLabels) {
        for (std::uint64_t i = 0; i < std::min<std::uint64_t>(number(8), limits::kChannels); ++i) {
            survey.placement += labelled_place(number(12 + i * kDescriptionBytes));
        }
        // Channels that are only numbered, or unused, claim no speakers.
        if (survey.placement.find_first_not_of('?') == SpeakerPlaces::npos) survey.placement.clear();
    } else {
        survey.placement = number(0) == kByMask ? masked_placement(number(4)) : tagged_placement(number(0));
    }
    if (survey.placement.find('?') != SpeakerPlaces::npos) {
        survey.flaws.emplace_back("has a speaker layout that is not known; its channels are taken to be in WAV order");
    }
}

std::uint64_t largest(const HeaderField& field) {
    return std::numeric_limits<std::uint64_t>::max() >> (64 - 8 * field.width);
}

// What a program writes when it cannot go back to fill in the size.
bool means_unknown(ByteSource& source, const HeaderField& size) {
    const std::uint64_t value = size.read(source);
    // sox's for WAV and for AIFF, which it rounds down to whole frames; then arecord's and GStreamer's.
    const auto from_sox = [&](std::uint64_t mark) { return value <= mark && value + 64 > mark; };
    const bool placeholder =
        from_sox(0x7FFF'F000) || from_sox(0x7F00'0008) || value == 0x8000'0000 || value == 0x7FFF'0000;
    return value == largest(size) || value == largest(size) / 2 || (placeholder && value > source.size());
}

bool is_metadata(ByteSource& source, const Dialect& dialect, std::uint64_t offset) {
    if (offset + dialect.header() > source.size()) return true;  // too little to matter
    const std::string id = source.text(offset, 4);
    if (id.starts_with("ID3") || id.starts_with("TAG") || id == "APET") return true;
    if (id == "LIST" || id == "smpl" || id == "id3 ") return true;  // even if cut short
    const Chunk chunk = chunk_at(dialect, offset);
    return std::all_of(id.begin(), id.end(), [](char letter) { return letter >= ' ' && letter <= '~'; }) &&
           body_size(source, dialect, chunk) <= source.size() - chunk.body;
}

bool audio_goes_on(ByteSource& source, const Dialect& dialect, const Chunk& audio, std::uint64_t size) {
    const std::uint64_t end = audio.body + size;
    // Some writers leave out the byte that aligns the next chunk.
    if (is_metadata(source, dialect, audio.body + dialect.aligned(size)) || is_metadata(source, dialect, end))
        return false;
    return source.size() - end > kLongestPadding ||
           source.text(end, kLongestPadding).find_first_not_of('\0') != std::string::npos;
}

// Returns how many bytes the audio chunk really has.
std::uint64_t check_size(ByteSource& source, const Dialect& dialect, const Chunk& audio,
                         std::vector<std::string>& flaws) {
    const std::uint64_t declared = body_size(source, dialect, audio);
    const std::uint64_t present = source.size() - audio.body;
    if (means_unknown(source, audio.size)) return present;

    const std::string sizes = "its header gives " + std::to_string(declared) + " bytes of audio, and " +
                              std::to_string(present) + " are there";
    if (declared > present) {
        flaws.push_back("ends early: " + sizes);
        return present;
    }
    if (audio_goes_on(source, dialect, audio, declared)) {
        const bool never_written = declared <= dialect.preamble;
        flaws.push_back((never_written ? "never had its data size written: " : "has the wrong data size: ") + sizes +
                        "; all are used");
        return present;
    }
    if (dialect_at(source, audio.body + dialect.aligned(declared))) {
        flaws.emplace_back("has a second sound file joined to its end, which is left out");
    }
    return declared;
}

}  // namespace

std::optional<Survey> survey_chunks(ByteSource& source, std::uint64_t start) {
    const std::optional<Dialect> dialect = dialect_at(source, start);
    if (!dialect) return std::nullopt;
    const Chunk audio = find_audio(source, *dialect, start);

    Survey result;
    std::uint64_t size = check_size(source, *dialect, audio, result.flaws);
    if (size > largest(audio.size)) {
        size = largest(audio.size) - 1;
        result.flaws.emplace_back("holds more than the 4 GiB that its format allows; the rest is left out");
    }

    survey_layout(source, *dialect, start, result);
    const WavFormat format = survey_format(source, *dialect, start, result);
    if (format.depth_in_four_bytes) {
        result.view.corrections.push_back({*format.depth_in_four_bytes, 32});
        result.low_24_bits = uses_low_bytes(source, {audio.body, audio.body + size}, dialect->endian);
    }
    if (format.codec == kMpegInWav) {
        std::optional<Survey> inner = survey_mpeg(source, {audio.body, audio.body + size});
        if (inner && inner->flaws.empty()) inner->flaws = result.flaws;
        return inner;
    }

    // libsndfile would fill up a block that is cut off, and that decodes to loud noise.
    const bool drop_last_block = format.codec == kImaAdpcm && format.block_bytes > 0 &&
                                 !means_unknown(source, audio.size) && size < body_size(source, *dialect, audio);
    if (drop_last_block) size -= size % format.block_bytes;

    result.view.parts = {{start, dialect->metadata_follows && !drop_last_block ? source.size() : audio.body + size}};
    result.view.corrections.push_back({audio.size, size + dialect->counted_header});
    return result;
}

}  // namespace earful::detail
