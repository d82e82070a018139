// What a mistyped name was probably meant to be. It is for earful's own libraries, and no part of the API.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace earful::detail {

/// Bytes added, dropped, changed or swapped with a neighbour, whatever the case of ASCII letters.
inline std::size_t typing_slips(std::string_view a, std::string_view b) {
    const auto same = [&](std::size_t i, std::size_t j) {
        const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
        return lower(a[i - 1]) == lower(b[j - 1]);
    };
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    std::vector<std::size_t> above = row;
    std::vector<std::size_t> two_above = row;
    for (std::size_t i = 1; i <= a.size(); ++i) {
        two_above.swap(above);
        above.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
            if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], two_above[j - 2] + 1);
        }
    }
    return row.back();
}

/// "did you mean 'pistol'?" or "did you mean 'step_1', 'step_2' or 'step_3'?", nearest first. Empty if none is near:
/// within a slip for every three bytes, or holding the name, or held by it.
inline std::string nearest_names(std::string_view name, std::span<const std::string_view> candidates) {
    constexpr std::size_t kMostNamed = 3;
    constexpr std::size_t kShortestPart = 3;
    constexpr std::size_t kBytesCompared = 64;  // the comparison is quadratic
    const auto holds = [](std::string_view whole, std::string_view part) {
        return part.size() >= kShortestPart && whole.find(part) != std::string_view::npos;
    };

    const std::string_view typed = name.substr(0, kBytesCompared);
    std::vector<std::pair<std::size_t, std::string_view>> close;
    for (const std::string_view candidate : candidates) {
        if (candidate.empty()) continue;
        const std::size_t slips = typing_slips(typed, candidate.substr(0, kBytesCompared));
        if (slips <= (typed.size() + 2) / 3 || holds(candidate, typed) || holds(typed, candidate)) {
            close.emplace_back(slips, candidate);
        }
    }
    if (close.empty()) return {};
    std::sort(close.begin(), close.end());
    close.resize(std::min(close.size(), kMostNamed));

    std::string text = "did you mean ";
    for (std::size_t i = 0; i < close.size(); ++i) {
        if (i > 0) text += i + 1 < close.size() ? ", " : " or ";
        text.append("'").append(close[i].second).append("'");
    }
    return text + "?";
}

}  // namespace earful::detail
