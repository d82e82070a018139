// Sound files: loading, saving and streaming. Link earful::files.
//
// WAV, RF64, W64, AIFF, CAF, AU, FLAC, Ogg Vorbis, Opus and MP3 are read; the content decides, not the name. Channels
// are in WAV order, however the file stores them. Every error and warning names the file and the cause.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <memory_resource>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "earful/clip.hpp"
#include "earful/limits.hpp"
#include "earful/stream.hpp"

namespace earful {

namespace detail {
class Feeder;
class SoundFile;
}  // namespace detail

class SoundFileError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// Hears of each flaw that did not stop a call, on the caller's thread. What it throws is passed on.
/// An empty handler writes to standard error, so that no audio is lost in silence.
using WarningHandler = std::function<void(const std::string& message)>;

/// A file in the game's own file system, such as a pack. The callbacks report a failure by throwing, and what they
/// throw gives the cause.
///
/// A stream calls them from its workers, one call at a time, but beside those of other readers. A call that is under
/// way when the stream is destroyed runs to its end, so let them own what they use.
struct Reader {
    /// Reads on from the last seek, and returns how many bytes. Fewer than asked for will do, but 0 is a failure.
    std::function<std::size_t(std::span<std::byte> into)> read{};
    /// To a number of bytes from the file's start. One comes before each read.
    std::function<void(std::uint64_t offset)> seek{};
    std::uint64_t size = 0;  ///< In bytes.
    std::string name{};      ///< For messages.
};

struct LoadOptions {
    std::uint64_t max_bytes = limits::kClipBytes;  ///< Decoded, as stored.
    WarningHandler on_warning{};
    std::pmr::memory_resource* memory = nullptr;  ///< For the clip. Null is the default resource.
    /// For int16, a file that is not 16-bit PCM is decoded twice, the first time to find its peak.
    ClipStorage storage = ClipStorage::float32;
};

/// Decodes a whole file, with its loop region. From any thread. Throws SoundFileError.
///
/// It needs hardly more memory than the clip, or up to three times as much if the file gives no length. A file past
/// `max_bytes` is refused before that memory is taken.
///
/// Flawed files:
/// - One that gives no length, as from a pipe or an MP3 with no Xing header, loads whole.
/// - One whose data size is zero or too small loads whole; with a warning, unless it is FLAC or MP3.
/// - One that is cut off loads with a warning. In GSM, G.721 and AIFF's ADPCM, its last 160 frames may be noise.
/// - Damage that only changes the samples of a WAV, or the inside of an MP3 frame, cannot be seen.
/// - Joined MP3s load whole. Of other joined files the first loads, with a warning.
/// - Samples that are not finite, or are beyond a million, become 0, with a warning.
/// - FLAC of other than 8, 12, 16, 20 or 24 bits is refused.
///
/// A missing loop comment means the file's own start or end. One that is neither frames nor a time with a colon, such
/// as 1.5, drops the loop with a warning.
///
/// Channels are placed by a WAV's mask, FLAC's mask comment, or an AIFF's or CAF's layout. 2.1 loads as 5.1, and 4.0
/// as 6.1. Speakers overhead or beside the centre are added to their nearest neighbours. The mask 0xFF and MPEG_7_1_C
/// are read as plain 7.1, since libsndfile and ffmpeg write them for that.
[[nodiscard]] Clip load(const std::filesystem::path& path, const LoadOptions& options = {});
[[nodiscard]] Clip load(std::span<const std::byte> contents, const LoadOptions& options = {});
/// If the reader fails, it throws and does not give what came before.
[[nodiscard]] Clip load(Reader reader, const LoadOptions& options = {});

/// The container and the encoding, for people to read, such as "WAV, Signed 16 bit PCM". Throws SoundFileError.
[[nodiscard]] std::string describe_format(const std::filesystem::path& path);

/// How samples are stored in a lossless format.
enum class Encoding : std::uint8_t { pcm16, pcm24, float32 };

struct SaveOptions {
    std::uint32_t sample_rate = 48'000;
    std::uint32_t channels = 0;          ///< Must be given: with a wrong guess the file would play, at the wrong speed.
    std::optional<Encoding> encoding{};  ///< None is the finest that the format has.
    std::optional<LoopRegion> loop_region{};  ///< Only .wav holds one.
    WarningHandler on_warning{};
};

/// The extension picks the format: .wav, .rf64, .w64, .aiff, .caf, .flac, .ogg, .opus or .mp3. Where the format ends at
/// full scale, louder samples are clipped, with a warning. The file is replaced in one step, so a failure leaves the
/// old one whole. Throws std::invalid_argument for bad samples or options, and SoundFileError.
///
/// Integers are rounded to nearest, without dither. A .wav past 4 GiB is written as RF64, and AIFF holds 2 GiB. Vorbis
/// takes 8 to 192 kHz. Opus has 64 kbit/s a channel. MP3 is mono or stereo, at the usual rates up to 48 kHz.
void save(const std::filesystem::path& path, std::span<const float> interleaved, const SaveOptions& options);

struct FileStreamDef {
    std::optional<LoopRegion> loop_region{};  ///< None is the file's own, or else all of it.
    WarningHandler on_warning{};              ///< For the flaws seen on opening; `warnings` has later ones too.
};

/// A file that shared workers decode while it plays, in constant memory. It seeks, and loops without a gap:
///
///     scene.play(scene.add_sound({.stream = std::make_shared<FileStream>("theme.ogg"), .loop = true}));
///
/// After a seek in a low-bit-rate file its samples may differ from the clip's: by rounding in MP3, and slightly in
/// Opus's speech mode. Of streams that start together, one that is over 0.1 s late, or runs dry, rejoins in step.
class FileStream final : public Stream {
public:
    /// Throws SoundFileError, or std::invalid_argument for a loop region that does not fit.
    explicit FileStream(const std::filesystem::path& path, const FileStreamDef& def = {});
    explicit FileStream(std::vector<std::byte> contents, const FileStreamDef& def = {});
    explicit FileStream(Reader reader, const FileStreamDef& def = {});
    /// For StreamedFile alone.
    explicit FileStream(Pooled tag);
    ~FileStream() override;

