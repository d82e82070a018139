// libsndfile believes a file's header, and is silent when the header is wrong. So the container is checked first, and
// libsndfile is shown a mended view of it. No audio is decoded here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "channels.hpp"
#include "source.hpp"

namespace earful::detail {

struct ByteRange {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    [[nodiscard]] std::uint64_t size() const noexcept { return end - begin; }
};

/// A number in a file's header.
struct HeaderField {
    std::uint64_t offset = 0;
    std::size_t width = 4;
    Endian endian = Endian::little;
    [[nodiscard]] std::uint64_t read(ByteSource& source) const { return source.number(offset, width, endian); }
};

/// Bytes of its own, parts of a source laid end to end, with some fields corrected, and then zeros.
struct View {
    struct Correction {
        HeaderField field{};
        std::uint64_t value = 0;
    };

    std::string head{};
    std::vector<ByteRange> parts{};
    std::vector<Correction> corrections{};
    std::uint64_t padding = 0;

    [[nodiscard]] std::uint64_t size() const noexcept;
    std::size_t read(ByteSource& source, std::uint64_t offset, std::span<std::byte> into) const noexcept;
};

/// From LOOPSTART and its fellow comments, in seconds. An end of 0 is the file's.
struct TaggedLoop {
    double start = 0;
    double end = 0;
};

struct Survey {
    View view{};
    std::vector<std::string> flaws{};  ///< Each reads on from the file's name.
    /// Set if libsndfile's count is not to be used; empty inside if the file gives none.
    std::optional<std::optional<std::uint64_t>> frames{};
    SpeakerPlaces placement{};
    std::optional<TaggedLoop> tagged_loop{};
    bool low_24_bits = false;             ///< Of each 32-bit sample.
    std::optional<std::string> unread{};  ///< The source's failure, if it kept the survey from the file's end.
};

/// Throws SoundFileError if the source is in no format that can be read.
[[nodiscard]] Survey survey(ByteSource& source);

// One for each family of formats. They return none if the bytes at `start` are not theirs.
[[nodiscard]] std::optional<Survey> survey_chunks(ByteSource& source, std::uint64_t start);
[[nodiscard]] std::optional<Survey> survey_ogg(ByteSource& source, std::uint64_t start);
[[nodiscard]] std::optional<Survey> survey_mpeg(ByteSource& source, ByteRange range);

/// Reads a block of Vorbis comments, from its vendor string on.
void survey_comments(std::string_view block, std::uint64_t frames_a_second, Survey& survey);

/// The offset after any ID3 tags at `offset`.
[[nodiscard]] std::uint64_t skip_tags(ByteSource& source, std::uint64_t offset);

}  // namespace earful::detail
