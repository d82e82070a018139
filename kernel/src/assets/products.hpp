#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>

namespace earful::detail {

/// The sum of a[i] x b[i]. Short runs are summed side by side in floats, which a compiler may vectorise.
template <class Sample>
double sum_of_products(const Sample* a, const Sample* b, std::size_t count) noexcept {
    constexpr std::size_t kSideBySide = 8;
    constexpr std::size_t kRun = 1024;
    const std::size_t whole = count - count % kSideBySide;
    double sum = 0;
    for (std::size_t first = 0; first < whole; first += kRun) {
        std::array<float, kSideBySide> sums{};
        for (std::size_t i = first; i < std::min(first + kRun, whole); i += kSideBySide) {
            for (std::size_t j = 0; j < kSideBySide; ++j) sums[j] += float(a[i + j]) * float(b[i + j]);
        }
        sum = std::accumulate(sums.begin(), sums.end(), sum);
    }
    for (std::size_t i = whole; i < count; ++i) sum += double(a[i]) * double(b[i]);
    return sum;
}

}  // namespace earful::detail
