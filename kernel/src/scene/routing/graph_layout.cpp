#include "scene/routing/graph_layout.hpp"

#include <algorithm>
#include <cassert>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "base/checks.hpp"

namespace earful::detail {
namespace {

constexpr std::size_t kPlanSlots = 3;

/// Equals keep their order. libstdc++ 12's stable_sort would do, but clang warns of what it calls.
template <class T, class RankOf>
void sort_by_rank(std::pmr::vector<T>& items, RankOf rank_of) {
    std::vector<std::pair<std::size_t, std::size_t>> order;
    order.reserve(items.size());
    for (const T& item : items) order.emplace_back(rank_of(item), order.size());
    std::ranges::sort(order);
    std::pmr::vector<T> sorted(items.get_allocator());
    sorted.reserve(items.size());
    for (const auto& [rank, index] : order) sorted.push_back(std::move(items[index]));
    items.swap(sorted);
}

/// Puts each node after those that it needs, by a depth-first search.
class MixingOrder {
public:
    MixingOrder(const GraphLayout& layout, bool with_leaving) : needs_(layout.nodes.size()), marks_(needs_.size()) {
        std::unordered_map<const BusNode*, std::size_t> index;
        for (const GraphLayout::Node& node : layout.nodes) index.emplace(node.state.get(), index.size());
        const auto add = [&](const BusNode* first, const BusNode* then, const Tenure& tenure) {
            if (first != nullptr && then != nullptr && (with_leaving || !tenure.leaving()))
                needs_[index.at(then)].push_back(index.at(first));
        };
        for (const GraphLayout::Link& link : layout.links) add(link.from, link.to, link.tenure);
        for (const GraphLayout::Insert& insert : layout.inserts) add(insert.sidechain, insert.node, insert.tenure);
        for (std::size_t node = 0; node < needs_.size() && cycle.empty(); ++node) visit(node);
    }

    std::vector<std::size_t> order;
    std::vector<std::size_t> cycle;  // the way that audio would go, with the first node again at the end

private:
    enum class Mark : std::uint8_t { unseen, on_path, done };

    // NOLINTNEXTLINE(misc-no-recursion): it is no deeper than there are nodes.
    void visit(std::size_t node) {
        if (marks_[node] == Mark::done || !cycle.empty()) return;
        if (marks_[node] == Mark::on_path) {
            cycle.push_back(node);
            cycle.insert(cycle.end(), path_.rbegin(), std::find(path_.rbegin(), path_.rend(), node) + 1);
            return;
        }
        marks_[node] = Mark::on_path;
        path_.push_back(node);
        for (const std::size_t needed : needs_[node]) visit(needed);
        path_.pop_back();
        marks_[node] = Mark::done;
        order.push_back(node);
    }

