// The parts of messages.
#pragma once

#include <array>
#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>

#include "earful/rooms.hpp"

namespace earful::rooms::detail {

// No stream is used, since a stream's locale code would swell the WebAssembly module.
inline void append_part(std::string& text, std::string_view part) { text += part; }
inline void append_part(std::string& text, char part) { text += part; }
inline void append_part(std::string& text, std::size_t part) { text += std::to_string(part); }
inline void append_part(std::string& text, double part) {
    std::array<char, 32> digits{};
    text.append(digits.data(), std::size_t(std::snprintf(digits.data(), digits.size(), "%.9g", part)));
}

inline std::string text_of(const auto&... parts) {
    std::string text;
    (append_part(text, parts), ...);
    return text;
}

/// With control characters escaped, so that a name can neither cut a message short nor steer a terminal.
inline std::string in_quotes(std::string_view name) {
    constexpr std::string_view kHex = "0123456789abcdef";
    std::string text = "\"";
    for (const char letter : name) {
        const auto byte = static_cast<unsigned char>(letter);
        if (byte < 0x20 || byte == 0x7f) {
            text += {'\\', 'x', kHex[byte / 16], kHex[byte % 16]};
        } else {
            text += letter;
        }
    }
    return text + '"';
}

inline std::string room_text(std::string_view name) { return "room " + in_quotes(name); }

inline std::string portal_text(const PortalDef& def) {
    const auto point = [](const Position& p) { return text_of('(', p.x, ", ", p.y, ", ", p.z, ')'); };
    return "the portal from " + point(def.corner) + " to " + point(def.opposite);
}

/// NaN is refused too.
inline void require_range(std::string_view name, double value, double low, double high) {
    if (!(value >= low && value <= high))
        throw std::invalid_argument(text_of(name, " must be from ", low, " to ", high, ", not ", value));
}

/// Puts the subject in front of any refusal from `body`.
template <class Subject, class Body>
auto about(const Subject& subject, const Body& body) {
    try {
        return body();
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(subject() + ": " + error.what());
    }
}

}  // namespace earful::rooms::detail
