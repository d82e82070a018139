#pragma once

#include <array>
#include <optional>

#include "scene/context.hpp"

namespace earful::detail {

class Listeners {
public:
    /// False if its axes are zero or parallel, in which case its last orientation stays.
    bool set(std::uint32_t index, const Listener& listener) noexcept;
    void remove(std::uint32_t index) noexcept;
    [[nodiscard]] const std::optional<Listener>& by_index(std::uint32_t index) const noexcept {
        return by_index_[index];
    }

    // Those that are present, counted from 0 with no gaps.

    [[nodiscard]] std::uint32_t count() const noexcept { return count_; }
    [[nodiscard]] const std::array<ListenerPose, limits::kListeners>& poses() const noexcept { return poses_; }
    [[nodiscard]] Position position(std::uint32_t listener) const noexcept {
        const double* const at = poses_[listener].position;
        return {at[0], at[1], at[2]};
    }
    [[nodiscard]] const Vector& velocity(std::uint32_t listener) const noexcept { return velocities_[listener]; }
    [[nodiscard]] bool any_moving() const noexcept { return moving_; }

    struct Nearest {
        std::uint32_t listener = 0;
        float distance = kInfinity;
    };
    [[nodiscard]] Nearest nearest(const Position& position) const noexcept;

private:
    void gather() noexcept;

    std::array<std::optional<Listener>, limits::kListeners> by_index_{Listener{}};
    std::array<ListenerPose, limits::kListeners> poses_{ListenerPose{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, -1}}};
    std::array<Vector, limits::kListeners> velocities_{};
    std::uint32_t count_ = 1;
    bool moving_ = false;
};

}  // namespace earful::detail
