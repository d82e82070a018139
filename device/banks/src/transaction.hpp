// The set-up calls of one opening or reload, each with its undoing.
#pragma once

#include <functional>
#include <vector>

#include "installed.hpp"

namespace earful::detail::banks {

struct Transaction {
    Scene& scene;
    const Place* place = nullptr;               ///< Of what is being done, for the scene's refusal.
    std::vector<std::function<void()>> undo{};  ///< To be called from the last to the first.

    /// Null for no name.
    [[nodiscard]] Bus bus_of(const Reference& bus) const { return bus.name.empty() ? Bus{} : scene.find_bus(bus.name); }

    [[nodiscard]] std::vector<Send> sends_of(const std::vector<SendEntry>& entries) const {
        std::vector<Send> sends;
        sends.reserve(entries.size());
        for (const SendEntry& send : entries) sends.push_back({bus_of(send.bus), send.gain});
        return sends;
    }
};

/// Adds and updates the sounds, blends and scatters, once their buses are there. It removes none.
[[nodiscard]] Installed::Sounds install_sounds(Transaction& transaction, const Installed& old,
                                               const std::vector<SoundEntry>& entries);

}  // namespace earful::detail::banks