    std::vector<std::vector<std::size_t>> needs_;
    std::vector<Mark> marks_;
    std::vector<std::size_t> path_;
};

}  // namespace

GraphLayout::GraphLayout(std::pmr::memory_resource* memory)
    : nodes(memory),
      inserts(memory),
      links(memory),
      memory_(memory),
      node_of_bus_(memory),
      graph_nodes_(memory),
      graph_effects_(memory),
      graph_links_(memory),
      node_controls_(memory),
      effect_controls_(memory),
      link_gains_(memory) {}

void GraphLayout::copy_parts(const GraphLayout& other) {
    nodes = other.nodes;
    inserts = other.inserts;
    links = other.links;
}

GraphLayout::Node* GraphLayout::find(const BusNode* state) noexcept {
    const auto found = std::ranges::find_if(nodes, [&](const Node& node) { return node.state.get() == state; });
    return found != nodes.end() ? &*found : nullptr;
}

GraphLayout::Node* GraphLayout::find(std::uint32_t bus) noexcept {
    const auto found = std::ranges::find(nodes, bus, &Node::bus);
    return found != nodes.end() ? &*found : nullptr;
}

GraphLayout::Link* GraphLayout::find(const BusNode* from, const BusNode* to, bool is_send) noexcept {
    const auto found = std::ranges::find_if(
        links, [&](const Link& link) { return link.from == from && link.to == to && link.is_send == is_send; });
    return found != links.end() ? &*found : nullptr;
}

void GraphLayout::compile(const Buses& buses, std::uint64_t plan, std::uint64_t now) {
    choose_nodes(plan);
    index_buses(buses);
    connect_outputs(buses, plan);
    drop_what_is_over(now);
    sort(buses);
    index_buses(buses);
    write_shape();
}

void GraphLayout::choose_nodes(std::uint64_t plan) {
    std::unordered_set<const BusNode*> needed;
    for (const Insert& insert : inserts) {
        if (!insert.tenure.leaving()) needed.insert({insert.node, insert.sidechain});
    }
    for (const Link& link : links) {
        if (link.is_send && !link.tenure.leaving()) needed.insert({link.from, link.to});
    }
    std::uint32_t count = 0;
    for (Node& node : nodes) {
        if (node.bus != kNone &&
            (node.reserved || node.meter || node.position || node.spread > 0 || needed.contains(node.state.get()))) {
            node.tenure.stay();
            ++count;
        } else {
            node.tenure.leave(plan);
        }
    }
    if (count > limits::kBusBuffers) {
        reject("bus", "at most " + std::to_string(limits::kBusBuffers) +
                          " buses can have buffers, for effects, sends, meters, places and stems");
    }
}

void GraphLayout::index_buses(const Buses& buses) {
    node_of_bus_.assign(nodes.empty() ? 0 : buses.size(), nullptr);
    for (Node& node : nodes) {
        if (!node.tenure.leaving()) node_of_bus_[node.bus] = &node;
    }
}

/// An output that must go elsewhere fades out as a new one fades in, which adds up to no change.
void GraphLayout::connect_outputs(const Buses& buses, std::uint64_t plan) {
    for (Link& link : links) {
        if (!link.is_send) link.tenure.leave(plan);
    }
    for (const Node& node : nodes) {
        if (node.bus == kNone) continue;
        std::uint32_t above = buses.above(node.bus);
        while (above != kNone && node_of(above) == nullptr) above = buses.above(above);
        BusNode* const to = above != kNone ? node_of(above)->state.get() : nullptr;
        if (Link* const link = find(node.state.get(), to, false)) {
            link->tenure.stay();
        } else {
            const auto state = std::allocate_shared<Glide>(std::pmr::polymorphic_allocator<>(memory_));
            links.push_back({node.state.get(), to, false, 1, state, {.first_plan = plan}});
        }
    }
}

void GraphLayout::drop_what_is_over(std::uint64_t now) {
    std::unordered_set<const BusNode*> gone;
    for (const Node& node : nodes) {
        if (node.tenure.over(now)) gone.insert(node.state.get());
    }
    std::erase_if(inserts, [&](const Insert& insert) {
        return insert.tenure.over(now) || gone.contains(insert.node) || gone.contains(insert.sidechain);
    });
    std::erase_if(links, [&](const Link& link) {
        return link.tenure.over(now) || gone.contains(link.from) || gone.contains(link.to);
    });
    std::erase_if(nodes, [&](const Node& node) { return gone.contains(node.state.get()); });
}

void GraphLayout::sort(const Buses& buses) {
    MixingOrder sorted(*this, true);
    if (!sorted.cycle.empty()) {
        if (const MixingOrder wanted(*this, false); !wanted.cycle.empty()) {
            std::string names;
            for (const std::size_t node : wanted.cycle)
                names += (names.empty() ? "" : " -> ") + buses.quoted_name(nodes[node].bus);
            reject("bus", "its audio would go round in a cycle: " + names);
        }
        // Only what is leaving closes the cycle, so that is cut short.
        std::erase_if(links, [](const Link& link) { return link.is_send && link.tenure.leaving(); });
        std::erase_if(inserts,
                      [](const Insert& insert) { return insert.sidechain != nullptr && insert.tenure.leaving(); });
        sorted = MixingOrder(*this, true);
        assert(sorted.cycle.empty());
    }

    std::pmr::vector<Node> in_order(memory_);
    std::unordered_map<const BusNode*, std::size_t> rank;
    in_order.reserve(nodes.size());
    for (const std::size_t node : sorted.order) {
        rank.emplace(nodes[node].state.get(), rank.size());
        in_order.push_back(nodes[node]);
    }
    nodes.swap(in_order);
    sort_by_rank(inserts, [&](const Insert& insert) { return rank.at(insert.node); });
    sort_by_rank(links, [&](const Link& link) { return rank.at(link.from); });
    for (Link& link : links) {
        link.from_bus = nodes[rank.at(link.from)].bus;
        link.to_bus = link.to != nullptr ? nodes[rank.at(link.to)].bus : kNone;
    }
}

void GraphLayout::write_shape() {
    for (const Insert& insert : inserts) graph_effects_.push_back({insert.effect.get(), insert.sidechain});
    for (const Link& link : links) graph_links_.push_back({link.state.get(), link.to, link.is_send});
    std::uint32_t insert = 0;
    std::uint32_t link = 0;
    for (const Node& node : nodes) {
        GraphNode shape{node.state.get(), node.meter.get(), insert, 0, link, 0};
        for (; insert < inserts.size() && inserts[insert].node == shape.state; ++insert) ++shape.effect_count;
        for (; link < links.size() && links[link].from == shape.state; ++link) ++shape.link_count;
        graph_nodes_.push_back(shape);
    }
    assert(insert == inserts.size() && link == links.size());
    node_controls_.resize(kPlanSlots * nodes.size());
    effect_controls_.resize(kPlanSlots * inserts.size());
    link_gains_.resize(kPlanSlots * links.size());
}

std::span<GraphLayout::Link> GraphLayout::links_of(const Node& node) noexcept {
    const GraphNode& shape = graph_nodes_[std::size_t(&node - nodes.data())];
    return {links.data() + shape.first_link, shape.link_count};
}

std::span<GraphLayout::Insert> GraphLayout::inserts_of(const Node& node) noexcept {
    const GraphNode& shape = graph_nodes_[std::size_t(&node - nodes.data())];
    return {inserts.data() + shape.first_effect, shape.effect_count};
}

GraphLayout::Controls GraphLayout::controls(std::uint32_t plan_slot) noexcept {
    assert(plan_slot < kPlanSlots);
    return {node_controls_.data() + plan_slot * nodes.size(), effect_controls_.data() + plan_slot * inserts.size(),
            link_gains_.data() + plan_slot * links.size()};
}

PlannedGraph GraphLayout::planned(std::uint32_t plan_slot) noexcept {
    const Controls set = controls(plan_slot);
    return {.nodes = graph_nodes_,
            .effects = graph_effects_.data(),
            .links = graph_links_.data(),
            .node_controls = set.nodes,
            .effect_controls = set.effects,
            .link_gains = set.link_gains};
}

}  // namespace earful::detail
