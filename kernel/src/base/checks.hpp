// Ranges, tested so that NaN fails, and the errors of set-up calls.
#pragma once

#include <cmath>
#include <string_view>

#include "earful/limits.hpp"
#include "earful/space.hpp"

namespace earful::detail {

inline bool within(double value, double low, double high) noexcept { return value >= low && value <= high; }
inline bool valid(double coordinate) noexcept { return std::abs(coordinate) <= limits::kCoordinate; }
inline bool valid(const Position& p) noexcept { return valid(p.x) && valid(p.y) && valid(p.z); }
inline bool valid(const Vector& v) noexcept { return valid(v.x) && valid(v.y) && valid(v.z); }

/// Throws std::invalid_argument: "<name> <rule>, not <value>".
[[noreturn]] void reject(std::string_view name, std::string_view rule, double value);
/// Throws std::invalid_argument: "<name>: <problem>".
[[noreturn]] void reject(std::string_view name, std::string_view problem);
/// The ends are included.
void require_within(std::string_view name, double value, double low, double high);

}  // namespace earful::detail
