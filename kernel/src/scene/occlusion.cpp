// Shares the query budget, takes the answers, and smooths them.
#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "base/checks.hpp"
#include "scene/stages.hpp"

namespace earful {

using namespace detail;

namespace {

/// A newcomer that turns out to be blocked can lose its voice to another, which is then asked about too.
constexpr int kNewcomerRounds = 3;

/// A swarm needs many answers to change, so its turn comes this many times as often.
constexpr std::uint32_t kSwarmUrgency = 4;

std::uint16_t age(const SceneState& s, std::uint32_t ticket) { return std::uint16_t(s.occlusion.ticket - ticket); }

bool had_voice(const SceneState& s, Row owner) {
    return s.pool.has(owner, kGroup) ? s.group_of(owner).voiced_plan + 1 == s.next_plan && s.next_plan > 1
                                     : s.pool.seat[owner] != kNoSeat;
}

/// Relative emitters are carried by the listener, so nothing can come between.
bool can_be_occluded(const EmitterPool& pool, Row row) { return !pool.has(row, kNoPosition | kRelative); }

/// Offers a group once, however many of its layers qualify.
void offer(SceneState& s, Row owner, std::uint64_t rank) {
    if (s.pool.has(owner, kGroup)) {
        std::uint32_t& listed = s.group_of(owner).listed_round;
        if (std::exchange(listed, s.occlusion.round) == s.occlusion.round) return;
    }
    s.occlusion.shortlist.offer(make_key(rank, owner));
}

void begin_round(OcclusionState& o, std::uint32_t wanted) {
    ++o.round;
    o.shortlist.begin_round(wanted);
}

/// Returns how many emitters it asked about.
std::uint32_t ask_shortlist(SceneState& s, Occlusion& occlusion, std::uint32_t flags) {
    OcclusionState& o = s.occlusion;
    o.shortlist.trim();
    o.queries.clear();
    for (const std::uint64_t key : o.shortlist.keys()) {
        const Row row = row_of_key(key);
        s.pool.asked[row] = std::uint16_t(o.ticket), s.pool.flags[row] |= flags;
        const Position source = swarm_of(s, row) != nullptr ? draw_swarm_point(s, row) : s.pool.position(row);
        for (std::uint32_t ear = 0; ear < s.listeners.count; ++ear) {
            const double* const at = s.listeners.ears[ear].position;
            o.queries.push({s.pool.handle(row), source, {at[0], at[1], at[2]}, o.ticket});
        }
    }
    o.rays += o.queries.size();
    if (o.provider) {
        for (const OcclusionQuery& query : o.queries)
            occlusion.answer(query, {.blocked = o.provider(query.source, query.listener)});
    } else if (!o.queries.empty()) {
        o.batch_provider({o.queries.begin(), o.queries.size()});
    }
    return std::uint32_t(o.shortlist.keys().size());
}

/// Returns how many winners are not newcomers.
std::uint32_t mark_newcomers(SceneState& s) {
    std::uint32_t settled = 0;
    for (const std::uint64_t key : s.winners.keys()) {
        const Row owner = s.owner(row_of_key(key));
        if (!can_be_occluded(s.pool, owner) || age(s, s.pool.asked[owner]) == 0) continue;
        if (!had_voice(s, owner)) s.pool.set_flag(owner, kAsked, false);
        settled += s.pool.has(owner, kAsked) ? 1 : 0;
    }
    return settled;
}

/// Those about to be heard for the first time come before those that the budget has already kept waiting.
void list_newcomers(SceneState& s) {
    for (const std::uint64_t key : s.winners.keys()) {
        const Row owner = s.owner(row_of_key(key));
        if (!can_be_occluded(s.pool, owner) || s.pool.has(owner, kAsked)) continue;
        offer(s, owner, std::uint64_t{!had_voice(s, owner)} << 39 | key >> 25);
    }
}

/// The longest unasked of the voices, and of those that would be voices if they were clear.
void list_others(SceneState& s) {
    const EmitterPool& pool = s.pool;
    const auto offer_by_age = [&](Row owner) {
        const std::uint32_t waited = age(s, pool.asked[owner]) * (swarm_of(s, owner) != nullptr ? kSwarmUrgency : 1);
        if (waited > 0 && can_be_occluded(pool, owner)) offer(s, owner, waited);
    };
    for (const std::uint64_t key : s.winners.keys()) {
        if (const Row owner = s.owner(row_of_key(key)); pool.has(owner, kAsked)) offer_by_age(owner);
    }
    // A group's layers may be silent only because of an answer, which their rows do not show.
    for (const std::uint16_t index : s.groups.playing) {
        const Group& group = s.groups.all[index];
        const Row owner = pool.row_of(group.slot);
        const bool follows = group.hushed_by_path || s.sounds.records[std::uint32_t(group.sound.id)].follows_blocked;
        if (follows && !pool.has(owner, kHalted)) offer_by_age(owner);
    }
    const MeasureArgs args = measure_args(s, true);
    for (std::uint32_t page = 0; s.occlusion.in_use && page < pool.pages(); ++page) {
        if ((pool.page_traits[page] & (kPageOccluded | kPageSkipped)) != kPageOccluded) continue;
        std::array<float, kLanes> clear{};
        float peak = 0;
        s.kernels.measure(args, page, 1, clear.data(), &peak);
        pool.for_each_in_page(page, [&](Row row) {
            if (pool.seat[row] == kNoSeat && pool.occluded(row) && would_be_voice(s, row, clear[row % kLanes]))
                offer_by_age(s.owner(row));
        });
    }
}

void ask(SceneState& s, Occlusion& occlusion) {
    OcclusionState& o = s.occlusion;
    ++o.ticket;
    const std::uint32_t kept_back = std::min(o.budget > 1 ? std::max(o.budget / 4, 1U) : 0U, mark_newcomers(s));
    std::uint32_t left = o.budget;
    for (int round = 0; round < kNewcomerRounds && left > kept_back; ++round) {
        o.snapped = false;
        begin_round(o, left - kept_back);
        list_newcomers(s);
        left -= ask_shortlist(s, occlusion, kAsked | kSnap);
        if (!o.snapped) break;
        choose_voices(s);
        mark_newcomers(s);
    }
    begin_round(o, left);
    list_others(s);
    ask_shortlist(s, occlusion, 0);
}

/// Says whether any value moved.
bool smooth(SceneState& s, double dt) {
    EmitterPool& pool = s.pool;
    const float step = dt < s.occlusion.seek_seconds ? float(dt / s.occlusion.seek_seconds) : 1;
    bool in_use = false, moved = false;
    for (std::uint32_t page = 0; page < pool.pages(); ++page) {
        if ((pool.page_traits[page] & kPageOccluded) == 0) continue;
        in_use = true;
        float* const blocked = &pool.blocked[std::size_t{page} * kLanes];
        if (!s.kernels.seek(blocked, &pool.blocked_target[std::size_t{page} * kLanes], step, kLanes)) continue;
        moved = true;
        measure_pages(s, page, 1);
        // A look at the page drops its trait, and with it this work.
        if (std::all_of(blocked, blocked + kLanes, [](float value) { return value == 0; })) pool.wake(page * kLanes);
    }
    s.occlusion.in_use = in_use;
    return moved;
}

/// Whether one listener's answer beats the one that the emitter has. Between two ways, the louder does.
bool clearer(const SceneState& s, Row row, float blocked, float length) {
    const float had_blocked = s.pool.blocked_target[row], had_length = s.pool.path_length[row];
    if (length == had_length) return blocked < had_blocked;
    const float straight = straight_distance(s, row);
    const auto merit = [&](float way_blocked, float way_length) {
        const float distance = std::max(straight, way_length);
        float loudest = 0;
        s.for_each_part(row, [&](Row part) {
            if (s.pool.has(part, kGroup)) return;
            const Falloff& falloff = s.sounds.falloffs[s.pool.sound_of(part)];
            loudest = std::max(loudest, scalar::attenuation(falloff.rolloff, distance) *
                                            scalar::evaluate(falloff.occlusion_gain, way_blocked) *
                                            layer_gain_at(s, part, distance));
        });
        return std::tuple{loudest, -way_blocked, -way_length};
    };
    return merit(blocked, length) > merit(had_blocked, had_length);
}

/// Makes the targets clear, of every emitter or only of those that the provider set, and ignores answers still to come.
void forget(SceneState& s, bool everything) {
    EmitterPool& pool = s.pool;
    s.occlusion.stale_ticket = s.occlusion.ticket;
    for (std::uint32_t page = 0; page < pool.pages(); ++page) {
        pool.for_each_in_page(page, [&](Row row) {
            if (everything || pool.has(row, kAnswered)) pool.blocked_target[row] = 0, put_path(pool, row, std::nullopt);
            if (everything) pool.blocked[row] = 0, pool.flags[row] = (pool.flags[row] & ~kAsked) | kSnap;
            pool.set_flag(row, kAnswered, false);
            pool.note_change(row), pool.wake(row);
        });
    }
}

void install(SceneState& s, Occlusion::Provider provider, Occlusion::BatchProvider batch_provider) {
    s.require_idle();
    if (!provider && !batch_provider) forget(s, false);
    // The old ones die last, since their destructors are the game's code.
    s.occlusion.provider.swap(provider), s.occlusion.batch_provider.swap(batch_provider);
}

}  // namespace

void detail::update_occlusion(SceneState& s, Occlusion& occlusion, double dt) noexcept {
    const bool asking = s.occlusion.provider || s.occlusion.batch_provider;
    s.occlusion.asking = asking;
    if (asking) ask(s, occlusion);
    s.occlusion.asking = false;
    // With a provider the new values rank from the next update, so that nothing gets a voice without being asked about.
    if (s.occlusion.in_use && smooth(s, dt) && !asking) choose_voices(s);
}

void Occlusion::set_provider(Provider provider) { install(state_, std::move(provider), nullptr); }
void Occlusion::set_batch_provider(BatchProvider provider) { install(state_, nullptr, std::move(provider)); }

void Occlusion::set_budget(std::uint32_t budget) {
    state_.require_idle();
    require_within("budget", budget, 0, limits::kOcclusionBudget);
    state_.occlusion.shortlist.reserve(budget);
    state_.occlusion.queries.reserve(std::size_t{budget} * limits::kListeners);
    state_.occlusion.budget = budget;
}

void Occlusion::set_seek_seconds(double seconds) {
    state_.require_idle();
    require_within("seek_seconds", seconds, 0, limits::kFadeSeconds);
    state_.occlusion.seek_seconds = seconds;
}

bool Occlusion::answer(const OcclusionQuery& query, const OcclusionAnswer& answer) noexcept {
    SceneState& s = state_;
    EmitterPool& pool = s.pool;
    if (!std::isfinite(answer.blocked) || !valid(answer.path))
        return s.refuse(Refusal::Kind::bad_answer, "an occlusion answer must be finite");
    const Row row = pool.find(query.emitter);
    if (row == kNone || std::int32_t(query.ticket - s.occlusion.stale_ticket) <= 0) return false;

    const bool answered = pool.has(row, kAnswered),
               same_asking = answered && age(s, query.ticket) == age(s, pool.answered[row]);
    if (answered && age(s, query.ticket) > age(s, pool.answered[row])) return true;  // overtaken by a newer one
    OcclusionAnswer taken{std::clamp(answer.blocked, 0.0f, 1.0f), answer.path};
    const bool swarm = swarm_of(s, row) != nullptr;
    if (swarm) taken = add_swarm_sample(s, row, query.source, taken, same_asking);
    const float blocked = taken.blocked, length = taken.path ? taken.path->length : 0;
    const bool several = s.listeners.count > 1 && !swarm;
    if (same_asking && several && !clearer(s, row, blocked, length)) return true;

    const bool snap = pool.has(row, kSnap) || (same_asking && pool.has(row, kSnapped));
    pool.set_flag(row, kSnapped, snap), pool.set_flag(row, kSnap, false);
    pool.answered[row] = std::uint16_t(query.ticket);
    const bool jumps = (snap && (swarm || pool.blocked[row] != blocked)) || pool.path_length[row] != length;
    s.for_each_part(row, [&](Row part) {
        pool.blocked_target[part] = blocked, pool.flags[part] |= kAnswered;
        if (snap) pool.blocked[part] = blocked;
        put_path(pool, part, taken.path);
        if (several && taken.path) pool.flags[part] |= kOneEar | nearest_ear(s, query.listener).index << kEarShift;
        pool.note_change(part);
    });
    if (swarm && snap) follow_swarm_samples(s, row, kInfinity);
    if (jumps && s.occlusion.asking) {
        if (pool.has(row, kGroup)) drive_layers(s, s.group_of(row), 0);
        s.for_each_part(row, [&](Row part) { measure_pages(s, part / kLanes, 1); });
        s.occlusion.snapped = true;
    }
    s.occlusion.in_use = s.occlusion.in_use || pool.occluded(row);
    return true;
}

void Occlusion::reset() noexcept {
    if (state_.idle()) forget(state_, true);
}

std::uint32_t Occlusion::budget() const noexcept { return state_.occlusion.budget; }
double Occlusion::seek_seconds() const noexcept { return state_.occlusion.seek_seconds; }
std::uint64_t Occlusion::queries() const noexcept { return state_.occlusion.rays; }

}  // namespace earful
