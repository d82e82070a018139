// When more emitters win voices than the budget can ask about, it goes to separate places first, and the rest take the
// answer of their nearest neighbour until their own turn comes.
#pragma once

#include "scene/occlusion/answers.hpp"

namespace earful::detail {

class Newcomers {
public:
    struct Candidate {
        Row row = 0;
        std::uint64_t rank = 0;   // below 2^38
        bool first_time = false;  // it has not been heard yet, so it comes before those that were kept waiting
        bool picked = false;
        double gap = 0;  // the squared distance to the nearest that is picked
    };

    Newcomers(std::pmr::memory_resource* memory, const EmitterPool& pool, OcclusionAnswers& answers)
        : pool_(pool), answers_(answers), candidates_(memory), donors_(memory) {}

    /// Set-up, before the first provider.
    void reserve(std::uint32_t max_voices);

    // ---- Choosing whom to ask

    void clear_candidates() noexcept { candidates_.clear(); }
    void add_candidate(const Candidate& candidate) noexcept { candidates_.push(candidate); }
    /// Picks the best, and then again and again the one that is furthest from all those picked.
    const List<Candidate>& pick_apart(std::uint32_t wanted) noexcept;

    // ---- Lending answers

    void clear_donors() noexcept { donors_.clear(); }
    /// Ignores one with no answer of its own, and all past the first few hundred.
    void add_donor(Row row) noexcept;
    /// `heard` says whether the row already has a voice.
    void lend_to(Row row, bool heard) noexcept;

private:
    const EmitterPool& pool_;
    OcclusionAnswers& answers_;
    List<Candidate> candidates_;
    List<Row> donors_;
};

}  // namespace earful::detail
