// Which emitters of a sound that has more than `max_instances` may compete for voices.
#include <algorithm>
#include <functional>

#include "scene/ranking.hpp"

namespace earful::detail {
namespace {

void offer_for_voice(SceneState& s, std::uint32_t index, Row row) {
    s.winners.offer(voice_key(s, s.sounds.ranks[index], row, s.pool.loudness[row] * s.mix_gain(index)));
}

std::uint64_t key_among_instances(const SceneState& s, std::uint32_t index, Row row) {
    return instance_key(s, s.sounds.ranks[index], row, s.pool.loudness[row] * s.mix_gain(index));
}

/// Leaves the soonest on the shortlist in order, the best first among those that start together.
void list_scheduled(SceneState& s, std::uint32_t index) {
    const int merit_shift = s.sounds.ranks[index].steal == Steal::quietest ? 30 : 24;  // to the 17 bits that differ
    s.instances.begin_round(s.config.max_voices);
    s.pool.for_each_row(index, [&](Row row) {
        const std::uint64_t key = s.scheduled(row) ? key_among_instances(s, index, row) : 0;
        if (key != 0) s.instances.offer(make_key(waiting_rank(s, row) << 17 | (key >> merit_shift & 0x1ffff), row));
    });
    s.instances.sort();
}

/// A scheduled instance needs its voice before its frame, but must not yet cut short those that are sounding, which
/// are on the shortlist. So it is let through as well, if it will find a free place or take one.
void offer_scheduled(SceneState& s, std::uint32_t index) {
    List<std::uint64_t>& ends = s.instance_ends;  // a heap, soonest first, with an entry for each place that is taken
    const auto take_place = [&](Row row) {
        ends.push(expected_end(s, row));
        std::push_heap(ends.begin(), ends.end(), std::greater{});
    };
    ends.clear();
    std::uint64_t weakest = ~std::uint64_t{0};
    for (const std::uint64_t key : s.instances.keys()) take_place(row_of_key(key)), weakest = std::min(weakest, key);
    std::size_t can_give_way = ends.size();

    list_scheduled(s, index);
    for (const std::uint64_t key : s.instances.keys()) {
        const Row row = row_of_key(key);
        if (!ends.empty() && ends[0] <= s.pool.anchor[row])
            std::pop_heap(ends.begin(), ends.end(), std::greater{}), ends.pop();
        if (ends.size() < s.sounds.ranks[index].limit) {
            take_place(row);
        } else if (can_give_way > 0 && key_among_instances(s, index, row) > weakest) {
            --can_give_way;
        } else {
            continue;
        }
        offer_for_voice(s, index, row);
    }
}

}  // namespace

void offer_instances(SceneState& s, std::uint32_t index) noexcept {
    SoundRank& sound = s.sounds.ranks[index];
    const EmitterPool& pool = s.pool;
    const float mix_gain = s.mix_gain(index);
    const bool any_scheduled = s.sounds.records[index].latest_start > s.now();
    // More instances than voices change nothing when the loudest win anyway.
    const std::uint32_t wanted =
        sound.steal == Steal::quietest ? std::min(sound.limit, s.config.max_voices) : sound.limit;
    Shortlist& instances = s.instances;
    instances.begin_round(wanted, sound.incumbents >= wanted ? sound.floor - 1 : 0);
    pool.for_each_page(index, [&](std::uint32_t page) {
        const float peak = pool.page_peak[page] * mix_gain;
        if (peak < kAudible) return;
        if (sound.steal == Steal::quietest && !may_beat(sound, page, peak * kIncumbentAdvantage, instances.floor()))
            return;
        pool.for_each_in_page(page, [&](Row row) {
            if (!any_scheduled || !s.scheduled(row))
                instances.offer(instance_key(s, sound, row, pool.loudness[row] * mix_gain));
        });
    });
    instances.trim();
    sound.floor = wanted == sound.limit ? instances.floor() : 0;
    for (const std::uint64_t key : instances.keys()) offer_for_voice(s, index, row_of_key(key));
    if (any_scheduled) offer_scheduled(s, index);
}

bool within_instance_limit(const SceneState& s, Row row, float loudness) noexcept {
    const std::uint32_t index = s.pool.sound_of(row);
    const SoundRank& sound = s.sounds.ranks[index];
    return !sound.crowded || instance_key(s, sound, row, loudness * s.mix_gain(index)) >= sound.floor;
}

}  // namespace earful::detail
