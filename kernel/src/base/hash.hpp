#pragma once

#include <cstdint>

namespace earful::detail {

/// SplitMix64's finaliser: each bit of the input moves about half of the output's.
constexpr std::uint64_t scramble(std::uint64_t bits) noexcept {
    bits += 0x9e3779b97f4a7c15;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
}

/// Even from 0 to just below 1.
constexpr double unit_interval(std::uint64_t bits) noexcept { return double(bits >> 11) * 0x1p-53; }

}  // namespace earful::detail
