#include "scene/voices/instance_limits.hpp"

#include <algorithm>
#include <functional>

namespace earful::detail {

InstanceLimits::InstanceLimits(const EngineConfig& config, const Clock& clock, const EmitterPool& pool,
                               const SoundTable& sounds, const Routing& routing, const Timelines& timelines,
                               const Ranking& ranking)
    : max_voices_(config.max_voices),
      clock_(clock),
      pool_(pool),
      sounds_(sounds),
      routing_(routing),
      timelines_(timelines),
      ranking_(ranking),
      contests_(config.memory),
      instances_(config.memory, 0),
      ends_(config.memory) {}

void InstanceLimits::reserve(std::uint32_t limit, std::uint32_t sounds) {
    if (limit == kNone) return;
    contests_.grow(std::bit_ceil(sounds));
    instances_.reserve(std::max(limit, max_voices_));
    ends_.reserve(limit);
}

std::uint64_t InstanceLimits::key_of(Row row) const noexcept {
    return ranking_.instance_key(sounds_.ranks()[pool_.sound_of(row)], row, ranking_.gain(row));
}

void InstanceLimits::offer(Row row, Shortlist& winners) const noexcept {
    winners.offer(ranking_.voice_key(sounds_.ranks()[pool_.sound_of(row)], row, ranking_.gain(row)));
}

void InstanceLimits::begin_round() noexcept {
    for (const std::uint32_t sound : sounds_.limited())
        contests_[sound] = {.crowded = pool_.count(sound) > sounds_.ranks()[sound].limit, .floor = ~std::uint64_t{0}};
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
        if (!contests_[sound].crowded) continue;
        offer_sounding(sound, winners);
        if (sounds_.history(sound).latest_start() > clock_.now()) offer_scheduled(sound, winners);
    }
}

/// Leaves them on the shortlist.
void InstanceLimits::offer_sounding(std::uint32_t sound, Shortlist& winners) noexcept {
    const SoundRank& rank = sounds_.ranks()[sound];
    Contest& contest = contests_[sound];
    const float sound_gain = routing_.sound_gain(sound);
    const bool any_scheduled = sounds_.history(sound).latest_start() > clock_.now();
    // More instances than voices change nothing when the loudest win anyway.
    const std::uint32_t wanted = rank.steal == Steal::quietest ? std::min(rank.limit, max_voices_) : rank.limit;
    instances_.begin_round(wanted, contest.incumbents >= wanted ? contest.floor - 1 : 0);
    pool_.for_each_page(sound, [&](std::uint32_t page) {
        const float peak = pool_.page_peak[page] * sound_gain;
        if (peak < kAudible) return;
        if (rank.steal == Steal::quietest && !may_beat(rank, page, peak * kIncumbentAdvantage, instances_.floor()))
            return;
        pool_.for_each_in_page(page, [&](Row row) {
            if (!any_scheduled || !timelines_.scheduled(row))
                instances_.offer(ranking_.instance_key(rank, row, pool_.loudness[row] * sound_gain));
        });
    });
    instances_.trim();
    contest.floor = wanted == rank.limit ? instances_.floor() : 0;
    for (const std::uint64_t key : instances_.keys()) offer(row_of_key(key), winners);
}

/// Leaves the soonest on the shortlist in order, the best first among those that start together.
void InstanceLimits::list_scheduled(std::uint32_t sound) noexcept {
    const int merit_shift = sounds_.ranks()[sound].steal == Steal::quietest ? 30 : 24;  // to the 17 bits that differ
    instances_.begin_round(max_voices_);
    pool_.for_each_row(sound, [&](Row row) {
        const std::uint64_t key = timelines_.scheduled(row) ? key_of(row) : 0;
        if (key != 0)
            instances_.offer(make_key(ranking_.waiting_rank(row) << 17 | (key >> merit_shift & 0x1ffff), row));
    });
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
        if (!ends_.empty() && ends_[0] <= pool_.anchor[row]) {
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
        offer(row, winners);
    }
}

bool InstanceLimits::admits(Row row, float gain) const noexcept {
    const std::uint32_t sound = pool_.sound_of(row);
    return !crowded(sound) || ranking_.instance_key(sounds_.ranks()[sound], row, gain) >= contests_[sound].floor;
}

}  // namespace earful::detail
