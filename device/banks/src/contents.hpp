// A bank that has been read, with its sound files. It touches no scene and never changes, so threads can share it.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "description.hpp"
#include "file_system.hpp"

namespace earful::detail::banks {

/// Where a bank comes from.
struct Origin {
    std::string path;
    FileSystem files;
    BankOptions options;
};

/// All that a reading looked at, whether it succeeded or not.
struct Watch {
    std::shared_ptr<const Origin> origin{};
    std::vector<std::shared_ptr<const FileState>> files{};
    std::map<std::string, std::vector<std::string>> matches{};  ///< Of each name as it is typed.

    /// Zero if nothing has changed, and otherwise a digest of how things are now.
    [[nodiscard]] std::uint64_t difference() const;
};

struct LoadedFile {
    std::shared_ptr<const FileState> state{};
    std::shared_ptr<const Audio> audio{};  ///< Null if it failed.
    std::vector<std::string> flaws{};      ///< If it failed, the cause.
};

/// A path, how it is kept, and the bank's loop region or two zeros.
using FileKey = std::tuple<std::string, Storage, std::uint64_t, std::uint64_t>;

struct Contents {
    std::shared_ptr<const Watch> watch;
    Mistakes mistakes;
    std::string text{};
    Description description{};
    std::map<FileKey, LoadedFile> files{};
    std::uint64_t nbytes = 0;
};

/// Takes from `playing`, which may be null, the files that have not changed.
[[nodiscard]] std::shared_ptr<const Contents> read_contents(const std::shared_ptr<const Origin>& origin,
                                                            const Contents* playing);

}  // namespace earful::detail::banks
