#include "scene/routing/routing.hpp"

#include <utility>

namespace earful::detail {

void Routing::update() noexcept {
    if (buses_.resolve()) pause_rows();
    if (std::exchange(recheck_, false)) pause_groups();
}

void Routing::pause_rows() noexcept {
    pool_.for_each_row([&](Row row) {
        const bool paused = bus(row).paused;
        if (paused != pool_.timeline[row].paused_by_bus && !pool_.has(row, kGroup))
            timelines_.set_paused_by_bus(row, paused);
    });
    recheck_ = true;
}

/// A group's fade is its own row's, and stands still when all its layers do.
void Routing::pause_groups() noexcept {
    for (const GroupIndex group : groups_.playing()) {
        bool paused = true;
        groups_.for_each_layer(group,
                               [&](Row row, std::uint32_t) { paused = paused && pool_.timeline[row].paused_by_bus; });
        timelines_.set_paused_by_bus(groups_.row_of(group), paused);
    }
}

}  // namespace earful::detail
