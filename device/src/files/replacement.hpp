// A new file that takes the place of an old one in a single step, or not at all.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>

namespace earful::detail {

class Replacement {
public:
    /// Starts a temporary file beside the target. Throws SoundFileError.
    explicit Replacement(const std::filesystem::path& target);
    /// Removes the temporary file, unless it was committed.
    ~Replacement();
    Replacement(const Replacement&) = delete;
    Replacement& operator=(const Replacement&) = delete;

    // These remember a failure for `check`, since encoders overlook some.
    std::int64_t write(const void* bytes, std::int64_t count) noexcept;
    std::int64_t seek(std::int64_t offset, int whence) noexcept;
    [[nodiscard]] std::int64_t position() const noexcept { return position_; }
    [[nodiscard]] std::int64_t size() const noexcept { return size_; }

    // These throw SoundFileError.
    void check() const;
    void commit();
    [[noreturn]] void fail(const std::string& cause) const;

private:
    void note(bool succeeded) noexcept;

    std::string name_;
    std::filesystem::path target_;
    std::filesystem::path temporary_;
    std::FILE* file_ = nullptr;
    std::int64_t position_ = 0;
    std::int64_t size_ = 0;
    int error_ = 0;  // the first errno
};

}  // namespace earful::detail
