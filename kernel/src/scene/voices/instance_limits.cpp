#include "scene/voices/instance_limits.hpp"

#include <algorithm>
#include <functional>

namespace earful::detail {

InstanceLimits::InstanceLimits(const EngineConfig& config, const Clock& clock, const EmitterPool& pool,
                               const SoundTable& sounds, const GroupTable& groups, const Routing& routing,
                               const Timelines& timelines, Ranking& ranking)
    : max_voices_(config.max_voices),
      clock_(clock),
      pool_(pool),
      sounds_(sounds),
      groups_(groups),
      routing_(routing),
      timelines_(timelines),
      ranking_(ranking),
      contests_(config.memory),
      shut_out_round_(config.memory),
      instances_(config.memory, 0),
      ends_(config.memory) {}

void InstanceLimits::reserve(const CompiledSound& sound, std::uint32_t sounds) {
    const std::uint32_t limit = sound.rank.limit;
    if (limit == kNone) return;
    contests_.grow(std::bit_ceil(sounds));
    if (sound.is_blend()) shut_out_round_.grow(groups_.capacity());
    instances_.reserve(std::max(limit, max_voices_));
    ends_.reserve(limit);
}

std::uint64_t InstanceLimits::key_of(Row instance) noexcept {
    if (!pool_.has(instance, kGroup)) {
        if (shut_out(instance)) return 0;
        return ranking_.instance_key(sounds_.ranks()[pool_.sound_of(instance)], ranking_.exact_bid(instance));
    }
    Bid whole{.row = instance, .incumbent = groups_.had_voice(instance, clock_.plan())};
    groups_.for_each_layer(groups_.index_of(instance), [&](Row row, std::uint32_t) {
        const Bid layer = ranking_.exact_bid(row);
        whole.gain = std::max(whole.gain, layer.gain);
        whole.to_come = std::max(whole.to_come, layer.to_come);
    });
    return ranking_.instance_key(sounds_.ranks()[groups_.played_sound(instance)], whole);
}

void InstanceLimits::admit(Row instance, Shortlist& winners) noexcept {
    if (pool_.has(instance, kGroup)) {
        shut_out_round_[groups_.index_of(instance)] = 0;
    } else {
        winners.offer(ranking_.voice_key(sounds_.ranks()[pool_.sound_of(instance)], ranking_.bid_of(instance)));
    }
}

void InstanceLimits::begin_round(Shortlist& winners) noexcept {
    ++round_;
    any_shut_out_ = false;
    for (const std::uint32_t sound : sounds_.limited()) {
        const bool blend = sounds_[sound].is_blend();
        const std::uint32_t count = blend ? groups_.count(sound) : pool_.count(sound);
        contests_[sound] = {.crowded = count > sounds_.ranks()[sound].limit, .floor = ~std::uint64_t{0}};
        if (!blend || !contests_[sound].crowded) continue;
        any_shut_out_ = true;
        groups_.for_each_group(sound, [&](Row row) { shut_out_round_[groups_.index_of(row)] = round_; });
        hold_contest(sound, winners);
    }
}

void InstanceLimits::add_incumbent(Row row) noexcept {
    const std::uint64_t key = key_of(row);
    if (key == 0 || timelines_.scheduled(row)) return;
    Contest& contest = contests_[pool_.sound_of(row)];
    ++contest.incumbents;
    contest.floor = std::min(contest.floor, key);
}

void InstanceLimits::offer_instances(Shortlist& winners) noexcept {
    for (const std::uint32_t sound : sounds_.limited()) {
        if (contests_[sound].crowded && !sounds_[sound].is_blend()) hold_contest(sound, winners);
    }
}

void InstanceLimits::list_sounding_rows(std::uint32_t sound) noexcept {
    const SoundRank& rank = sounds_.ranks()[sound];
    const bool any_scheduled = sounds_.history(sound).latest_start() > clock_.now();
    pool_.for_each_page(sound, [&](std::uint32_t page) {
        const float page_gain = routing_.page_gain(rank, pool_.page_traits[page]);
        const float peak = pool_.page_peak[page] * page_gain;
        if (peak < kAudible) return;
        if (rank.steal == Steal::quietest && !may_beat(rank, page, peak * kIncumbentAdvantage, instances_.floor()))
            return;
        pool_.for_each_in_page(page, [&](Row row) {
            if (ranking_.instance_key(rank, ranking_.bid_of(row)) <= instances_.floor()) return;
            if (!any_scheduled || !timelines_.scheduled(row)) instances_.offer(key_of(row));
        });
    });
}

void InstanceLimits::hold_contest(std::uint32_t sound, Shortlist& winners) noexcept {
    const SoundRank& rank = sounds_.ranks()[sound];
    const bool blend = sounds_[sound].is_blend();
    Contest& contest = contests_[sound];
    // More instances than voices change nothing when the loudest win anyway.
    const std::uint32_t wanted =
        rank.steal == Steal::quietest && !blend ? std::min(rank.limit, max_voices_) : rank.limit;
    instances_.begin_round(wanted, contest.incumbents >= wanted ? contest.floor - 1 : 0);
    if (blend) {
        groups_.for_each_group(sound, [&](Row row) { instances_.offer(timelines_.scheduled(row) ? 0 : key_of(row)); });
    } else {
        list_sounding_rows(sound);
    }
    instances_.trim();
    contest.floor = wanted == rank.limit ? instances_.floor() : 0;
    for (const std::uint64_t key : instances_.keys()) admit(row_of_key(key), winners);
    if (sounds_.history(sound).latest_start() > clock_.now()) offer_scheduled(sound, winners);
}

/// Leaves the soonest on the shortlist in order, the best first among those that start together.
void InstanceLimits::list_scheduled(std::uint32_t sound) noexcept {
    const int merit_shift = sounds_.ranks()[sound].steal == Steal::quietest ? 30 : 24;  // to the 17 bits that differ
    instances_.begin_round(max_voices_);
    const auto list = [&](Row row) {
        const std::uint64_t key = timelines_.scheduled(row) ? key_of(row) : 0;
        if (key != 0)
            instances_.offer(make_key(ranking_.waiting_rank(row) << 17 | (key >> merit_shift & 0x1ffff), row));
    };
    if (sounds_[sound].is_blend()) {
        groups_.for_each_group(sound, list);
    } else {
        pool_.for_each_row(sound, list);
    }
    instances_.sort();
}

/// A scheduled instance needs its voice before its frame, but must not yet cut short those that are sounding. So it is
/// let through as well, if by then it will be within the limit or replace another.
void InstanceLimits::offer_scheduled(std::uint32_t sound, Shortlist& winners) noexcept {
    const auto count_in = [&](Row row) {
        ends_.push(timelines_.expected_end(row));
        std::push_heap(ends_.begin(), ends_.end(), std::greater{});
    };
    ends_.clear();
    std::uint64_t weakest = ~std::uint64_t{0};
    for (const std::uint64_t key : instances_.keys()) {
        count_in(row_of_key(key));
        weakest = std::min(weakest, key);
    }
    std::size_t can_give_way = ends_.size();

    list_scheduled(sound);
    for (const std::uint64_t key : instances_.keys()) {
        const Row row = row_of_key(key);
        if (!ends_.empty() && ends_[0] <= timelines_.start_frame(row)) {
            std::pop_heap(ends_.begin(), ends_.end(), std::greater{});
            ends_.pop();
        }
        if (ends_.size() < sounds_.ranks()[sound].limit) {
            count_in(row);
        } else if (can_give_way > 0 && key_of(row) > weakest) {
            --can_give_way;
        } else {
            continue;
        }
        admit(row, winners);
    }
}

bool InstanceLimits::admits(const Bid& bid) const noexcept {
    const auto within = [&](std::uint32_t sound, const Bid& instance) {
        return !crowded(sound) || ranking_.instance_key(sounds_.ranks()[sound], instance) >= contests_[sound].floor;
    };
    const Bid for_blend{groups_.owner(bid.row), bid.gain, bid.to_come, false};
    return within(pool_.sound_of(bid.row), bid) &&
           (!shut_out(bid.row) || within(groups_.played_sound(bid.row), for_blend));
}

}  // namespace earful::detail
