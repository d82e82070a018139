// The tree of buses: what the game has set on each, and what that comes to with the buses above it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scene/context.hpp"

namespace earful::detail {

struct BusSettings {
    float gain = 1, cutoff_hz = kInfinity;
    bool muted = false, paused = false;
};

/// With the buses above, as of the last update.
struct EffectiveBus {
    float gain = 1;
    float muffling = 0;
    bool paused = false;
};

/// By index, with the master at 0. A parent comes before its children, so one pass in order works down the tree.
class Buses {
public:
    explicit Buses(std::pmr::memory_resource* memory);

    /// Set-up. Throws std::invalid_argument.
    std::uint32_t add(std::string_view name, std::uint32_t parent);

    /// Takes effect at the next `resolve`.
    BusSettings& edit(std::uint32_t bus) noexcept {
        changed_ = true;
        return nodes_[bus].settings;
    }
    void set_duck_gain(std::uint32_t bus, float gain) noexcept {
        changed_ = changed_ || nodes_[bus].duck_gain != gain;
        nodes_[bus].duck_gain = gain;
    }
    /// Works out the effective values, and says whether a bus has been paused or resumed by that.
    bool resolve() noexcept;

    /// Null is the master; kNone if there is no such bus.
    [[nodiscard]] std::uint32_t find(Bus bus) const noexcept {
        if (bus.id > size()) return kNone;
        return bus ? std::uint32_t(bus.id - 1) : 0;
    }
    [[nodiscard]] static Bus handle(std::uint32_t bus) noexcept { return {bus + std::uint64_t{1}}; }
    [[nodiscard]] std::uint32_t size() const noexcept { return std::uint32_t(nodes_.size()); }
    [[nodiscard]] std::uint32_t parent(std::uint32_t bus) const noexcept { return nodes_[bus].parent; }
    /// Whether `bus` is `upper` or lies below it.
    [[nodiscard]] bool contains(std::uint32_t upper, std::uint32_t bus) const noexcept;
    [[nodiscard]] float duck_gain(std::uint32_t bus) const noexcept { return nodes_[bus].duck_gain; }
    [[nodiscard]] const EffectiveBus* effective() const noexcept { return effective_.data(); }
    [[nodiscard]] BusInfo info(std::uint32_t bus) const noexcept;

    void validate(Validation& check) const noexcept;

private:
    struct Node {
        std::uint32_t parent = 0;
        BusSettings settings{};
        float duck_gain = 1;
    };

    std::pmr::vector<std::pmr::string> names_;
    std::pmr::vector<Node> nodes_;
    std::pmr::vector<EffectiveBus> effective_;
    bool changed_ = false;
};

}  // namespace earful::detail
