// The tree of buses: what the game has set on each, and what that comes to with the buses above it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scene/context.hpp"

namespace earful::detail {

struct BusSettings {
    float pitch = 1;
    float cutoff_hz = kInfinity;
    bool muted = false;
    bool paused = false;
};

/// What snapshots make of a value that the game has set.
struct Overlay {
    float kept = 1;
    float added = 0;

    void move_toward(float value, float weight) noexcept {
        kept *= 1 - weight;
        added = added * (1 - weight) + value * weight;
    }
    [[nodiscard]] float over(float value) const noexcept { return value * kept + added; }
};

struct BusOverlays {
    Overlay gain;
    Overlay muffling;
    Overlay pitch_octaves;
};

/// With the buses above, as of the last update.
struct EffectiveBus {
    float gain = 1;
    float muffling = 0;
    float pitch = 1;
    bool paused = false;
};

/// By index, with the master at 0. A parent comes before its children, so one pass in order works down the tree. A
/// removed bus leaves a gap, which a later one may fill.
class Buses {
public:
    static constexpr Bus kMaster{1};

    explicit Buses(std::pmr::memory_resource* memory);

    // ---- Set-up

    /// Throws std::invalid_argument.
    std::uint32_t add(std::string_view name, std::uint32_t parent);
    /// With those below it.
    void remove(std::uint32_t bus) noexcept;

    // ---- Changes, which take effect at the next `resolve`

    BusSettings& edit(std::uint32_t bus) noexcept {
        changed_ = true;
        return nodes_[bus].settings;
    }
    BusOverlays& overlays(std::uint32_t bus) noexcept {
        changed_ = true;
        return nodes_[bus].overlays;
    }
    /// With no seconds it cancels a fade.
    void fade_to(std::uint32_t bus, float gain, double seconds) noexcept;
    void advance_fades(double dt) noexcept;
    void set_duck_gain(std::uint32_t bus, float gain) noexcept {
        changed_ = changed_ || nodes_[bus].duck_gain != gain;
        nodes_[bus].duck_gain = gain;
    }

    struct Changes {
        bool pause = false;
        bool pitch = false;
    };
    /// Works out the effective values. New pitches wait for `apply_pitches`, since cursors must first catch up at the
    /// old ones.
    Changes resolve() noexcept;
    [[nodiscard]] bool pitch_changes(std::uint32_t bus) const noexcept {
        return nodes_[bus].next_pitch != effective_[bus].pitch;
    }
    void apply_pitches() noexcept;

    // ---- Questions

    /// Null is the master; kNone if there is no such bus.
    [[nodiscard]] std::uint32_t find(Bus bus) const noexcept {
        const std::uint32_t index = bus ? std::uint32_t(bus.id) - 1 : 0;
        return index < size() && live(index) && nodes_[index].generation == bus.id >> 32 ? index : kNone;
    }
    [[nodiscard]] std::uint32_t find(std::string_view name) const noexcept;
    [[nodiscard]] Bus handle(std::uint32_t bus) const noexcept {
        return {std::uint64_t{nodes_[bus].generation} << 32 | (bus + 1)};
    }
    /// With the gaps.
    [[nodiscard]] std::uint32_t size() const noexcept { return std::uint32_t(nodes_.size()); }
    [[nodiscard]] bool live(std::uint32_t bus) const noexcept { return !names_[bus].empty(); }
    [[nodiscard]] std::uint32_t parent(std::uint32_t bus) const noexcept { return nodes_[bus].parent; }
    /// Its parent, or kNone for the master.
    [[nodiscard]] std::uint32_t above(std::uint32_t bus) const noexcept { return bus == 0 ? kNone : parent(bus); }
    [[nodiscard]] std::string quoted_name(std::uint32_t bus) const { return "'" + std::string(names_[bus]) + "'"; }
    /// Without the buses above, and with snapshots, ducking and a mute.
    [[nodiscard]] float own_gain(std::uint32_t bus) const noexcept;
    [[nodiscard]] float own_muffling(std::uint32_t bus) const noexcept;
    /// Whether `bus` is `upper` or lies below it.
    [[nodiscard]] bool contains(std::uint32_t upper, std::uint32_t bus) const noexcept;
    [[nodiscard]] const EffectiveBus* effective() const noexcept { return effective_.data(); }
    /// Of all the effective gains.
    [[nodiscard]] float highest_gain() const noexcept { return highest_gain_; }
    [[nodiscard]] BusInfo info(std::uint32_t bus) const noexcept;

    void validate(Validation& check) const noexcept;

private:
    struct Node {
        std::uint32_t parent = 0;
        std::uint32_t generation = 0;
        BusSettings settings{};
        float gain = 1;  // part of the way to the target
        float target_gain = 1;
        double fade_seconds = 0;  // that are left
        float duck_gain = 1;
        float next_pitch = 1;
        BusOverlays overlays{};
    };

    std::pmr::vector<std::pmr::string> names_;  // empty in a gap
    std::pmr::vector<Node> nodes_;
    std::pmr::vector<EffectiveBus> effective_;
    float highest_gain_ = 1;
    bool changed_ = false;
    bool fading_ = false;
};

}  // namespace earful::detail
