// From a file's name as it is typed to the files that it means. Letter case counts on every system, so that a bank made
// on Windows also opens on Linux; how an accent is encoded does not, since macOS changes that.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "file_system.hpp"
#include "mistakes.hpp"

namespace earful::detail::banks {

/// Latin letters with accents become a plain letter and a combining mark, as in Unicode's NFD.
[[nodiscard]] std::string decompose(std::string_view text);

struct Found {
    std::vector<std::string> paths{};  ///< Numbers in their names rise: 2 comes before 10.
    std::string problem{};             ///< Why there are none.
    std::string warning{};
};

/// It lists each folder once, so make a new one to look again.
class Finder {
public:
    /// `hints` may be null.
    Finder(const FileSystem& files, const std::string& bank_path, Mistakes* hints);

    /// The last part may have wildcards: * for any text and ? for one character.
    [[nodiscard]] Found find(std::string_view typed);

private:
    struct Name {
        std::string folded;  // decomposed, and in lower case
        std::string decomposed;
        std::string text;
    };
    struct Listing {
        std::vector<Name> names;  // in the order of `folded`
        std::optional<std::string> failure;
    };
    struct Matches {
        std::vector<std::string> right;
        std::vector<std::string> wrong_case;
    };

    [[nodiscard]] std::string joined(const std::string& relative) const;
    const Listing& listing(const std::string& folder);
    [[nodiscard]] static Matches match(const Listing& folder, const std::string& part);
    [[nodiscard]] std::string nearest(const Listing& folder, const std::string& part) const;

    const FileSystem& files_;
    std::filesystem::path bank_folder_;
    Mistakes* hints_;
    std::unordered_map<std::string, Listing> listings_;
};

}  // namespace earful::detail::banks
