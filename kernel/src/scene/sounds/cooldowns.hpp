// The starts that hold up others of their sound: recent ones, and those that are scheduled.
#pragma once

#include <optional>

#include "scene/sounds/sound_table.hpp"

namespace earful::detail {

class Cooldowns {
public:
    struct Start {
        std::uint64_t frame = 0;
        std::optional<Position> position{};  // none is everywhere
    };

    Cooldowns(std::pmr::memory_resource* memory, const Clock& clock, const SoundTable& sounds)
        : clock_(clock), sounds_(sounds), latest_(memory), earlier_(memory) {}

    /// Set-up: makes room for a sound, among so many. Nothing is allocated until one has a cooldown.
    void reserve(const CompiledSound& sound, std::uint32_t sounds);

    [[nodiscard]] bool holds_up(std::uint32_t sound, const Start& start) const noexcept;
    void add(std::uint32_t sound, const Start& start) noexcept;
    /// Forgets the starts whose cooldowns are over.
    void prune() noexcept;

private:
    struct Entry {
        Sound sound{};
        Start start{};
    };
    struct Latest {
        Entry entry{};
        std::uint64_t earlier_until = 0;  // from this frame on, the sound has no earlier start that matters
    };

    [[nodiscard]] std::uint64_t over_at(const Entry& entry) const noexcept;

    const Clock& clock_;
    const SoundTable& sounds_;
    Column<Latest> latest_;  // by sound
    List<Entry> earlier_;    // of all sounds; only schedules and a `cooldown_radius` put any here
};

}  // namespace earful::detail
