// The bytes of a sound file, on disk, in memory or behind a reader, and the name that messages give it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "earful/files.hpp"

namespace earful::detail {

enum class Endian : std::uint8_t { little, big };

/// Throws std::invalid_argument for a path that the system would cut short at a null.
[[nodiscard]] std::string name_of(const std::filesystem::path& path);
void warn(const WarningHandler& handler, const std::string& message);

/// Marks a scope in which the thread waits for a disk or a reader, for a thread that wants that counted.
class Blocked {
public:
    /// The counter must outlive the calling thread.
    static void count_in(std::atomic<int>& threads) noexcept;
    Blocked() noexcept;
    ~Blocked();
    Blocked(const Blocked&) = delete;
    Blocked& operator=(const Blocked&) = delete;
};

/// A reader that several sources may take turns at.
struct SharedReader {
    /// Throws std::invalid_argument if a callback is missing.
    explicit SharedReader(Reader callbacks);

    const Reader reader;
    std::mutex turn;
};

class ByteSource {
public:
    /// Throws SoundFileError.
    explicit ByteSource(const std::filesystem::path& path);
    // These borrow.
    explicit ByteSource(std::span<const std::byte> contents);
    explicit ByteSource(SharedReader& reader);
    ByteSource(const ByteSource&) = delete;
    ByteSource& operator=(const ByteSource&) = delete;

    [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
    [[nodiscard]] bool has_reader() const noexcept { return reader_ != nullptr; }
    /// Why a read has come up short of `size`, if one has. Nothing from there on is fetched until that is forgotten.
    [[nodiscard]] const std::optional<std::string>& failure() const noexcept { return failure_; }
    void forget_failure() noexcept { failure_.reset(); }

    std::size_t read(std::uint64_t offset, std::span<std::byte> into) noexcept;
    /// Shorter at the end of the file.
    [[nodiscard]] std::string text(std::uint64_t offset, std::size_t length);
    [[nodiscard]] bool has(std::uint64_t offset, std::string_view magic) { return text(offset, magic.size()) == magic; }
    /// Of 1 to 8 bytes, which are 0 past the end of the file.
    [[nodiscard]] std::uint64_t number(std::uint64_t offset, std::size_t width, Endian endian);

    /// The name, and then `predicate`.
    [[nodiscard]] std::string describe(std::string_view predicate) const;
    /// Throws SoundFileError. After a failure it gives that, since all else follows from it.
    [[noreturn]] void refuse(std::string_view predicate) const;

private:
    std::size_t fetch(std::uint64_t offset, std::span<std::byte> into);
    void move_window(std::uint64_t offset) noexcept;

    std::string name_;
    std::uint64_t size_ = 0;
    std::optional<std::string> failure_;
    std::uint64_t failed_at_ = 0;
    std::ifstream file_;
    SharedReader* reader_ = nullptr;
    std::vector<std::byte> storage_;
    // The bytes at hand: all of them if they are in memory.
    std::span<const std::byte> window_;
    std::uint64_t window_offset_ = 0;
};

}  // namespace earful::detail
