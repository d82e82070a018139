// A tree of boxes that stays balanced as they come and go. Its nodes are open to view, so that a search can walk them
// nearest first in its own queue, with no memory but that.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "geometry.hpp"

namespace earful::rooms::detail {

using Index = std::uint32_t;
inline constexpr Index kNone = 0xffffffff;

/// A vector whose places are reused, so that indices hold.
template <class T>
class Slots {
public:
    Index add(T value) {
        if (free_.empty()) {
            items_.push_back(std::move(value));
            return static_cast<Index>(items_.size() - 1);
        }
        const Index index = free_.back();
        free_.pop_back();
        items_[index] = std::move(value);
        return index;
    }
    void remove(Index index) {
        free_.push_back(index);
        items_[index] = {};
    }
    [[nodiscard]] std::size_t size() const noexcept { return items_.size(); }
    T& operator[](Index index) noexcept { return items_[index]; }
    const T& operator[](Index index) const noexcept { return items_[index]; }

private:
    std::vector<T> items_;
    std::vector<Index> free_;
};

class BoxTree {
public:
    struct Node {
        Box bounds{};
        std::array<Index, 2> children{kNone, kNone};
        Index parent = kNone;
        Index leaves = 1;
        std::uint64_t item = 0;

        [[nodiscard]] bool is_leaf() const noexcept { return leaves == 1; }
    };

    /// Returns the leaf, for `remove`.
    Index insert(const Box& bounds, std::uint64_t item);
    void remove(Index leaf);

    /// kNone if it is empty.
    [[nodiscard]] Index root() const noexcept { return root_; }
    const Node& operator[](Index node) const noexcept { return nodes_[node]; }

    template <class Visit>
    void for_each_meeting(const Box& box, const Visit& visit) const {
        if (root_ != kNone) descend(root_, box, visit);
    }
    [[nodiscard]] std::vector<std::uint64_t> meeting(const Box& box) const;

private:
    template <class Visit>
    void descend(Index index, const Box& box, const Visit& visit) const {
        const Node& node = nodes_[index];
        if (!node.bounds.meets(box)) return;
        if (node.is_leaf()) return visit(node.item);
        for (const Index child : node.children) descend(child, box, visit);
    }

    Index join(Index first, Index second);
    void replace(Index parent, Index old_child, Index child) noexcept;
    void refit(Index index);
    void take_apart(Index index, std::vector<Index>& leaves);
    Index build(std::span<Index> leaves);

    Slots<Node> nodes_;
    Index root_ = kNone;
};

}  // namespace earful::rooms::detail
