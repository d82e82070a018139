// What a bank has put in its scene.
#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <utility>

#include "description.hpp"

namespace earful::detail::banks {

// The entries belong to the contents that were installed.

struct InstalledBus {
    Bus bus{};
    const BusEntry* entry = nullptr;
    bool made = false;  ///< Otherwise it is the game's or another bank's, and is shared.
    BusInfo before{};   ///< Without its name.
    Effects effects{};
};

struct InstalledSound {
    Sound sound{};
    const SoundEntry* entry = nullptr;
    std::uint64_t digest = 0;  ///< Of its keys, its audio and the handles that its names stood for.
};

struct InstalledSnapshot {
    Snapshot snapshot{};
    const SnapshotEntry* entry = nullptr;
    SnapshotDef def{};
    std::uint64_t digest = 0;
};

struct Installed {
    using BusPair = std::pair<std::uint64_t, std::uint64_t>;  ///< The ids of two handles.
    using Sounds = std::unordered_map<std::string_view, InstalledSound>;

    std::map<std::string, InstalledBus, std::less<>> buses{};
    Sounds sounds{};
    std::map<std::string_view, InstalledSnapshot> snapshots{};
    std::map<BusPair, float> sends{};             ///< From and to.
    std::map<BusPair, const DuckEntry*> ducks{};  ///< Target and by.

    /// Null if the bank has none of that name, or the game has removed it.
    [[nodiscard]] const InstalledBus* live_bus(const Scene& scene, std::string_view name) const {
        const auto found = buses.find(name);
        return found != buses.end() && scene.info(found->second.bus) ? &found->second : nullptr;
    }
    [[nodiscard]] const InstalledSound* live_sound(const Scene& scene, std::string_view name) const {
        const auto found = sounds.find(name);
        return found != sounds.end() && scene.contains(found->second.sound) ? &found->second : nullptr;
    }
    [[nodiscard]] const InstalledSnapshot* live_snapshot(const Scene& scene, std::string_view name) const {
        const auto found = snapshots.find(name);
        return found != snapshots.end() && scene.info(found->second.snapshot) ? &found->second : nullptr;
    }
};

/// Adds the mistakes that depend on the scene: names that are unknown or taken, cycles, and edits that cannot be made
/// while it plays. It changes nothing.
void check_references(const Scene& scene, const Installed& installed, const Description& description,
                      Mistakes& mistakes);

/// Makes the set-up calls that lead from `installed` to the description, which has passed `check_references`. If the
/// scene refuses one, those before it are undone, and BankError is thrown.
[[nodiscard]] Installed install(Scene& scene, const Installed& installed, const Description& description,
                                Mistakes& mistakes);

}  // namespace earful::detail::banks
