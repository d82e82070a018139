// The way from a game's handle to the rows that an edit must reach.
#pragma once

#include "scene/clock.hpp"
#include "scene/groups/group_table.hpp"
#include "scene/refusals.hpp"

namespace earful::detail {

class Edits {
public:
    Edits(Refusals& refusals, Clock& clock, const EmitterPool& pool, const GroupTable& groups)
        : refusals_(refusals), clock_(clock), pool_(pool), groups_(groups) {}

    /// The row of an emitter that may be changed now, or kNone.
    Row find(Emitter emitter) noexcept { return refusals_.idle() ? pool_.find(emitter) : kNone; }

    /// Calls change(row) for the row and each of its layers, all at one instant. False for kNone.
    template <class Change>
    bool apply(Row row, Change change) noexcept {
        if (row == kNone) return false;
        if (pool_.has(row, kGroup)) {
            const Clock::Freeze freeze(clock_);
            groups_.for_each_part(row, change);
        } else {
            change(row);
        }
        return true;
    }
    template <class Change>
    bool apply(Emitter emitter, Change change) noexcept {
        return apply(find(emitter), change);
    }

private:
    Refusals& refusals_;
    Clock& clock_;
    const EmitterPool& pool_;
    const GroupTable& groups_;
};

}  // namespace earful::detail
