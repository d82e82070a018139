// The keys by which emitters compete for voices, and a sound's instances within its limit. Higher wins.
#pragma once

#include <algorithm>
#include <bit>

#include "scene/emitters/timelines.hpp"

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

/// The least gain with which a row of this sound could have a voice key above the floor.
inline float gain_to_beat(const SoundRank& sound, std::uint64_t floor) noexcept {
    return floor >> 47 < sound.priority ? 0 : std::bit_cast<float>(std::uint32_t(floor >> 24 & 0x7fffff) << 8);
}

/// What an emitter, or a blend as a whole, competes with.
struct Bid {
    Row row = 0;
    float gain = 0;     // its measured loudness, times its sound's and its bus's gain; an inaudible one's key is 0
    float to_come = 0;  // that, times the loudest that its clip has still to come
    bool incumbent = false;
};

class Ranking {
public:
    Ranking(const Clock& clock, const EmitterPool& pool, const Routing& routing, Timelines& timelines)
        : clock_(clock), pool_(pool), routing_(routing), timelines_(timelines) {}

    /// Keys can be compared only within one round.
    void begin_round() noexcept { round_birth_ = birth_of(clock_.now()); }

    /// With the envelope as it was last looked up, which can only be too high.
    [[nodiscard]] Bid bid_of(Row row, float loudness) const noexcept {
        const float gain = loudness * routing_.gain(row);
        return {row, gain, gain * pool_.envelope[row].level(), pool_.has_voice(row)};
    }
    [[nodiscard]] Bid bid_of(Row row) const noexcept { return bid_of(row, pool_.loudness[row]); }
    /// The same for a voice of this sound, with less to look up.
    [[nodiscard]] Bid incumbent_bid(Row row, const SoundRank& sound) const noexcept {
        if ((pool_.page_traits[row / kLanes] & kPageOverridden) != 0) [[unlikely]]
            return bid_of(row);
        const float gain = pool_.loudness[row] * (sound.gain * routing_.buses()[sound.bus].gain);
        return {row, gain, gain * pool_.envelope[row].level(), true};
    }
    /// The same with the envelope as it is now. Only the few rows that might win are worth that.
    [[nodiscard]] Bid exact_bid(Row row, float loudness) const noexcept {
        if (!pool_.has_voice(row)) timelines_.refresh_envelope(row);
        return bid_of(row, loudness);
    }
    [[nodiscard]] Bid exact_bid(Row row) const noexcept { return exact_bid(row, pool_.loudness[row]); }

    /// Whether some row of the page bids at least `bar`. The loop has no branch, so that it vectorises.
    [[nodiscard]] bool reaches(std::uint32_t page, float page_gain, float bar) const noexcept {
        const float* const loudness = &pool_.loudness[std::size_t{page} * kLanes];
        const ShortLevel* const envelope = &pool_.envelope[std::size_t{page} * kLanes];
        int any = 0;
        for (std::uint32_t i = 0; i < kLanes; ++i) any |= int(loudness[i] * page_gain * envelope[i].level() >= bar);
        return any != 0;
    }

    /// Below every priority, soonest first.
    [[nodiscard]] std::uint64_t waiting_rank(Row row) const noexcept {
        constexpr std::uint64_t kLatest = (1U << 23) - 1;
        const std::uint64_t wait = std::max(timelines_.start_frame(row), clock_.now()) - clock_.now();
        return kLatest - std::min(wait >> 6, kLatest - 1);
    }

    [[nodiscard]] std::uint64_t voice_key(const SoundRank& sound, const Bid& bid) const noexcept {
        if (bid.gain < kAudible) return 0;
        // One with nothing audible left takes only a voice that nobody else wants, whatever its priority.
        if (bid.to_come < kAudible) [[unlikely]]
            return make_key(0, bid.row);
        if (timelines_.life(bid.row) == Life::waiting) [[unlikely]]
            return make_key(waiting_rank(bid.row), bid.row);
        return make_key(rank_of(sound, bid.incumbent ? bid.to_come * kIncumbentAdvantage : bid.to_come), bid.row);
    }

    [[nodiscard]] std::uint64_t instance_key(const SoundRank& sound, const Bid& bid) const noexcept {
        if (sound.steal == Steal::quietest || bid.to_come < kAudible || timelines_.life(bid.row) == Life::waiting)
            return voice_key(sound, bid);
        // Births wrap, so they are counted back from a day ahead: a sixteenth of their range.
        const auto order = std::uint32_t(pool_.birth[bid.row] - round_birth_ - (1U << 28));
        return make_key(std::uint64_t{1} << 32 | (sound.steal == Steal::oldest ? order : ~order), bid.row);
    }

private:
    const Clock& clock_;
    const EmitterPool& pool_;
    const Routing& routing_;
    Timelines& timelines_;
    std::uint64_t round_birth_ = 0;
};

}  // namespace earful::detail
