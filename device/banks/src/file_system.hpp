// The disk or the game's pack behind one face, and what tells whether a file has changed.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "earful/banks.hpp"

namespace earful::detail::banks {

struct Stamp {
    std::uint64_t value = 0;
    /// False if the file could change and keep this stamp, as one does that was saved within its clock's last tick.
    bool sure = false;
};

class FileSystem {
public:
    /// Relative paths on disk keep the meaning that they have now.
    explicit FileSystem(BankFiles files);

    [[nodiscard]] bool on_disk() const noexcept { return !files_.open; }
    [[nodiscard]] bool can_list() const noexcept { return on_disk() || files_.list; }
    [[nodiscard]] std::filesystem::path disk_path(const std::string& path) const;

    // These throw the cause.
    [[nodiscard]] Reader open(const std::string& path) const;
    [[nodiscard]] std::vector<std::string> list(const std::string& folder) const;
    /// Throws if it has more than `most` bytes.
    [[nodiscard]] std::string read(const std::string& path, std::uint64_t most) const;

    /// Of a file that is missing too.
    [[nodiscard]] Stamp stamp(const std::string& path) const;
    /// Of its size and its first `bytes`. Also of a file that cannot be read.
    [[nodiscard]] std::uint64_t digest(const std::string& path, std::uint64_t bytes) const;

private:
    BankFiles files_;
    std::filesystem::path working_folder_;
};

/// A file as it was at one moment. Take it before reading the file, so that no later change can be missed.
class FileState {
public:
    /// Where the stamp is not sure, `compared_bytes` of the contents are looked at.
    FileState(const FileSystem& files, std::string path, std::uint64_t compared_bytes);

    /// Zero if it is unchanged, and otherwise a digest of how it is now. From any thread.
    [[nodiscard]] std::uint64_t difference(const FileSystem& files) const;
    [[nodiscard]] bool has_same_stamp(const FileSystem& files) const { return files.stamp(path_).value == stamp_; }

private:
    std::string path_;
    std::uint64_t compared_bytes_;
    std::uint64_t stamp_ = 0;
    std::uint64_t digest_ = 0;
    mutable std::atomic<bool> sure_ = false;
};

[[nodiscard]] std::string utf8_of(const std::filesystem::path& path);
[[nodiscard]] std::filesystem::path path_of(std::string_view utf8);

}  // namespace earful::detail::banks
