#include "box_tree.hpp"

namespace earful::rooms::detail {
namespace {

double girth(const Box& box) noexcept { return dot(box.high - box.low, {1, 1, 1}); }

}  // namespace

Index BoxTree::insert(const Box& bounds, std::uint64_t item) {
    const Index leaf = nodes_.add({.bounds = bounds, .item = item});
    if (root_ == kNone) return root_ = leaf;
    Index sibling = root_;
    while (!nodes_[sibling].is_leaf()) {
        const auto growth = [&](Index child) {
            return girth(nodes_[child].bounds.with(bounds)) - girth(nodes_[child].bounds);
        };
        sibling = std::ranges::min(nodes_[sibling].children, {}, growth);
    }
    const Index parent = nodes_[sibling].parent;
    replace(parent, sibling, join(sibling, leaf));
    refit(parent);
    return leaf;
}

void BoxTree::remove(Index leaf) {
    const Index parent = nodes_[leaf].parent;
    nodes_.remove(leaf);
    if (parent == kNone) {
        root_ = kNone;
        return;
    }
    const Node gone = nodes_[parent];
    nodes_.remove(parent);
    replace(gone.parent, parent, gone.children[gone.children[0] == leaf ? 1 : 0]);
    refit(gone.parent);
}

std::vector<std::uint64_t> BoxTree::meeting(const Box& box) const {
    std::vector<std::uint64_t> items;
    for_each_meeting(box, [&](std::uint64_t item) { items.push_back(item); });
    return items;
}

Index BoxTree::join(Index first, Index second) {
    const Index node = nodes_.add({.bounds = nodes_[first].bounds.with(nodes_[second].bounds),
                                   .children = {first, second},
                                   .leaves = nodes_[first].leaves + nodes_[second].leaves});
    nodes_[first].parent = node;
    nodes_[second].parent = node;
    return node;
}

void BoxTree::replace(Index parent, Index old_child, Index child) noexcept {
    nodes_[child].parent = parent;
    if (parent == kNone) {
        root_ = child;
    } else {
        nodes_[parent].children[nodes_[parent].children[0] == old_child ? 0 : 1] = child;
    }
}

// Rebuilds the highest node that has over three quarters of its leaves on one side, which bounds the depth.
void BoxTree::refit(Index index) {
    Index lopsided = kNone;
    for (; index != kNone; index = nodes_[index].parent) {
        Node& node = nodes_[index];
        const Node& first = nodes_[node.children[0]];
        const Node& second = nodes_[node.children[1]];
        node.bounds = first.bounds.with(second.bounds);
        node.leaves = first.leaves + second.leaves;
        if (4 * std::max(first.leaves, second.leaves) > 3 * node.leaves) lopsided = index;
    }
    if (lopsided == kNone) return;
    const Index parent = nodes_[lopsided].parent;
    std::vector<Index> leaves;
    take_apart(lopsided, leaves);
    replace(parent, lopsided, build(leaves));
}

void BoxTree::take_apart(Index index, std::vector<Index>& leaves) {
    if (nodes_[index].is_leaf()) return leaves.push_back(index);
    for (const Index child : nodes_[index].children) take_apart(child, leaves);
    nodes_.remove(index);
}

Index BoxTree::build(std::span<Index> leaves) {
    if (leaves.size() == 1) return leaves[0];
    Box centres = Box::at(nodes_[leaves[0]].bounds.centre());
    for (const Index leaf : leaves) centres = centres.with(Box::at(nodes_[leaf].bounds.centre()));
    const Point size = centres.high - centres.low;
    double Point::*longest = size.x > size.z ? &Point::x : &Point::z;
    if (size.y > size.*longest) longest = &Point::y;
    const std::size_t half = leaves.size() / 2;
    std::ranges::nth_element(leaves, leaves.begin() + static_cast<std::ptrdiff_t>(half), {},
                             [&](Index leaf) { return nodes_[leaf].bounds.centre().*longest; });
    const Index first = build(leaves.first(half));
    return join(first, build(leaves.subspan(half)));
}

}  // namespace earful::rooms::detail
