// Turns buses down while others have voices.
#pragma once

#include "scene/routing/routing.hpp"

namespace earful::detail {

class Ducking {
public:
    Ducking(std::pmr::memory_resource* memory, Buses& buses, const Routing& routing, const VoiceTable& voices,
            const Timelines& timelines);

    /// Set-up. A second one for the same two buses replaces the first. Throws std::invalid_argument.
    void add(Bus target, const DuckDef& def);
    void update(double dt) noexcept;

private:
    struct Duck {
        std::uint32_t target, by;
        float depth_db;
        double attack, release;
        double amount = 0;  // 0 to 1
    };
    struct Tally {
        bool voiced = false;
        float gain = 1;
    };

    void find_voiced_buses() noexcept;

    Buses& buses_;
    const Routing& routing_;
    const VoiceTable& voices_;
    const Timelines& timelines_;
    std::pmr::vector<Duck> ducks_;
    Column<Tally> tallies_;  // by bus, allocated with the first duck
};

}  // namespace earful::detail
