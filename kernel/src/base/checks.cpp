#include "base/checks.hpp"

#include <array>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace earful::detail {
namespace {

std::string text(double value) {
    std::array<char, 32> digits{};
    const bool whole = std::abs(value) < 1e12 && value == std::floor(value);
    const int length = std::snprintf(digits.data(), digits.size(), "%.*g", whole ? 12 : 7, value);
    return {digits.data(), std::size_t(length)};
}

}  // namespace

void reject(std::string_view name, std::string_view rule, double value) {
    throw std::invalid_argument(std::string(name).append(" ").append(rule).append(", not ").append(text(value)));
}

void reject(std::string_view name, std::string_view problem) {
    throw std::invalid_argument(std::string(name).append(": ").append(problem));
}

void require_within(std::string_view name, double value, double low, double high) {
    if (!within(value, low, high)) reject(name, "must be from " + text(low) + " to " + text(high), value);
}

}  // namespace earful::detail
