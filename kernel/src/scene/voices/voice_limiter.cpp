// The current voices set the bar first, so that in a steady scene nearly every page is passed over on its peak alone.
#include "scene/voices/voice_limiter.hpp"

#include <algorithm>

#include "scene/space/headphones.hpp"

namespace earful::detail {

VoiceLimiter::VoiceLimiter(const SceneContext& context, const Clock& clock, const EmitterPool& pool,
                           const SoundTable& sounds, GroupTable& groups, const Routing& routing, VoiceTable& voices,
                           Timelines& timelines)
    : context_(context),
      clock_(clock),
      pool_(pool),
      sounds_(sounds),
      groups_(groups),
      routing_(routing),
      voices_(voices),
      timelines_(timelines),
      ranking_(clock, pool, routing, timelines),
      limits_(context.config, clock, pool, sounds, groups, routing, timelines, ranking_),
      winners_(context.config.memory, context.config.max_voices),
      newcomers_(context.config.memory, context.config.max_voices) {}

void VoiceLimiter::offer_incumbents() noexcept {
    const bool any_limits = !sounds_.limited().empty();
    const SoundRank* const ranks = sounds_.ranks();
    for (const AssignedVoice& voice : voices_) {
        if (voice.row == kNone || (any_limits && limits_.shut_out(voice.row))) continue;
        if (any_limits && limits_.crowded(voice.sound)) {
            limits_.add_incumbent(voice.row);
        } else {
            winners_.offer(
                ranking_.voice_key(ranks[voice.sound], ranking_.incumbent_bid(voice.row, ranks[voice.sound])));
        }
    }
}

void VoiceLimiter::offer_page(std::uint32_t page, const SoundRank& sound, float page_gain) noexcept {
    const float bar = gain_to_beat(sound, winners_.floor());
    if (!ranking_.reaches(page, page_gain, bar)) return;
    pool_.for_each_in_page(page, [&](Row row) {
        if (pool_.loudness[row] * page_gain * pool_.envelope[row].level() < bar || pool_.has_voice(row)) return;
        if (ranking_.voice_key(sound, ranking_.bid_of(row)) > winners_.floor() && !limits_.shut_out(row))
            winners_.offer(ranking_.voice_key(sound, ranking_.exact_bid(row)));
    });
}

void VoiceLimiter::offer_rivals() noexcept {
    const SoundRank* const ranks = sounds_.ranks();
    const std::uint16_t* const page_sound = pool_.page_sound.data();
    const std::uint8_t* const page_traits = pool_.page_traits.data();
    const float* const page_peak = pool_.page_peak.data();
    for (std::uint32_t page = 0, pages = pool_.pages(); page < pages; ++page) {
        const SoundRank& sound = ranks[page_sound[page]];
        const float page_gain = routing_.page_gain(sound, page_traits[page]);
        if (!may_beat(sound, page, page_peak[page] * page_gain, winners_.floor())) [[likely]]
            continue;
        if (!limits_.crowded(page_sound[page])) offer_page(page, sound, page_gain);
    }
}

void VoiceLimiter::choose() noexcept {
    ranking_.begin_round();
    winners_.begin_round(context_.config.max_voices);
    limits_.begin_round(winners_);
    offer_incumbents();
    limits_.offer_instances(winners_);
    winners_.trim();
    const std::size_t before = winners_.keys().size();
    if (pool_.live() > before) offer_rivals();  // otherwise every emitter has won already
    if (winners_.keys().size() != before) winners_.trim();
}

bool VoiceLimiter::would_win(Row row, float loudness) const noexcept {
    const SoundRank& sound = sounds_.ranks()[pool_.sound_of(row)];
    if (ranking_.voice_key(sound, ranking_.bid_of(row, loudness)) <= winners_.floor()) return false;
    const Bid bid = ranking_.exact_bid(row, loudness);
    return ranking_.voice_key(sound, bid) > winners_.floor() && limits_.admits(bid);
}

AssignedVoice VoiceLimiter::new_voice(Row row) const noexcept {
    AssignedVoice voice{.row = row,
                        .sound = pool_.sound_of(row),
                        .emitter = pool_.handle(groups_.owner(row)),
                        .source = {},
                        .first_plan = clock_.plan()};
    if (const Clip* clip = timelines_.clip(row)) {
        voice.source = Source::of(*clip, extent_of(*clip));
        voice.rate_ratio = double(clip->sample_rate()) / context_.config.sample_rate;
    } else {
        // Its ring is filled in when it is planned.
        voice.source.channels = std::uint8_t(sounds_[voice.sound].stream_channels());
        voice.rate_ratio = double(sounds_[voice.sound].stream_rate()) / context_.config.sample_rate;
    }
    if (pool_.has(row, kNoPosition)) {
        voice.tracks = voice.source.channels;
    } else {
        const std::uint32_t swarm_reads =
            context_.format.binaural ? Headphones::kSwarmReads : context_.speakers.ring.count;
        voice.tracks = pool_.has(row, kSwarmVoice) ? swarm_reads : 1;
        if (voice.source.channels > 1) voice.source.channel = kDownmix;
    }
    return voice;
}

VoiceLimiter::Counts VoiceLimiter::count() const noexcept {
    const auto sounding = [&](Row row) { return row != kNone && pool_.has_voice(row) && !timelines_.scheduled(row); };
    Counts counts;
    for (const AssignedVoice& voice : voices_) {
        if (!sounding(voice.row)) continue;
        Row first = kNone;
        groups_.for_each_part(groups_.owner(voice.row), [&](Row part) {
            if (first == kNone && sounding(part)) first = part;
        });
        ++counts.voices;
        counts.emitters += first == voice.row ? 1 : 0;
    }
    return counts;
}

void VoiceLimiter::assign() noexcept {
    newcomers_.clear();
    for (const std::uint64_t key : winners_.keys()) {
        if (!voices_.keep(row_of_key(key))) newcomers_.push(row_of_key(key));
    }
    timelines_.take_back_voices();
    // In row order, so that the sum does not depend on how the standard library's partial sort left them.
    std::sort(newcomers_.begin(), newcomers_.end());
    for (const Row row : newcomers_) timelines_.give_voice(new_voice(row));
    assert(voices_.size() == winners_.keys().size() && voices_.size() <= context_.config.max_voices);
    if (groups_.playing().empty()) return;
    for (const AssignedVoice& voice : voices_) {
        if (pool_.has(voice.row, kLayer)) groups_.note_voiced(voice.row, clock_.plan());
    }
}

}  // namespace earful::detail
