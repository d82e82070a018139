#include "scene/occlusion/newcomers.hpp"

#include <algorithm>
#include <limits>
#include <tuple>

namespace earful::detail {
namespace {

// Both searches take a pass over the newcomers for each of these, so they are bounded. Further picks go by rank.
constexpr std::uint32_t kMostPicks = 64;
constexpr std::uint32_t kMostDonors = 256;

double squared_distance(const Position& a, const Position& b) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

}  // namespace

void Newcomers::reserve(std::uint32_t max_voices) {
    candidates_.reserve(max_voices);
    donors_.reserve(kMostDonors);
}

const List<Newcomers::Candidate>& Newcomers::pick_apart(std::uint32_t wanted) noexcept {
    if (candidates_.size() <= wanted) return candidates_;
    for (Candidate& candidate : candidates_) candidate.gap = std::numeric_limits<double>::infinity();
    const auto merit = [](const Candidate& c) { return std::tuple{!c.picked, c.first_time, c.gap, c.rank}; };
    for (std::uint32_t picks = std::min(wanted, kMostPicks); picks > 0; --picks) {
        Candidate& best =
            *std::max_element(candidates_.begin(), candidates_.end(),
                              [&](const Candidate& a, const Candidate& b) { return merit(a) < merit(b); });
        best.picked = true;
        const Position at = pool_.position(best.row);
        for (Candidate& other : candidates_)
            other.gap = std::min(other.gap, squared_distance(pool_.position(other.row), at));
    }
    return candidates_;
}

void Newcomers::add_donor(Row row) noexcept {
    const OcclusionState state = pool_.occlusion[row];
    if (state.asked && state.answered && !state.snap_next && donors_.size() < kMostDonors) donors_.push(row);
}

void Newcomers::lend_to(Row row, bool heard) noexcept {
    if (donors_.empty()) return;
    const Position at = pool_.position(row);
    Row nearest = kNone;
    double least = std::numeric_limits<double>::infinity();
    for (const Row donor : donors_) {
        const double gap = squared_distance(pool_.position(donor), at);
        if (gap >= least) continue;
        least = gap;
        nearest = donor;
    }
    answers_.borrow(row, nearest, !heard);
}

}  // namespace earful::detail
