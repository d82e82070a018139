// The keys by which emitters compete for voices, and a sound's instances within its limit. Higher wins.
#pragma once

#include <algorithm>
#include <bit>

#include "scene/routing/routing.hpp"

namespace earful::detail {

// A voice is kept until a rival is this much louder, so that near-equals do not swap every frame.
inline constexpr float kIncumbentAdvantage = 1.2589254f;  // 2 dB

/// Unique, with the lower row winning a tie. `rank` has up to 40 bits.
inline std::uint64_t make_key(std::uint64_t rank, Row row) noexcept {
    return rank << 24 | (~row & EmitterPool::kRowMask);
}
inline Row row_of_key(std::uint64_t key) noexcept { return ~Row(key) & EmitterPool::kRowMask; }

/// 17 bits of priority over 23 of loudness. A positive float's bits rise with its value.
inline std::uint64_t rank_of(const SoundRank& sound, float gain) noexcept {
    return std::uint64_t{sound.priority} << 23 | std::bit_cast<std::uint32_t>(gain) >> 8;
}

/// Whether some row of the page could have a voice key above the floor.
inline bool may_beat(const SoundRank& sound, std::uint32_t page, float peak, std::uint64_t floor) noexcept {
    return peak >= kAudible && make_key(rank_of(sound, peak), page * kLanes) > floor;
}

/// Each `gain` here is a measured loudness times the sound's and the bus's gain. An inaudible row's key is 0.
class Ranking {
public:
    Ranking(const Clock& clock, const EmitterPool& pool, const Routing& routing, const Timelines& timelines)
        : clock_(clock), pool_(pool), routing_(routing), timelines_(timelines) {}

    /// Keys can be compared only within one round.
    void begin_round() noexcept { round_birth_ = birth_of(clock_.now()); }

    [[nodiscard]] float gain(Row row) const noexcept { return pool_.loudness[row] * routing_.gain(row); }

    /// Below every priority, soonest first.
    [[nodiscard]] std::uint64_t waiting_rank(Row row) const noexcept {
        constexpr std::uint64_t kLatest = (1U << 23) - 1;
        const std::uint64_t wait = pool_.anchor[row] - std::min(pool_.anchor[row], clock_.now());
        return kLatest - std::min(wait >> 6, kLatest - 1);
    }

    [[nodiscard]] std::uint64_t voice_key(const SoundRank& sound, Row row, float gain) const noexcept {
        if (gain < kAudible) return 0;
        if (timelines_.life(row) == Life::waiting) [[unlikely]]
            return make_key(waiting_rank(row), row);
        return make_key(rank_of(sound, pool_.has_voice(row) ? gain * kIncumbentAdvantage : gain), row);
    }

    [[nodiscard]] std::uint64_t instance_key(const SoundRank& sound, Row row, float gain) const noexcept {
        if (sound.steal == Steal::quietest || gain < kAudible || timelines_.life(row) == Life::waiting)
            return voice_key(sound, row, gain);
        // Births wrap, so they are counted back from a day ahead: a sixteenth of their range.
        const auto order = std::uint32_t(pool_.birth[row] - round_birth_ - (1U << 28));
        return make_key(std::uint64_t{1} << 32 | (sound.steal == Steal::oldest ? order : ~order), row);
    }

private:
    const Clock& clock_;
    const EmitterPool& pool_;
    const Routing& routing_;
    const Timelines& timelines_;
    std::uint64_t round_birth_ = 0;
};

}  // namespace earful::detail
