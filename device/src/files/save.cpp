#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <string_view>

#include "earful/files.hpp"
#include "ogg_encoders.hpp"
#include "replacement.hpp"
#include "sndfile.hpp"
#include "source.hpp"

namespace earful {
namespace {

using detail::Replacement;

constexpr std::size_t kFramesPerWrite = 4'096;
// Sizes are 32 bits in these, and some readers take AIFF's as signed. The margin is for the header.
constexpr std::uint64_t kWavBytes = 0xFFFF'0000;
constexpr std::uint64_t kAiffBytes = 0x7FFF'0000;

constexpr std::array<std::uint32_t, 9> kMp3Rates{8'000, 11'025, 12'000, 16'000, 22'050, 24'000, 32'000, 44'100, 48'000};
constexpr std::array<std::uint32_t, 5> kOpusRates{8'000, 12'000, 16'000, 24'000, 48'000};

struct Format {
    std::string_view extension;
    int container = 0;
    int codec = 0;  // 0 for the lossless ones, which take an Encoding
    std::uint32_t most_channels = limits::kChannels;
    std::uint32_t lowest_rate = limits::kMinClipRate;
    std::uint32_t highest_rate = limits::kMaxClipRate;
    std::span<const std::uint32_t> only_rates{};
};

constexpr std::array kFormats{
    Format{.extension = ".wav", .container = SF_FORMAT_WAV},
    Format{.extension = ".rf64", .container = SF_FORMAT_RF64},
    Format{.extension = ".w64", .container = SF_FORMAT_W64},
    Format{.extension = ".aiff", .container = SF_FORMAT_AIFF},
    Format{.extension = ".aif", .container = SF_FORMAT_AIFF},
    Format{.extension = ".caf", .container = SF_FORMAT_CAF},
    Format{.extension = ".flac", .container = SF_FORMAT_FLAC},
    Format{.extension = ".ogg",
           .container = SF_FORMAT_OGG,
           .codec = SF_FORMAT_VORBIS,
           .lowest_rate = 8'000,
           .highest_rate = 192'000},
    Format{.extension = ".opus", .container = SF_FORMAT_OGG, .codec = SF_FORMAT_OPUS, .only_rates = kOpusRates},
    Format{.extension = ".mp3",
           .container = SF_FORMAT_MPEG,
           .codec = SF_FORMAT_MPEG_LAYER_III,
           .most_channels = 2,
           .only_rates = kMp3Rates},
};

[[noreturn]] void refuse(const std::filesystem::path& path, const std::string& cause) {
    throw std::invalid_argument(detail::name_of(path) + " cannot be saved: " + cause);
}

const Format& format_of(const std::filesystem::path& path) {
    std::string extension;
    for (const char8_t letter : path.extension().u8string()) extension += static_cast<char>(std::tolower(letter));
    std::string known;
    for (const Format& format : kFormats) {
        if (format.extension == extension) return format;
        known += (known.empty() ? "" : ", ") + std::string(format.extension);
    }
    throw SoundFileError(detail::name_of(path) + " cannot be saved: its extension must be one of " + known);
}

void check_options(const std::filesystem::path& path, const Format& format, const SaveOptions& options) {
    const std::string in_format = " in " + std::string(format.extension);
    const std::uint32_t rate = options.sample_rate;
    if (options.channels < 1 || options.channels > format.most_channels) {
        refuse(path, "channels must be 1 to " + std::to_string(format.most_channels) + in_format + ", not " +
                         std::to_string(options.channels));
    }
    std::string rates;
    for (const std::uint32_t each : format.only_rates)
        rates += (rates.empty() ? "one of " : ", ") + std::to_string(each);
    const bool listed = rates.empty() || std::count(format.only_rates.begin(), format.only_rates.end(), rate) > 0;
    if (!listed || rate < format.lowest_rate || rate > format.highest_rate) {
        if (rates.empty()) rates = std::to_string(format.lowest_rate) + " to " + std::to_string(format.highest_rate);
        refuse(path, "sample_rate must be " + rates + in_format + ", not " + std::to_string(rate));
    }
    if (options.encoding && format.codec != 0) refuse(path, "there is no choice of encoding" + in_format);
    if (options.encoding == Encoding::float32 && format.container == SF_FORMAT_FLAC) {
        refuse(path, "encoding must be pcm16 or pcm24" + in_format);
    }
    if (options.loop_region && format.container != SF_FORMAT_WAV) refuse(path, "only .wav holds a loop_region");
}

void check_samples(const std::filesystem::path& path, std::span<const float> samples, const SaveOptions& options) {
    if (samples.empty()) refuse(path, "there are no samples");
    if (samples.size() % options.channels != 0) refuse(path, "the samples end with a part of a frame");
    const auto bad =
        std::find_if(samples.begin(), samples.end(), [](float x) { return !(std::abs(x) <= limits::kSample); });
    if (bad != samples.end()) {
        refuse(path, "a sample in frame " + std::to_string((bad - samples.begin()) / options.channels) +
                         " is not finite, or is beyond a million");
    }
    if (options.loop_region) detail::check_loop_region(*options.loop_region, samples.size() / options.channels);
}

struct Storage {
    int subformat = 0;
    unsigned bytes = 0;  // a sample; 0 if lossy
    [[nodiscard]] bool is_integer() const { return bytes == 2 || bytes == 3; }
};

Storage storage_of(const Format& format, std::optional<Encoding> encoding) {
    if (format.codec != 0) return {format.codec, 0};
    if (encoding == Encoding::pcm16) return {SF_FORMAT_PCM_16, 2};
    if (encoding == Encoding::pcm24 || format.container == SF_FORMAT_FLAC) return {SF_FORMAT_PCM_24, 3};
    return {SF_FORMAT_FLOAT, 4};
}

int container_for(const std::filesystem::path& path, const Format& format, std::uint64_t bytes,
                  const SaveOptions& options) {
    if (format.container == SF_FORMAT_AIFF && bytes > kAiffBytes) refuse(path, "AIFF holds 2 GiB at most; use .wav");
    if (format.container != SF_FORMAT_WAV) return format.container;
    if (bytes <= kWavBytes) return options.channels > 2 ? SF_FORMAT_WAVEX : SF_FORMAT_WAV;
    if (options.loop_region) refuse(path, "a WAV file past 4 GiB cannot hold a loop_region");
    return SF_FORMAT_RF64;
}

detail::Sndfile open_encoder(Replacement& file, int format, const SaveOptions& options) {
    static constexpr SF_VIRTUAL_IO kIo{
        .get_filelen = [](void* user) -> sf_count_t { return static_cast<Replacement*>(user)->size(); },
        .seek = [](sf_count_t offset, int whence, void* user) -> sf_count_t {
            return static_cast<Replacement*>(user)->seek(offset, whence);
        },
        .read = [](void*, sf_count_t, void*) -> sf_count_t { return 0; },
        .write = [](const void* bytes, sf_count_t count, void* user) -> sf_count_t {
            return static_cast<Replacement*>(user)->write(bytes, count);
        },
        .tell = [](void* user) -> sf_count_t { return static_cast<Replacement*>(user)->position(); },
    };
    SF_INFO info{};
    info.samplerate = static_cast<int>(options.sample_rate);
    info.channels = static_cast<int>(options.channels);
    info.format = format;
    std::string error;
    detail::Sndfile encoder = detail::open_sndfile(kIo, &file, SFM_WRITE, info, error);
    file.check();
    if (!encoder) file.fail(error);

    // A PEAK chunk holds the time of day. Turning it off where it is not on would add one.
    sf_command(encoder.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_TRUE);
    sf_command(encoder.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);
    const int container = format & SF_FORMAT_TYPEMASK;
    if (options.channels == 8 && (container == SF_FORMAT_WAVEX || container == SF_FORMAT_RF64)) {
        // Left to itself, libsndfile calls eight channels "7.1 wide".
        std::array<int, 8> speakers{SF_CHANNEL_MAP_LEFT,      SF_CHANNEL_MAP_RIGHT,     SF_CHANNEL_MAP_CENTER,
                                    SF_CHANNEL_MAP_LFE,       SF_CHANNEL_MAP_REAR_LEFT, SF_CHANNEL_MAP_REAR_RIGHT,
                                    SF_CHANNEL_MAP_SIDE_LEFT, SF_CHANNEL_MAP_SIDE_RIGHT};
        sf_command(encoder.get(), SFC_SET_CHANNEL_MAP_INFO, speakers.data(), sizeof speakers);
    }
    if (options.loop_region) {
        SF_INSTRUMENT instrument{};
        instrument.basenote = 60;  // middle C: samplers play it at its own pitch
        instrument.loop_count = 1;
        instrument.loops[0] = {SF_LOOP_FORWARD, static_cast<std::uint32_t>(options.loop_region->start),
                               static_cast<std::uint32_t>(options.loop_region->end), 0};
        sf_command(encoder.get(), SFC_SET_INSTRUMENT, &instrument, sizeof instrument);
    }
    return encoder;
}

// libsndfile's own conversion wraps round or, told to clip, rounds down. This one is the inverse of loading.
sf_count_t write_integers(SNDFILE* encoder, std::span<const float> samples, unsigned bytes) {
    const long full_scale = 1L << (8 * bytes - 1);
    std::vector<int> integers(samples.size());
    std::transform(samples.begin(), samples.end(), integers.begin(), [&](float sample) {
        const long nearest = std::min(std::lrint(sample * static_cast<float>(full_scale)), full_scale - 1);
        return static_cast<int>(nearest * (1L << (32 - 8 * bytes)));
    });
    return sf_write_int(encoder, integers.data(), std::ssize(integers));
}

}  // namespace

void save(const std::filesystem::path& path, std::span<const float> interleaved, const SaveOptions& options) {
    const Format& format = format_of(path);
    check_options(path, format, options);
    check_samples(path, interleaved, options);
    const Storage storage = storage_of(format, options.encoding);
    const int container = container_for(path, format, std::uint64_t{storage.bytes} * interleaved.size(), options);

    const float ceiling = storage.subformat == SF_FORMAT_FLOAT ? limits::kSample : 1;
    const auto clipped =
        std::count_if(interleaved.begin(), interleaved.end(), [&](float x) { return std::abs(x) > ceiling; });
    if (clipped > 0) {
        detail::warn(options.on_warning, detail::name_of(path) + " has " + std::to_string(clipped) +
                                             " samples clipped to full scale; turn it down, or save it as float32");
    }

    Replacement file(path);
    if (container == SF_FORMAT_OGG) {
        const auto encode = format.codec == SF_FORMAT_OPUS ? detail::encode_opus : detail::encode_vorbis;
        encode(file, interleaved, options.sample_rate, options.channels);
        file.commit();
        return;
    }
    detail::Sndfile encoder = open_encoder(file, container | storage.subformat, options);
    std::vector<float> chunk;
    for (auto rest = interleaved; !rest.empty(); rest = rest.subspan(chunk.size())) {
        chunk.resize(std::min(rest.size(), kFramesPerWrite * options.channels));
        for (std::size_t i = 0; i < chunk.size(); ++i) chunk[i] = std::clamp(rest[i], -ceiling, ceiling);
        const sf_count_t written = storage.is_integer()
                                       ? write_integers(encoder.get(), chunk, storage.bytes)
                                       : sf_write_float(encoder.get(), chunk.data(), std::ssize(chunk));
        file.check();
        if (written != std::ssize(chunk)) file.fail(sf_strerror(encoder.get()));
    }
    if (const int error = sf_close(encoder.release()); error != 0) file.fail(sf_error_number(error));
    file.commit();
}

}  // namespace earful
