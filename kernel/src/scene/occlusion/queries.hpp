// Shares out the budget of queries, and puts them to the game's provider.
#pragma once

#include "scene/occlusion/newcomers.hpp"
#include "scene/refusals.hpp"
#include "scene/voices/voice_limiter.hpp"

namespace earful::detail {

class OcclusionQueries {
public:
    OcclusionQueries(const EngineConfig& config, const Clock& clock, Refusals& refusals, const EmitterPool& pool,
                     const SoundTable& sounds, const GroupTable& groups, const Listeners& listeners,
                     const Perception& perception, Swarms& swarms, const Layers& layers, VoiceLimiter& limiter,
                     OcclusionAnswers& answers);

    // ---- Set-up

    /// At most one of them is not null.
    void set_provider(Occlusion::Provider provider, Occlusion::BatchProvider batch_provider);
    void set_budget(std::uint32_t budget);

    // ---- Each frame

    /// Asks, smooths, and chooses the voices again where that has changed the ranking.
    void update(double dt) noexcept;
    /// Refuses one that is not finite.
    bool answer(const OcclusionQuery& query, const OcclusionAnswer& answer) noexcept;

    [[nodiscard]] std::uint32_t budget() const noexcept { return budget_; }
    [[nodiscard]] std::uint64_t rays() const noexcept { return rays_; }

private:
    [[nodiscard]] bool had_voice(Row owner) const noexcept { return groups_.had_voice(owner, clock_.plan()); }
    bool first_listing(Row owner) noexcept;
    void begin_round(std::uint32_t wanted) noexcept;

    void offer_by_age(Row owner) noexcept;
    std::uint32_t mark_newcomers() noexcept;
    void list_newcomers(std::uint32_t wanted) noexcept;
    void lend_answers() noexcept;
    void add_donor(Row owner) noexcept;
    void list_others() noexcept;
    std::uint32_t ask_shortlist(bool newcomers) noexcept;
    void ask() noexcept;

    const std::uint32_t max_voices_;
    const Clock& clock_;
    Refusals& refusals_;
    const EmitterPool& pool_;
    const SoundTable& sounds_;
    const GroupTable& groups_;
    const Listeners& listeners_;
    const Perception& perception_;
    Swarms& swarms_;
    const Layers& layers_;
    VoiceLimiter& limiter_;
    OcclusionAnswers& answers_;

    Occlusion::Provider provider_;
    Occlusion::BatchProvider batch_provider_;
    std::uint32_t budget_ = 8;
    std::uint64_t rays_ = 0;
    std::uint32_t round_ = 0;             // counts shortlists
    Column<std::uint32_t> listed_round_;  // by group; allocated with the first provider
    Shortlist shortlist_;
    Newcomers newcomers_;
    List<OcclusionQuery> queries_;
};

}  // namespace earful::detail
