// Turns buses down while others have voices.
#pragma once

#include <unordered_map>

#include "scene/emitters/timelines.hpp"

namespace earful::detail {

class Ducking {
public:
    Ducking(std::pmr::memory_resource* memory, const EmitterPool& pool, Buses& buses, const Routing& routing,
            const VoiceTable& voices, const Timelines& timelines);

    /// Set-up. A second one for the same two buses replaces the first. Throws std::invalid_argument.
    void add(Bus target, const DuckDef& def);
    /// Set-up. False if there is none.
    bool remove(Bus target, Bus by) noexcept;
    [[nodiscard]] std::optional<DuckDef> find(Bus target, Bus by) const noexcept;
    /// Set-up. Drops those of buses that have been removed.
    void forget_removed_buses() noexcept;

    void update(double dt) noexcept;

private:
    static std::uint32_t key_of(std::uint32_t target, std::uint32_t by) noexcept {
        return target * limits::kBuses + by;
    }

    struct Duck {
        std::uint32_t target;
        std::uint32_t by;
        float depth_db;
        float threshold_db;
        float threshold;  // a gain
        double attack;
        double release;
        double amount = 0;     // 0 to 1
        bool removed = false;  // while it held its target down, so it stays to release it

        [[nodiscard]] std::uint32_t key() const noexcept { return key_of(target, by); }
    };
    struct Tally {
        float loudest_voice = 0;
        float gain = 1;
    };

    void find_loudest_voices() noexcept;

    const EmitterPool& pool_;
    Buses& buses_;
    const Routing& routing_;
    const VoiceTable& voices_;
    const Timelines& timelines_;
    std::pmr::vector<Duck> ducks_;
    std::pmr::unordered_map<std::uint32_t, std::size_t> index_by_key_;
    Column<Tally> tallies_;  // by bus, allocated with the first duck
};

}  // namespace earful::detail
