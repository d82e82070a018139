#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace earful::detail {

/// The length of the printable UTF-8 character that `text` starts with, or 0.
inline std::size_t printable_prefix(std::string_view text) {
    const auto byte = [&](std::size_t i) { return i < text.size() ? static_cast<unsigned char>(text[i]) : 0U; };
    const unsigned lead = byte(0);
    if (lead < 0x80) return lead >= 0x20 && lead != 0x7F ? 1 : 0;
    if (lead < 0xC2 || lead > 0xF4) return 0;

    const std::size_t length = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
    unsigned code = lead & (0x7FU >> length);
    for (std::size_t i = 1; i < length; ++i) {
        if ((byte(i) & 0xC0U) != 0x80) return 0;
        code = code << 6U | (byte(i) & 0x3FU);
    }
    // Below these lie the C1 controls and the overlong forms.
    const bool too_low = code < 0xA0 || (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
    const bool surrogate = code >= 0xD800 && code < 0xE000;
    return too_low || surrogate || code > 0x10FFFF ? 0 : length;
}

/// Text for a message: valid UTF-8, with nothing in it that a terminal would obey.
inline std::string printable(std::string_view text) {
    constexpr std::string_view kHex = "0123456789abcdef";
    std::string result;
    while (!text.empty()) {
        const std::size_t length = printable_prefix(text);
        const std::size_t byte = static_cast<unsigned char>(text.front());
        result +=
            length > 0 ? std::string(text.substr(0, length)) : std::string{'\\', 'x', kHex[byte / 16], kHex[byte % 16]};
        text.remove_prefix(length > 0 ? length : 1);
    }
    return result;
}

inline std::string in_quotes(std::string_view text) { return '"' + printable(text) + '"'; }

}  // namespace earful::detail
