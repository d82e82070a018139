// Moves emitters, with their layers.
#pragma once

#include "scene/emitters/timelines.hpp"
#include "scene/groups/edits.hpp"

namespace earful::detail {

class Placement {
public:
    Placement(EmitterPool& pool, Edits& edits, Timelines& timelines)
        : pool_(pool), edits_(edits), timelines_(timelines) {}

    /// An emitter that had no position becomes spatial. False for kNone.
    bool move(Row row, const Position& position) noexcept {
        return edits_.apply(row, [&](Row part) {
            pool_.set_position(part, position);
            if (!pool_.has(part, kNoPosition)) return;
            timelines_.renew_voice(part);  // its channels now go elsewhere
            pool_.set_flag(part, kNoPosition, false);
        });
    }

    /// To origin + point. Returns how many were alive.
    template <class Point>
    std::size_t move_all(std::span<const Emitter> emitters, const Point* points, const Position& origin) noexcept {
        std::size_t missed = 0;
        for (std::size_t i = 0; (i = pool_.set_plain_positions(emitters, points, origin, i)) < emitters.size(); ++i) {
            const Position position{origin.x + points[i].x, origin.y + points[i].y, origin.z + points[i].z};
            if (!move(pool_.find(emitters[i]), position)) ++missed;
        }
        return emitters.size() - missed;
    }

private:
    EmitterPool& pool_;
    Edits& edits_;
    Timelines& timelines_;
};

}  // namespace earful::detail
