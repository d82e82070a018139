// The bytes of a sound file, on disk or in memory, and the name that messages give it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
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

class Source {
public:
    /// Throws SoundFileError.
    explicit Source(const std::filesystem::path& path);
    /// Borrows the bytes.
    explicit Source(std::span<const std::byte> contents);
    explicit Source(std::vector<std::byte> contents);
    Source(const Source&) = delete;
    Source& operator=(const Source&) = delete;

    [[nodiscard]] std::uint64_t size() const noexcept { return size_; }
    /// Whether a read has come up short of `size`: the file has shrunk, or its disk has failed.
    [[nodiscard]] bool failed() const noexcept { return failed_; }

    std::size_t read(std::uint64_t offset, std::span<std::byte> into) noexcept;
    /// Shorter at the end of the file.
    [[nodiscard]] std::string text(std::uint64_t offset, std::size_t length);
    [[nodiscard]] bool has(std::uint64_t offset, std::string_view magic) { return text(offset, magic.size()) == magic; }
    /// Of 1 to 8 bytes, which are 0 past the end of the file.
    [[nodiscard]] std::uint64_t number(std::uint64_t offset, std::size_t width, Endian endian);

    /// The name, and then `predicate`.
    [[nodiscard]] std::string describe(std::string_view predicate) const;
    [[noreturn]] void refuse(std::string_view predicate) const { throw SoundFileError(describe(predicate)); }

private:
    void move_window(std::uint64_t offset) noexcept;

    std::string name_;
    std::uint64_t size_ = 0;
    bool failed_ = false;
    std::ifstream file_;
    std::vector<std::byte> storage_;
    // The bytes at hand: all of them if they are in memory.
    std::span<const std::byte> window_;
    std::uint64_t window_offset_ = 0;
};

}  // namespace earful::detail
