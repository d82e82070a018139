// Who gets a voice: drop the inaudible, apply instance limits, then take the best by priority and loudness.
#pragma once

#include "scene/voices/instance_limits.hpp"

namespace earful::detail {

class VoiceLimiter {
public:
    VoiceLimiter(const SceneContext& context, const Clock& clock, const EmitterPool& pool, const SoundTable& sounds,
                 GroupTable& groups, const Routing& routing, VoiceTable& voices, Timelines& timelines);

    /// Set-up: makes room for a sound, among so many.
    void reserve(const CompiledSound& sound, std::uint32_t sounds) { limits_.reserve(sound, sounds); }

    /// Picks the winners from the measured loudness, and changes nothing else, so it may run again.
    void choose() noexcept;
    /// Gives them the voices.
    void assign() noexcept;

    /// The last choice, as voice keys in no order.
    [[nodiscard]] const List<std::uint64_t>& winners() const noexcept { return winners_.keys(); }
    /// These two are against the last choice, for a row of this measured loudness.
    [[nodiscard]] bool would_win(Row row, float loudness) const noexcept;
    [[nodiscard]] bool within_instance_limit(Row row, float loudness) const noexcept {
        return limits_.admits(ranking_.exact_bid(row, loudness));
    }

    struct Counts {
        std::uint32_t voices = 0;
        std::uint32_t emitters = 0;  // a group counts once
    };
    /// Of those that sound: not waiting for a scheduled start, and not ended.
    [[nodiscard]] Counts count() const noexcept;

private:
    void offer_incumbents() noexcept;
    void offer_page(std::uint32_t page, const SoundRank& sound, float page_gain) noexcept;
    void offer_rivals() noexcept;
    [[nodiscard]] AssignedVoice new_voice(Row row) const noexcept;

    const SceneContext& context_;
    const Clock& clock_;
    const EmitterPool& pool_;
    const SoundTable& sounds_;
    GroupTable& groups_;
    const Routing& routing_;
    VoiceTable& voices_;
    Timelines& timelines_;
    Ranking ranking_;
    InstanceLimits limits_;
    Shortlist winners_;
    List<Row> newcomers_;
};

}  // namespace earful::detail
