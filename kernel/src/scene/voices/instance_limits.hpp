// Which emitters of a sound or a blend that has more than `max_instances` may compete for voices.
#pragma once

#include "scene/voices/ranking.hpp"
#include "scene/voices/shortlist.hpp"

namespace earful::detail {

class InstanceLimits {
public:
    InstanceLimits(const EngineConfig& config, const Clock& clock, const EmitterPool& pool, const SoundTable& sounds,
                   const GroupTable& groups, const Routing& routing, const Timelines& timelines, Ranking& ranking);

    /// Set-up: makes room for a sound with this limit, among so many sounds.
    void reserve(const CompiledSound& sound, std::uint32_t sounds);

    /// A round of ranking. It begins by deciding the blends' limits and finding the crowded sounds, then takes those
    /// sounds' current voices, and offers the instances that pass.
    void begin_round(Shortlist& winners) noexcept;
    void add_incumbent(Row row) noexcept;
    void offer_instances(Shortlist& winners) noexcept;

    /// It has more emitters than its limit, as of the last round.
    [[nodiscard]] bool crowded(std::uint32_t sound) const noexcept {
        return sounds_.ranks()[sound].limit != kNone && contests_[sound].crowded;
    }
    /// It is a layer of a blend that was over its limit in the last round.
    [[nodiscard]] bool shut_out(Row row) const noexcept {
        return any_shut_out_ && pool_.has(row, kLayer) && shut_out_round_[groups_.index_of(row)] == round_;
    }
    /// Against the last round.
    [[nodiscard]] bool admits(const Bid& bid) const noexcept;

private:
    struct Contest {
        bool crowded = false;
        std::uint32_t incumbents = 0;
        std::uint64_t floor = 0;  // while crowded, the lowest instance key that is within the limit
    };

    /// An instance is a row of a sound, or a blend's own row.
    std::uint64_t key_of(Row instance) noexcept;
    void admit(Row instance, Shortlist& winners) noexcept;
    void hold_contest(std::uint32_t sound, Shortlist& winners) noexcept;
    void list_sounding_rows(std::uint32_t sound) noexcept;
    void list_scheduled(std::uint32_t sound) noexcept;
    void offer_scheduled(std::uint32_t sound, Shortlist& winners) noexcept;

    const std::uint32_t max_voices_;
    const Clock& clock_;
    const EmitterPool& pool_;
    const SoundTable& sounds_;
    const GroupTable& groups_;
    const Routing& routing_;
    const Timelines& timelines_;
    Ranking& ranking_;
    Column<Contest> contests_;              // by sound
    Column<std::uint64_t> shut_out_round_;  // by group
    std::uint64_t round_ = 0;
    bool any_shut_out_ = false;
    Shortlist instances_;
    List<std::uint64_t> ends_;  // a heap, soonest first, with an entry for each instance that counts against the limit
};

}  // namespace earful::detail
