#include "scene/occlusion/queries.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/checks.hpp"

namespace earful::detail {
namespace {

/// A newcomer that turns out to be blocked can lose its voice to another, which is then asked about too.
constexpr int kNewcomerRounds = 3;
constexpr int kLendingRounds = 16;

/// A swarm needs many answers to change, so its turn comes this many times as often.
constexpr std::uint32_t kSwarmUrgency = 4;

/// Relative emitters are carried by the listener, so nothing can come between.
bool can_be_occluded(const EmitterPool& pool, Row row) { return !pool.has(row, kNoPosition | kRelative); }

}  // namespace

OcclusionQueries::OcclusionQueries(const EngineConfig& config, const Clock& clock, Refusals& refusals,
                                   const EmitterPool& pool, const SoundTable& sounds, const GroupTable& groups,
                                   const Listeners& listeners, const Perception& perception, Swarms& swarms,
                                   const Layers& layers, VoiceLimiter& limiter, OcclusionAnswers& answers)
    : max_voices_(config.max_voices),
      clock_(clock),
      refusals_(refusals),
      pool_(pool),
      sounds_(sounds),
      groups_(groups),
      listeners_(listeners),
      perception_(perception),
      swarms_(swarms),
      layers_(layers),
      limiter_(limiter),
      answers_(answers),
      listed_round_(config.memory),
      shortlist_(config.memory, budget_),
      newcomers_(config.memory, pool, answers),
      queries_(config.memory, std::size_t{budget_} * limits::kListeners) {}

void OcclusionQueries::set_provider(Occlusion::Provider provider, Occlusion::BatchProvider batch_provider) {
    if (provider || batch_provider) {
        listed_round_.grow(groups_.capacity());
        newcomers_.reserve(max_voices_);
    } else {
        answers_.forget(false);
    }
    // The old ones die last, since their destructors are the game's code.
    provider_.swap(provider);
    batch_provider_.swap(batch_provider);
}

void OcclusionQueries::set_budget(std::uint32_t budget) {
    require_within("budget", budget, 0, limits::kOcclusionBudget);
    shortlist_.reserve(budget);
    queries_.reserve(std::size_t{budget} * limits::kListeners);
    budget_ = budget;
}

bool OcclusionQueries::answer(const OcclusionQuery& query, const OcclusionAnswer& answer) noexcept {
    if (!std::isfinite(answer.blocked) || !valid(answer.path))
        return refusals_.refuse(Refusal::Kind::bad_answer, "an occlusion answer must be finite");
    return answers_.take(query, answer);
}

void OcclusionQueries::begin_round(std::uint32_t wanted) noexcept {
    ++round_;
    shortlist_.begin_round(wanted);
}

/// A group is listed once in a round, however many of its layers qualify.
bool OcclusionQueries::first_listing(Row owner) noexcept {
    return !pool_.has(owner, kGroup) || std::exchange(listed_round_[groups_.index_of(owner)], round_) != round_;
}

void OcclusionQueries::offer_by_age(Row owner) noexcept {
    const std::uint32_t urgency = swarms_.find(owner) != nullptr ? kSwarmUrgency : 1;
    const std::uint32_t waited = answers_.updates_since_asked(owner) * urgency;
    if (waited > 0 && can_be_occluded(pool_, owner) && first_listing(owner)) shortlist_.offer(make_key(waited, owner));
}

/// Returns how many winners are not newcomers.
std::uint32_t OcclusionQueries::mark_newcomers() noexcept {
    std::uint32_t others = 0;
    for (const std::uint64_t key : limiter_.winners()) {
        const Row owner = groups_.owner(row_of_key(key));
        if (!can_be_occluded(pool_, owner) || answers_.updates_since_asked(owner) == 0) continue;
        if (!had_voice(owner)) answers_.make_newcomer(owner);
        others += pool_.occlusion[owner].asked ? 1 : 0;
    }
    return others;
}

void OcclusionQueries::list_newcomers(std::uint32_t wanted) noexcept {
    begin_round(wanted);
    newcomers_.clear_candidates();
    for (const std::uint64_t key : limiter_.winners()) {
        const Row owner = groups_.owner(row_of_key(key));
        if (can_be_occluded(pool_, owner) && !pool_.occlusion[owner].asked && first_listing(owner))
            newcomers_.add_candidate({.row = owner, .rank = key >> 26, .first_time = !had_voice(owner)});
    }
    for (const Newcomers::Candidate& c : newcomers_.pick_apart(wanted))
        shortlist_.offer(make_key(std::uint64_t{c.picked} << 39 | std::uint64_t{c.first_time} << 38 | c.rank, c.row));
}

/// One that is muffled by its neighbour's answer may lose its voice to another, which then needs an answer too.
void OcclusionQueries::lend_answers() noexcept {
    const auto unanswered = [&](Row owner) {
        const OcclusionState state = pool_.occlusion[owner];
        return can_be_occluded(pool_, owner) && !state.asked && !state.answered && !pool_.occluded(owner) &&
               !pool_.has(owner, kOnPath);
    };
    const auto& winners = limiter_.winners();
    const auto owner_of = [&](std::uint64_t key) { return groups_.owner(row_of_key(key)); };
    if (std::none_of(winners.begin(), winners.end(), [&](std::uint64_t key) { return unanswered(owner_of(key)); }))
        return;
    for (const std::uint64_t key : winners) {
        if (answers_.updates_since_asked(owner_of(key)) != 0) add_donor(owner_of(key));
    }
    for (int round = 1;; ++round) {
        for (const std::uint64_t key : winners) {
            if (unanswered(owner_of(key))) newcomers_.lend_to(owner_of(key), had_voice(owner_of(key)));
        }
        if (!answers_.measure_jumps() || round == kLendingRounds) return;
        limiter_.choose();
        mark_newcomers();
    }
}

void OcclusionQueries::add_donor(Row owner) noexcept {
    // A swarm's answer is a mean over many places.
    if (can_be_occluded(pool_, owner) && swarms_.find(owner) == nullptr) newcomers_.add_donor(owner);
}

/// The longest unasked of the voices, and of those that would be voices if they were clear.
void OcclusionQueries::list_others() noexcept {
    for (const std::uint64_t key : limiter_.winners()) {
        if (const Row owner = groups_.owner(row_of_key(key)); pool_.occlusion[owner].asked) offer_by_age(owner);
    }
    // A group's layers may be silent only because of an answer, which their rows do not show.
    for (const GroupIndex group : groups_.playing()) {
        const Row owner = groups_.row_of(group);
        const bool follows = layers_.quieted_by_path(owner) || sounds_[groups_.played_sound(owner)].follows_blocked;
        if (follows && pool_.timeline[owner].life != Life::paused) offer_by_age(owner);
    }
    for (std::uint32_t page = 0; answers_.in_use() && page < pool_.pages(); ++page) {
        if ((pool_.page_traits[page] & (kPageOccluded | kPageSkipped)) != kPageOccluded) continue;
        const std::array<float, kLanes> clear = perception_.clear_loudness(page);
        pool_.for_each_in_page(page, [&](Row row) {
            if (!pool_.has_voice(row) && pool_.occluded(row) && limiter_.would_win(row, clear[row % kLanes]))
                offer_by_age(groups_.owner(row));
        });
    }
}

/// Returns how many emitters it asked about.
std::uint32_t OcclusionQueries::ask_shortlist(bool newcomers) noexcept {
    shortlist_.trim();
    queries_.clear();
    for (const std::uint64_t key : shortlist_.keys()) {
        const Row row = row_of_key(key);
        answers_.note_asked(row, newcomers);
        const Position source = swarms_.find(row) != nullptr ? swarms_.draw_point(row) : pool_.position(row);
        for (std::uint32_t listener = 0; listener < listeners_.count(); ++listener)
            queries_.push({pool_.handle(row), source, listeners_.position(listener), answers_.ticket()});
    }
    rays_ += queries_.size();
    if (provider_) {
        for (const OcclusionQuery& query : queries_)
            answer(query, {.blocked = provider_(query.source, query.listener)});
    } else if (!queries_.empty()) {
        batch_provider_({queries_.begin(), queries_.size()});
    }
    return std::uint32_t(shortlist_.keys().size());
}

void OcclusionQueries::ask() noexcept {
    answers_.begin_asking();
    const std::uint32_t kept_back = std::min(budget_ > 1 ? std::max(budget_ / 4, 1U) : 0U, mark_newcomers());
    std::uint32_t left = budget_;
    newcomers_.clear_donors();
    for (int round = 0; round < kNewcomerRounds && left > kept_back; ++round) {
        list_newcomers(left - kept_back);
        left -= ask_shortlist(true);
        for (const std::uint64_t key : shortlist_.keys()) add_donor(row_of_key(key));
        if (!answers_.measure_jumps()) break;
        limiter_.choose();
        mark_newcomers();
    }
    lend_answers();
    begin_round(left);
    list_others();
    ask_shortlist(false);
    answers_.measure_jumps();
    answers_.end_asking();
}

void OcclusionQueries::update(double dt) noexcept {
    const bool asking = provider_ || batch_provider_;
    if (asking) ask();
    // With a provider the new values rank from the next update, so that nothing gets a voice without being asked about.
    if (answers_.smooth(dt) && !asking) limiter_.choose();
}

}  // namespace earful::detail
