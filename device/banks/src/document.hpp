// A bank's text as a tree, so that one unit alone needs toml++.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "mistakes.hpp"

namespace earful::detail::banks {

/// Mixes a value into a digest. The order counts.
[[nodiscard]] constexpr std::uint64_t mixed(std::uint64_t digest, std::uint64_t value) noexcept {
    const std::uint64_t product = (digest * 0x9E37'79B9'7F4A'7C15U + value + 1) * 0xD6E8'FEB8'6659'FD93U;
    return product ^ (product >> 32U);
}

struct Node {
    enum class Kind : std::uint8_t { table, list, text, number, flag, date };

    Kind kind = Kind::table;
    std::uint32_t line = 0;
    const Node* parent = nullptr;
    std::string key{};  ///< Empty in a list.
    std::string text{};
    double number = 0;             ///< For a flag, 0 or 1.
    std::vector<Node> children{};  ///< In the file's order.
    /// Of its key and value, whatever their spelling and the order of a table's keys.
    std::uint64_t digest = 0;

    [[nodiscard]] const Node* find(std::string_view name) const noexcept;
    [[nodiscard]] Place place() const;
};

/// Null if the text is not worth looking at. Otherwise, what did not parse is left out.
[[nodiscard]] std::unique_ptr<const Node> parse_document(std::string_view text, Mistakes& mistakes);

}  // namespace earful::detail::banks
