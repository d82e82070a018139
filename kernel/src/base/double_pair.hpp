#pragma once

#include <cstddef>
#include <cstring>

namespace earful::detail {

// Two doubles in one register, which every 64-bit CPU has, so it needs no dispatch. A compiler does not pair them by
// itself when the halves are stored apart.
#if defined(__GNUC__)
using DoublePair [[gnu::vector_size(16)]] = double;
#else
struct DoublePair {
    double first, second;

    double operator[](int index) const noexcept { return index == 0 ? first : second; }
    DoublePair operator+(DoublePair other) const noexcept { return {first + other.first, second + other.second}; }
};
#endif

/// The pair of this index, from floats or doubles that lie side by side.
template <class Number>
DoublePair load_pair(const void* numbers, std::size_t index) noexcept {
    Number two[2];
    std::memcpy(two, static_cast<const std::byte*>(numbers) + index * sizeof two, sizeof two);
    return DoublePair{two[0], two[1]};
}

}  // namespace earful::detail
