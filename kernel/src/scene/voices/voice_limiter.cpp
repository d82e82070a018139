// The current voices set the bar first, so that in a steady scene nearly every page is passed over on its peak alone.
#include "scene/voices/voice_limiter.hpp"

#include <algorithm>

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
      limits_(context.config, clock, pool, sounds, routing, timelines, ranking_),
      winners_(context.config.memory, context.config.max_voices),
      newcomers_(context.config.memory, context.config.max_voices) {}

void VoiceLimiter::offer_incumbents() noexcept {
    for (const AssignedVoice& voice : voices_) {
        if (voice.row == kNone) continue;
        if (limits_.crowded(voice.sound)) {
            limits_.add_incumbent(voice.row);
        } else {
            winners_.offer(ranking_.voice_key(sounds_.ranks()[voice.sound], voice.row, ranking_.gain(voice.row)));
        }
    }
}

void VoiceLimiter::offer_rivals() noexcept {
    const SoundRank* const ranks = sounds_.ranks();
    const EffectiveBus* const buses = routing_.buses();
    const std::uint16_t* const page_sound = pool_.page_sound.data();
    const float* const page_peak = pool_.page_peak.data();
    for (std::uint32_t page = 0, pages = pool_.pages(); page < pages; ++page) {
        const SoundRank& sound = ranks[page_sound[page]];
        const float sound_gain = sound.gain * buses[sound.bus].gain;
        if (!may_beat(sound, page, page_peak[page] * sound_gain, winners_.floor())) [[likely]]
            continue;
        if (limits_.crowded(page_sound[page])) continue;
        pool_.for_each_in_page(page, [&](Row row) {
            if (!pool_.has_voice(row)) winners_.offer(ranking_.voice_key(sound, row, pool_.loudness[row] * sound_gain));
        });
    }
}

void VoiceLimiter::choose() noexcept {
    ranking_.begin_round();
    limits_.begin_round();
    winners_.begin_round(context_.config.max_voices);
    offer_incumbents();
    limits_.offer_instances(winners_);
    winners_.trim();
    const std::size_t before = winners_.keys().size();
    offer_rivals();
    if (winners_.keys().size() != before) winners_.trim();
}

bool VoiceLimiter::would_win(Row row, float loudness) const noexcept {
    const float gain = loudness * routing_.gain(row);
    return ranking_.voice_key(sounds_.ranks()[pool_.sound_of(row)], row, gain) > winners_.floor() &&
           limits_.admits(row, gain);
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
        Ring& ring = sounds_[voice.sound].stream->ring();
        voice.source = {nullptr, &ring, {}, std::uint8_t(ring.channels)};
        voice.rate_ratio = double(ring.sample_rate) / context_.config.sample_rate;
    }
    if (pool_.has(row, kNoPosition)) {
        voice.tracks = voice.source.channels;
    } else {
        voice.tracks = pool_.has(row, kSwarmVoice) ? context_.speakers.ring.count : 1;
        if (voice.source.channels > 1) voice.source.channel = kDownmix;
    }
    return voice;
}

void VoiceLimiter::count_voiced() noexcept {
    voiced_emitters_ = std::uint32_t(voices_.size());
    if (groups_.playing().empty()) return;
    for (const AssignedVoice& voice : voices_) {
        if (pool_.has(voice.row, kLayer) && groups_.note_voiced(voice.row, clock_.plan())) --voiced_emitters_;
    }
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
    count_voiced();
}

}  // namespace earful::detail
