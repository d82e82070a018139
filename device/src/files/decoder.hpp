// The one way from a file to samples, for both `load` and the streams.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sndfile.hpp"
#include "source.hpp"
#include "survey.hpp"

namespace earful::detail {

class Decoder {
public:
    /// Borrows the source. Throws SoundFileError, also if there is no audio.
    explicit Decoder(ByteSource& source);
    /// Quickly, for a source that another decoder has looked over.
    Decoder(ByteSource& source, Survey survey);
    Decoder(const Decoder&) = delete;
    Decoder& operator=(const Decoder&) = delete;

    [[nodiscard]] std::uint32_t sample_rate() const noexcept { return static_cast<std::uint32_t>(info_.samplerate); }
    [[nodiscard]] std::uint32_t channels() const noexcept { return map_.channels(); }
    /// libsndfile's SF_FORMAT_ bits.
    [[nodiscard]] int format() const noexcept { return info_.format; }
    [[nodiscard]] const Survey& findings() const noexcept { return survey_; }
    /// What the file says, if anything, until `read` learns better. Never allocate from it.
    [[nodiscard]] std::optional<std::uint64_t> frames() const noexcept { return frames_; }
    /// The file's own, if it fits within `frames`. If not, it is dropped with a warning.
    [[nodiscard]] std::optional<LoopRegion> loop_region();

    /// Decodes from frame `from` on, in WAV order and with every sample fit for a Clip. Returns the number of frames,
    /// which is short only at the end of the audio or at a fault.
    std::size_t read(std::uint64_t from, std::span<float> interleaved);

    /// Why the last read came up short of the true end.
    [[nodiscard]] const std::optional<std::string>& fault() const noexcept { return fault_; }
    /// The flaws met since the last call. Each is told once.
    [[nodiscard]] std::vector<std::string> take_warnings();

private:
    [[nodiscard]] std::size_t stored_channels() const noexcept { return static_cast<std::size_t>(info_.channels); }
    void find_loop_region();
    void open();
    void seek(std::uint64_t frame);
    std::size_t decode(std::span<float> stored);
    std::size_t decode_low_24_bits(std::span<float> stored);
    void reach_end(bool decoder_failed);
    void clean(std::uint64_t from, std::span<float> stored);

    ByteSource& source_;
    Survey survey_;
    std::uint64_t byte_offset_ = 0;  // libsndfile's place in the view
    SF_INFO info_{};
    Sndfile file_;

    ChannelMap map_;
    std::vector<float> unmapped_;
    std::optional<std::uint64_t> frames_;
    std::optional<LoopRegion> loop_region_;

    std::uint64_t position_ = 0;
    bool ended_ = false;
    bool told_of_bad_samples_ = false;
    bool told_of_excess_ = false;
    std::optional<std::string> fault_;
    std::vector<std::string> warnings_;
};

}  // namespace earful::detail
