// Who gets a voice: drop the inaudible, apply instance limits, then take the best by priority and loudness.
// The current voices set the bar first, so that in a steady scene nearly every page is passed over on its peak alone.
#include <algorithm>
#include <bit>

#include "scene/stages.hpp"

namespace earful::detail {
namespace {

// A voice keeps its place until a rival is this much louder, so that near-equals do not swap every frame.
constexpr float kIncumbentAdvantage = 1.2589254f;  // 2 dB

/// 17 bits of priority over 23 of loudness. A positive float's bits rise with its value.
std::uint64_t rank_of(const SoundRank& sound, float gain) {
    return std::uint64_t{sound.priority} << 23 | std::bit_cast<std::uint32_t>(gain) >> 8;
}

/// Below every priority, soonest first.
std::uint64_t waiting_rank(const SceneState& s, Row row) {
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
    const std::uint32_t age = s.births - s.pool.birth[row];
    return make_key(std::uint64_t{1} << 32 | (sound.steal == Steal::oldest ? ~age : age), row);
}

/// Whether some row of the page could have a voice key above the floor.
bool may_beat(const SoundRank& sound, std::uint32_t page, float peak, std::uint64_t floor) {
    return peak >= kAudible && make_key(rank_of(sound, peak), page * kLanes) > floor;
}

void offer_incumbents(SceneState& s) {
    for (const Seat& seat : s.seats) {
        if (seat.row == kNone) continue;
        SoundRank& sound = s.sounds.ranks[seat.sound];
        const float gain = s.pool.loudness[seat.row] * s.mix_gain(seat.sound);
        if (!sound.crowded) {
            s.winners.offer(voice_key(s, sound, seat.row, gain));
        } else if (const std::uint64_t key = instance_key(s, sound, seat.row, gain);
                   key != 0 && !s.scheduled(seat.row)) {
            ++sound.incumbents, sound.floor = std::min(sound.floor, key);
        }
    }
}

/// Offers the shortlisted instances of a sound for voices.
void offer_shortlisted(SceneState& s, std::uint32_t index) {
    for (const std::uint64_t key : s.instances.keys()) {
        const Row row = row_of_key(key);
        s.winners.offer(voice_key(s, s.sounds.ranks[index], row, s.pool.loudness[row] * s.mix_gain(index)));
    }
}

/// A scheduled instance needs its voice before its frame, but must not yet cut short those that are sounding, which
/// are on the shortlist. So the next few are let through as well, if they will find a place or win one.
void offer_scheduled_instances(SceneState& s, std::uint32_t index, std::uint32_t wanted) {
    const SoundRank& sound = s.sounds.ranks[index];
    std::uint64_t first_free = kNever;
    for (const std::uint64_t key : s.instances.keys())
        first_free = std::min(first_free, expected_end(s, row_of_key(key)));
    s.instances.begin_round(wanted);
    s.pool.for_each_row(index, [&](Row row) {
        if (!s.scheduled(row)) return;
        const std::uint64_t key = instance_key(s, sound, row, s.pool.loudness[row] * s.mix_gain(index));
        if (key == 0 || (key < sound.floor && s.pool.anchor[row] < first_free)) return;
        // Among those that start together, the 17 bits of the key that tell them apart.
        const std::uint64_t merit = (key >> (sound.steal == Steal::quietest ? 30 : 24)) & 0x1ffff;
        s.instances.offer(make_key(waiting_rank(s, row) << 17 | merit, row));
    });
    s.instances.trim();
    offer_shortlisted(s, index);
}

void offer_instances(SceneState& s, std::uint32_t index) {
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
    offer_shortlisted(s, index);
    if (any_scheduled) offer_scheduled_instances(s, index, wanted);
}

void offer_rivals(SceneState& s) {
    const EmitterPool& pool = s.pool;
    const SoundRank* const ranks = s.sounds.ranks.data();
    const BusEffect* const buses = s.buses.effects.data();
    const std::uint16_t* const page_sound = pool.page_sound.data();
    const float* const page_peak = pool.page_peak.data();
    for (std::uint32_t page = 0, pages = pool.pages(); page < pages; ++page) {
        const SoundRank& sound = ranks[page_sound[page]];
        const float mix_gain = sound.gain * buses[sound.bus].gain;
        if (!may_beat(sound, page, page_peak[page] * mix_gain, s.winners.floor()) || sound.crowded) [[likely]]
            continue;
        pool.for_each_in_page(page, [&](Row row) {
            if (pool.seat[row] == kNoSeat) s.winners.offer(voice_key(s, sound, row, pool.loudness[row] * mix_gain));
        });
    }
}

Seat new_seat(SceneState& s, Row row) {
    const std::uint32_t index = s.pool.sound_of(row);
    Seat seat{.serial = s.last_serial += kTracksPerVoice,
              .row = row,
              .sound = index,
              .emitter = s.pool.handle(s.owner(row)),
              .source = {},
              .first_plan = s.next_plan};
    if (const Clip* clip = clip_of(s, row)) {
        seat.source = {clip->channel(0).data(), nullptr, extent_of(*clip), std::uint8_t(clip->channels())};
        seat.rate_ratio = double(clip->sample_rate()) / s.config.sample_rate;
    } else {
        Ring& ring = *s.sounds.records[index].stream.ring;
        seat.source = {nullptr, &ring, {}, std::uint8_t(ring.channels)};
        seat.rate_ratio = double(ring.sample_rate) / s.config.sample_rate;
    }
    if (s.pool.has(row, kNoPosition)) {
        seat.tracks = seat.source.channels;
    } else {
        seat.tracks = s.pool.has(row, kSwarmVoice) ? s.speakers.ring.count : 1;
        if (seat.source.channels > 1) seat.source.channel = kDownmix;
    }
    return seat;
}

void count_voiced(SceneState& s) {
    s.voiced_emitters = std::uint32_t(s.seats.size());
    if (s.groups.playing.empty()) return;
    for (const Seat& seat : s.seats) {
        if (!s.pool.has(seat.row, kLayer)) continue;
        Group& group = s.groups.all[s.pool.group[seat.row]];
        if (group.voiced_plan == s.next_plan) --s.voiced_emitters;
        group.voiced_plan = s.next_plan;
    }
}

}  // namespace

MeasureArgs measure_args(const SceneState& s, bool as_if_clear) noexcept {
    const EmitterPool& p = s.pool;
    return {p.x.data(),
            p.y.data(),
            p.z.data(),
            p.gain.data(),
            p.fade_from.data(),
            p.blocked.data(),
            p.path_length.data(),
            p.flags.data(),
            p.direction.data(),
            p.page_sound.data(),
            p.page_traits.data(),
            s.sounds.falloffs.data(),
            s.listeners.ears.data(),
            s.listeners.count,
            as_if_clear};
}

void measure_pages(SceneState& s, std::uint32_t first, std::uint32_t count) noexcept {
    s.kernels.measure(measure_args(s, false), first, count, s.pool.loudness.data() + std::size_t{first} * kLanes,
                      s.pool.page_peak.data() + first);
}

void choose_voices(SceneState& s) noexcept {
    for (const std::uint32_t index : s.sounds.limited) {
        SoundRank& sound = s.sounds.ranks[index];
        sound.crowded = s.pool.count(index) > sound.limit;
        sound.incumbents = 0, sound.floor = ~std::uint64_t{0};
    }
    s.winners.begin_round(s.config.max_voices);
    offer_incumbents(s);
    for (const std::uint32_t index : s.sounds.limited) {
        if (s.sounds.ranks[index].crowded) offer_instances(s, index);
    }
    s.winners.trim();
    const std::size_t before = s.winners.keys().size();
    offer_rivals(s);
    if (s.winners.keys().size() != before) s.winners.trim();
}

bool within_instance_limit(const SceneState& s, Row row, float loudness) noexcept {
    const std::uint32_t index = s.pool.sound_of(row);
    const SoundRank& sound = s.sounds.ranks[index];
    return !sound.crowded || instance_key(s, sound, row, loudness * s.mix_gain(index)) >= sound.floor;
}

bool would_be_voice(const SceneState& s, Row row, float loudness) noexcept {
    const std::uint32_t index = s.pool.sound_of(row);
    return voice_key(s, s.sounds.ranks[index], row, loudness * s.mix_gain(index)) > s.winners.floor() &&
           within_instance_limit(s, row, loudness);
}

void seat_winners(SceneState& s) noexcept {
    EmitterPool& pool = s.pool;
    s.newcomers.clear();
    for (const std::uint64_t key : s.winners.keys()) {
        const Row row = row_of_key(key);
        if (pool.seat[row] != kNoSeat && s.seats[pool.seat[row]].serial != 0) {
            s.seats[pool.seat[row]].kept = true;
        } else {
            s.newcomers.push(row);
        }
    }

    std::uint16_t count = 0;
    for (Seat& seat : s.seats) {
        if (seat.kept) {
            seat.kept = false;
            if (&seat != &s.seats[count]) s.seats[count] = seat, pool.seat[seat.row] = count;
            ++count;
        } else if (seat.row != kNone) {
            settle(s, seat.row);  // from here its timeline goes on from where the mixer had it
            pool.seat[seat.row] = kNoSeat;
            if (!pool.has(seat.row, kLooping)) pool.wake(seat.row);
        }
    }
    s.seats.resize(count);
    // In row order, so that the sum does not depend on how the standard library's partial sort left them.
    std::sort(s.newcomers.begin(), s.newcomers.end());
    for (const Row row : s.newcomers) {
        pool.seat[row] = std::uint16_t(s.seats.size());
        s.seats.push(new_seat(s, row));
    }
    count_voiced(s);
}

void end_virtual(SceneState& s) noexcept {
    const std::size_t first = s.ended.size();
    const EmitterPool& pool = s.pool;
    for (const std::uint32_t index : s.sounds.ending_when_virtual) {
        pool.for_each_row(index, [&](Row row) {
            if (pool.seat[row] == kNoSeat && !s.scheduled(row) && !pool.has(row, kHalted | kLayer))
                s.ended.push(pool.handle(row));
        });
    }
    remove_ended(s, first);
}

}  // namespace earful::detail
