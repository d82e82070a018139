// A state of the mix, such as under water or the pause menu, that is faded in and out as one.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "earful/bus.hpp"
#include "earful/effect.hpp"

namespace earful {

/// What is left out stays as the game has set it.
struct SnapshotBus {
    Bus bus{};
    std::optional<float> gain{};
    std::optional<float> cutoff_hz{};
    std::optional<float> pitch{};
    std::vector<Send> sends{};  ///< One that the bus does not have is added, with a gain of 0.
};

struct SnapshotParameter {
    std::shared_ptr<Effect> effect{};  ///< It must be on one of the scene's buses.
    std::string parameter{};
    float value = 0;
};

/// At weight 1 these values are heard in place of the game's own, which are kept and can still be changed. Where two
/// snapshots set the same thing, the one that was added later is applied on top.
struct SnapshotDef {
    std::vector<SnapshotBus> buses{};
    std::vector<SnapshotParameter> parameters{};
};

struct SnapshotInfo {
    std::string_view name{};  ///< Valid until a snapshot is next added or removed.
    float weight = 0;         ///< Part of the way through any fade.
    float target = 0;         ///< Where it is fading to.
};

}  // namespace earful
