// Quick first tests on columns of floats, written so that the compiler makes several at once. They err toward yes, and
// an exact test in doubles follows.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace earful::hearing::detail {

inline constexpr std::size_t kLanes = 16;
using Floats = std::array<float, kLanes>;

inline constexpr double kFloatSlack = 1e-6;  // of the range's width: several times what float rounding can move a point

/// All ones or none, to be joined with `&`, since `&&` would branch.
constexpr unsigned mask(bool condition) noexcept { return condition ? ~0U : 0U; }

/// Calls `visit(index)` for each index below `count` where `test(group, lane)` gives a mask of ones, until that returns
/// false. Says whether it never did.
bool for_each_passing(std::size_t count, const auto& test, const auto& visit) {
    static constexpr auto kBits = [] {
        std::array<unsigned, kLanes> bits{};
        for (std::size_t lane = 0; lane < kLanes; ++lane) bits[lane] = 1U << lane;
        return bits;
    }();
    // No branch predictor can tell which will pass, so the answers are gathered, and walked in one loop.
    for (std::size_t first = 0; first < count; first += 64) {
        const std::size_t batch = std::min<std::size_t>(count - first, 64);
        std::uint64_t passed = 0;
        for (std::size_t done = 0; done < batch; done += kLanes) {
            unsigned bits = 0;
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC unroll 4  // unrolled in full, GCC would fail to vectorise it
#endif
            for (std::size_t lane = 0; lane < kLanes; ++lane) bits |= kBits[lane] & test((first + done) / kLanes, lane);
            passed |= std::uint64_t{bits} << done;
        }
        for (passed &= ~std::uint64_t{0} >> (64 - batch); passed != 0; passed &= passed - 1) {
            if (!visit(first + static_cast<std::size_t>(std::countr_zero(passed)))) return false;
        }
    }
    return true;
}

}  // namespace earful::hearing::detail
