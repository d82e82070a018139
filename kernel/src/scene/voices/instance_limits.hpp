// Which emitters of a sound that has more than `max_instances` may compete for voices.
#pragma once

#include "scene/voices/ranking.hpp"
#include "scene/voices/shortlist.hpp"

namespace earful::detail {

class InstanceLimits {
public:
    InstanceLimits(const EngineConfig& config, const Clock& clock, const EmitterPool& pool, const SoundTable& sounds,
                   const Routing& routing, const Timelines& timelines, const Ranking& ranking);

    /// Set-up: makes room for a sound with this limit, among so many sounds.
    void reserve(std::uint32_t limit, std::uint32_t sounds);

    /// A round of ranking: finds the crowded sounds, takes their current voices, and offers the instances that pass.
    void begin_round() noexcept;
    void add_incumbent(Row row) noexcept;
    void offer_instances(Shortlist& winners) noexcept;

    /// It has more emitters than its limit, as of the last round.
    [[nodiscard]] bool crowded(std::uint32_t sound) const noexcept {
        return sounds_.ranks()[sound].limit != kNone && contests_[sound].crowded;
    }
    /// Against the last round, for a row of this gain.
    [[nodiscard]] bool admits(Row row, float gain) const noexcept;

private:
    struct Contest {
        bool crowded = false;
        std::uint32_t incumbents = 0;
        std::uint64_t floor = 0;  // while crowded, the lowest instance key that is within the limit
    };

    [[nodiscard]] std::uint64_t key_of(Row row) const noexcept;
    void offer(Row row, Shortlist& winners) const noexcept;
    void offer_sounding(std::uint32_t sound, Shortlist& winners) noexcept;
    void list_scheduled(std::uint32_t sound) noexcept;
    void offer_scheduled(std::uint32_t sound, Shortlist& winners) noexcept;

    const std::uint32_t max_voices_;
    const Clock& clock_;
    const EmitterPool& pool_;
    const SoundTable& sounds_;
    const Routing& routing_;
    const Timelines& timelines_;
    const Ranking& ranking_;
    Column<Contest> contests_;  // by sound
    Shortlist instances_;
    List<std::uint64_t> ends_;  // a heap, soonest first, with an entry for each instance that counts against the limit
};

}  // namespace earful::detail
