#include "scene/routing/bus_paths.hpp"

namespace earful::detail {
namespace {

constexpr float kLoudestPath = 1e12f;  // keeps a product finite, however deep the tree

std::uint32_t depth_of(const Buses& buses, std::uint32_t bus) noexcept {
    std::uint32_t depth = 0;
    for (; bus != kNone; bus = buses.above(bus)) ++depth;
    return depth;
}

}  // namespace

const BusPaths::Path& BusPaths::work_out_upward(Entry& entry) const noexcept {
    Path path;
    for (std::uint32_t bus = entry.bus; bus != kNone; bus = buses_.above(bus)) {
        path.node = graph_.node_of(bus);
        if (path.node != nullptr) break;
        path.gain = std::min(path.gain * buses_.own_gain(bus), kLoudestPath);
    }
    entry.age = age_;
    return entry.path = path;
}

/// Both sides climb to the bus that holds them both.
const BusPaths::Path& BusPaths::work_out_across(Entry& entry) const noexcept {
    Path path{.node = graph_.node_of(entry.target)};
    std::uint32_t source = entry.bus;
    std::uint32_t target = entry.target;
    std::uint32_t source_depth = depth_of(buses_, source);
    std::uint32_t target_depth = depth_of(buses_, target);
    while (source != target) {
        if (source_depth >= target_depth) {
            path.gain = std::min(path.gain * buses_.own_gain(source), kLoudestPath);
            source = buses_.above(source);
            --source_depth;
        } else {
            path.muffling = std::max(path.muffling, buses_.own_muffling(target));
            target = buses_.above(target);
            --target_depth;
        }
    }
    entry.age = age_;
    return entry.path = path;
}

}  // namespace earful::detail
