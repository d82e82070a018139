// The keys by which emitters compete for voices, and a sound's instances for its places. Higher wins.
#pragma once

#include <algorithm>
#include <bit>

#include "scene/stages.hpp"

namespace earful::detail {

// A voice keeps its place until a rival is this much louder, so that near-equals do not swap every frame.
inline constexpr float kIncumbentAdvantage = 1.2589254f;  // 2 dB

/// 17 bits of priority over 23 of loudness. A positive float's bits rise with its value.
inline std::uint64_t rank_of(const SoundRank& sound, float gain) {
    return std::uint64_t{sound.priority} << 23 | std::bit_cast<std::uint32_t>(gain) >> 8;
}

/// Below every priority, soonest first.
inline std::uint64_t waiting_rank(const SceneState& s, Row row) {
    constexpr std::uint64_t kLatest = (1U << 23) - 1;
    return kLatest - std::min((s.pool.anchor[row] - std::min(s.pool.anchor[row], s.now())) >> 6, kLatest - 1);
}

/// 0 if it is inaudible. `gain` includes the sound's and the bus's.
inline std::uint64_t voice_key(const SceneState& s, const SoundRank& sound, Row row, float gain) {
    if (gain < kAudible) return 0;
    if (s.pool.has(row, kWaiting)) [[unlikely]]
        return make_key(waiting_rank(s, row), row);
    return make_key(rank_of(sound, s.pool.seat[row] != kNoSeat ? gain * kIncumbentAdvantage : gain), row);
}

inline std::uint64_t instance_key(const SceneState& s, const SoundRank& sound, Row row, float gain) {
    if (sound.steal == Steal::quietest || gain < kAudible || s.pool.has(row, kWaiting))
        return voice_key(s, sound, row, gain);
    // Births wrap, so they are counted back from a day ahead: a sixteenth of their range.
    const auto order = std::uint32_t(s.pool.birth[row] - s.ranked_at - (1U << 28));
    return make_key(std::uint64_t{1} << 32 | (sound.steal == Steal::oldest ? order : ~order), row);
}

/// Whether some row of the page could have a voice key above the floor.
inline bool may_beat(const SoundRank& sound, std::uint32_t page, float peak, std::uint64_t floor) {
    return peak >= kAudible && make_key(rank_of(sound, peak), page * kLanes) > floor;
}

}  // namespace earful::detail
