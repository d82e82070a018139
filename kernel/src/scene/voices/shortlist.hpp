#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include "base/column.hpp"

namespace earful::detail {

/// The highest few of a stream of unique keys, in linear time whatever their order: candidates gather until there are
/// twice too many, and a partial sort then halves them and raises the bar for the rest.
class Shortlist {
public:
    Shortlist(std::pmr::memory_resource* memory, std::size_t most) : keys_(memory) { reserve(most); }

    void reserve(std::size_t most) { keys_.reserve(2 * most + kSlack); }

    /// Only keys above `floor` will be taken.
    void begin_round(std::size_t wanted, std::uint64_t floor = 0) noexcept {
        wanted_ = wanted;
        floor_ = wanted == 0 ? ~std::uint64_t{0} : floor;
        keys_.clear();
    }

    void offer(std::uint64_t key) noexcept {
        if (key <= floor_) return;
        keys_.push(key);
        if (keys_.size() == 2 * wanted_ + kSlack) trim();
    }

    /// Leaves the best so far, in no order. If there are enough, the floor is then the lowest of them.
    void trim() noexcept {
        if (keys_.size() < wanted_ || wanted_ == 0) return;
        if (keys_.size() == wanted_) {
            floor_ = *std::min_element(keys_.begin(), keys_.end());
            return;
        }
        std::nth_element(keys_.begin(), keys_.begin() + wanted_ - 1, keys_.end(), std::greater{});
        keys_.resize(wanted_);
        floor_ = keys_[wanted_ - 1];
    }

    /// Trims, and puts the best first.
    void sort() noexcept {
        trim();
        std::sort(keys_.begin(), keys_.end(), std::greater{});
    }

    [[nodiscard]] std::uint64_t floor() const noexcept { return floor_; }
    [[nodiscard]] const List<std::uint64_t>& keys() const noexcept { return keys_; }

private:
    static constexpr std::size_t kSlack = 32;

    List<std::uint64_t> keys_;
    std::size_t wanted_ = 0;
    std::uint64_t floor_ = 0;
};

}  // namespace earful::detail
