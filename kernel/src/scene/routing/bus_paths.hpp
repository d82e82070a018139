// What the buses between two points of the tree do to audio that passes that way.
#pragma once

#include <algorithm>
#include <array>

#include "scene/routing/audio_graph.hpp"

namespace earful::detail {

/// Each bus's gain is applied once on any way to the output: by its node's fader if it has one, and otherwise by what
/// feeds it. Voices mostly share a few buses, so the answers are kept until `forget`.
class BusPaths {
public:
    BusPaths(const Buses& buses, const AudioGraph& graph) noexcept : buses_(buses), graph_(graph) {}

    struct Path {
        GraphLayout::Node* node = nullptr;  // where it ends; null is the output
        float gain = 1;
        float muffling = 0;  // for a send: of the buses that lie above its target and not above its source
    };

    void forget() noexcept { ++age_; }

    /// From the input of `bus`, which may be kNone for above the master, up to the nearest node.
    [[nodiscard]] const Path& upward(std::uint32_t bus) noexcept {
        Entry& entry = entry_for(bus, kNone);
        return entry.age == age_ ? entry.path : work_out_upward(entry);
    }
    /// From the input of `bus` to `target`, which has a node. It has the gains that the target's own way to the
    /// output does not have.
    [[nodiscard]] const Path& across(std::uint32_t bus, std::uint32_t target) noexcept {
        Entry& entry = entry_for(bus, target);
        return entry.age == age_ ? entry.path : work_out_across(entry);
    }

private:
    struct Entry {
        std::uint64_t age = 0;
        std::uint32_t bus = 0, target = 0;
        Path path;
    };

    Entry& entry_for(std::uint32_t bus, std::uint32_t target) noexcept {
        Entry& entry = entries_[(bus + 11 * target) % entries_.size()];
        if (entry.bus != bus || entry.target != target) entry = {0, bus, target, {}};
        return entry;
    }
    const Path& work_out_upward(Entry& entry) const noexcept;
    const Path& work_out_across(Entry& entry) const noexcept;

    const Buses& buses_;
    const AudioGraph& graph_;
    std::array<Entry, 64> entries_{};
    std::uint64_t age_ = 1;
};

}  // namespace earful::detail
