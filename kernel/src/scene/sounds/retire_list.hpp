// What the scene has finished with, but the mixer may still be reading.
#pragma once

#include <cassert>
#include <memory>
#include <utility>
#include <vector>

#include "scene/clock.hpp"
#include "scene/context.hpp"

namespace earful::detail {

/// For set-up calls only, since it allocates and frees.
class RetireList {
public:
    RetireList(std::pmr::memory_resource* memory, Clock& clock) : clock_(clock), entries_(memory) {}

    /// So that the next `retire` cannot throw.
    void make_room() {
        if (entries_.size() == entries_.capacity()) entries_.reserve(2 * entries_.size() + 16);
    }
    /// Keeps an object that the next plan will no longer name. `sound` is the slot that falls free with it.
    void retire(std::shared_ptr<const void> object, std::uint32_t sound = kNone) noexcept {
        assert(entries_.size() < entries_.capacity());
        entries_.push_back({std::move(object), clock_.plan(), sound});
        removed_sounds_ += sound != kNone ? 1 : 0;
    }

    /// Lets go of all that the mixer has finished with, and calls free_slot(sound) for each removed sound among it.
    template <class FreeSlot>
    void release(FreeSlot free_slot) {
        clock_.poll();
        while (first_ < entries_.size() && entries_[first_].plan <= clock_.report().settled_plan) {
            const Entry entry = std::move(entries_[first_++]);
            if (entry.sound == kNone) continue;
            --removed_sounds_;
            free_slot(entry.sound);
        }
        if (2 * first_ < entries_.size()) return;  // closing the gap every time would be quadratic
        entries_.erase(entries_.begin(), entries_.begin() + std::ptrdiff_t(std::exchange(first_, 0)));
    }

    [[nodiscard]] std::size_t removed_sounds() const noexcept { return removed_sounds_; }

private:
    struct Entry {
        std::shared_ptr<const void> object;
        std::uint64_t plan;
        std::uint32_t sound;
    };

    Clock& clock_;
    std::pmr::vector<Entry> entries_;  // oldest first, from `first_` on
    std::size_t first_ = 0, removed_sounds_ = 0;
};

}  // namespace earful::detail
