// A pass over a bank's text before toml++ sees it. It bounds the nesting, which could overflow the parser's stack, and
// finds the statements, so that one that does not parse can be left out and the rest still checked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace earful::detail::banks {

/// A table's header, or a key with its value.
struct Statement {
    std::size_t begin = 0;  ///< In the outline's text.
    std::size_t end = 0;
    std::uint32_t line = 0;
    bool is_header = false;
    bool unclosed = false;  ///< A bracket is still open at its end.
    bool too_deep = false;  ///< The outline stops here.
};

struct Outline {
    /// Line for line the same, but with two things spelled as TOML wants that people type otherwise: a single backslash
    /// in a file's name, and a name with spaces or accents and no quotes.
    std::string text{};
    std::vector<Statement> statements{};
};

[[nodiscard]] Outline outline_of(std::string_view text);
[[nodiscard]] std::string_view trimmed(std::string_view text) noexcept;

}  // namespace earful::detail::banks