    // From any thread but the audio thread.

    /// None if the file does not say, until it has been read to its end.
    [[nodiscard]] std::optional<std::uint64_t> frames() const noexcept override;
    [[nodiscard]] std::optional<LoopRegion> loop_region() const noexcept override;
    /// The flaws met so far that did not stop it.
    [[nodiscard]] std::vector<std::string> warnings() const;
    /// Why it first ended early, if it ever has. Its emitter plays what was decoded, and ends as failed.
    [[nodiscard]] std::optional<std::string> error() const;

private:
    friend class detail::Feeder;
    friend class StreamedFile;
    explicit FileStream(std::shared_ptr<detail::SoundFile> file);

    // Its feeder is the ring's one producer.
    using Stream::clear;
    using Stream::finish;
    using Stream::writable_frames;
    using Stream::write;

    [[nodiscard]] bool seekable() const noexcept override;
    void catch_up() noexcept override;

    std::shared_ptr<detail::SoundFile> file_;  // null if it is a pool's
    std::shared_ptr<detail::Feeder> feeder_;
};

/// A file that takes a stream for each emitter, and only while that plays. Until then it holds no open file and no
/// ring, so a game can define one for every line of its speech. From bytes in memory it is a compressed clip.
///
///     const Sound line = scene.add_sound({.streamed_file = std::make_shared<StreamedFile>("hello.opus")});
///
/// Any number of sounds and engines can share one. Its calls are safe from any thread but the audio thread.
class StreamedFile final : public StreamSource {
public:
    /// These look the file over, which for Ogg and MP3 is one run through it. They throw SoundFileError, or
    /// std::invalid_argument for a loop region that does not fit.
    explicit StreamedFile(const std::filesystem::path& path, const FileStreamDef& def = {});
    explicit StreamedFile(std::vector<std::byte> contents, const FileStreamDef& def = {});
    explicit StreamedFile(Reader reader, const FileStreamDef& def = {});
    ~StreamedFile() override;

    [[nodiscard]] std::uint32_t sample_rate() const noexcept override;
    [[nodiscard]] std::uint32_t channels() const noexcept override;
    /// None if the file does not say, until it has been read to its end.
    [[nodiscard]] std::optional<std::uint64_t> frames() const noexcept override;
    [[nodiscard]] std::optional<LoopRegion> loop_region() const noexcept override;
    /// The flaws met so far that did not stop it.
    [[nodiscard]] std::vector<std::string> warnings() const;
    /// Why an emitter of it last failed, if one ever has.
    [[nodiscard]] std::optional<std::string> error() const;

private:
    friend class detail::Feeder;
    [[nodiscard]] std::shared_ptr<Stream> make_pooled_stream() const override;

    std::shared_ptr<detail::SoundFile> file_;
};

}  // namespace earful
