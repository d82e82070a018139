// Who gets a voice: drop the inaudible, apply instance limits, then take the best by priority and loudness.
// The current voices set the bar first, so that in a steady scene nearly every page is passed over on its peak alone.
#include <algorithm>

#include "scene/ranking.hpp"

namespace earful::detail {
namespace {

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
        Group& group = s.group_of(seat.row);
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
    s.ranked_at = birth_of(s.now());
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
        settle(s, row);  // the mixer would make up the time since its anchor at the voice's pitch, Doppler included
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
