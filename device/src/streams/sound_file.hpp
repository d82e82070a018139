// A file that has been looked over once, and that any number of readings can then open quickly.
#pragma once

#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "../files/decoder.hpp"
#include "../home_process.hpp"
#include "playhead.hpp"

namespace earful::detail {

class SoundFile {
public:
    // These throw as FileStream does, and leave no file open.
    SoundFile(const std::filesystem::path& path, const FileStreamDef& def);
    SoundFile(std::vector<std::byte> contents, const FileStreamDef& def);
    SoundFile(Reader reader, const FileStreamDef& def);

    [[nodiscard]] std::uint32_t sample_rate() const noexcept { return sample_rate_; }
    [[nodiscard]] std::uint32_t channels() const noexcept { return channels_; }
    [[nodiscard]] std::optional<LoopRegion> loop_region() const noexcept { return loop_region_; }
    /// Takes no lock, since the scene asks.
    [[nodiscard]] std::optional<std::uint64_t> frames() const noexcept;
    [[nodiscard]] std::vector<std::string> warnings() const { return news().warnings; }
    [[nodiscard]] std::optional<std::string> first_error() const { return news().first_error; }
    [[nodiscard]] std::optional<std::string> last_error() const { return news().last_error; }
    void note_error(const std::string& error);
    [[nodiscard]] bool inherited() const noexcept { return !home_.is_current(); }
    /// If so, its readings wait for each other.
    [[nodiscard]] bool has_reader() const noexcept { return origin_.index() == 2; }

private:
    friend class Reading;
    static constexpr std::uint64_t kUnknown = std::numeric_limits<std::uint64_t>::max();

    struct News {
        std::vector<std::string> warnings;
        std::optional<std::string> first_error;
        std::optional<std::string> last_error;
    };

    [[nodiscard]] News news() const;
    [[nodiscard]] std::unique_ptr<ByteSource> open() const;
    void look_over(const FileStreamDef& def);
    void learn_from(Decoder& decoder);

    // A path is kept as a string, since a path object also keeps each of its parts.
    std::variant<std::filesystem::path::string_type, std::vector<std::byte>, std::unique_ptr<SharedReader>> origin_;
    Survey survey_;
    std::uint64_t bytes_ = 0;
    const HomeProcess home_;
    std::uint32_t sample_rate_ = 0;
    std::uint32_t channels_ = 0;
    std::optional<LoopRegion> loop_region_;
    std::atomic<std::uint64_t> frames_ = kUnknown;

    std::unique_ptr<News> news_;  // null until there is some, which keeps thousands of files small
};

/// One open decoder of a file. It opens when it is first read.
class Reading {
public:
    explicit Reading(std::shared_ptr<SoundFile> file) : file_(std::move(file)) {}

    struct Request {
        std::optional<std::uint64_t> seek{};
        std::size_t frames = 0;
        bool looping = false;
    };
    struct Result {
        std::span<const float> interleaved{};  ///< Empty at the end. It lasts until the next read.
        bool failed = false;                   ///< The file then has the cause.
    };

    [[nodiscard]] const SoundFile& file() const noexcept { return *file_; }
    /// Throws SoundFileError.
    void open();
    Result read(const Request& request) noexcept;

    /// Held to read. A worker and offline rendering take turns.
    std::mutex turn;
    /// The workers' own, under their lock: whether one of them has it in hand.
    bool scheduled = false;

private:
    std::shared_ptr<SoundFile> file_;
    std::unique_ptr<ByteSource> source_;
    std::unique_ptr<Decoder> decoder_;
    std::unique_ptr<Playhead> playhead_;
    std::vector<float> chunk_;
};

}  // namespace earful::detail
