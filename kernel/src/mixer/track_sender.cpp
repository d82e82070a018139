#include "mixer/track_sender.hpp"

namespace earful::detail {

void TrackSender::send(std::span<const MixInput> inputs) noexcept {
    const float* const blocks_left = pool_.blocks_left();
    BusNode* waiting = nullptr;
    for (const MixInput& input : inputs) {
        PlayingRoute& route = pool_.routes[input.track];
        for (PlayingRoute::Send& send : std::span(route.sends.data(), route.send_count)) {
            const float before = send.gain;
            send.gain = glide(before, send.goal, blocks_left[input.track]);
            const MixInput sent{input.samples, 0, before * input.level_before, send.gain * input.level_after};
            BusNode& target = *send.target;
            if (route.channels > 1) [[unlikely]] {
                send_channel(route, sent, target);
                continue;
            }
            if (!target.listed) {
                target.listed = true;
                target.next_waiting = waiting;
                waiting = &target;
            }
            target.waiting[target.waiting_count] = sent;
            if (++target.waiting_count == target.waiting.size()) flush(target);
        }
    }
    for (; waiting != nullptr; waiting = waiting->next_waiting) {
        waiting->listed = false;
        flush(*waiting);
    }
}

/// A clip with no position keeps its channels, so that stereo music stays stereo in an echo.
void TrackSender::send_channel(const PlayingRoute& route, const MixInput& input, BusNode& target) noexcept {
    const auto& gains = speakers_.routing[route.channels - 1][route.channel];
    for (std::uint32_t speaker = 0; speaker < speakers_.channels; ++speaker) {
        adder_.add(input.samples, input.level_before * gains[speaker], input.level_after * gains[speaker],
                   target.sent[speakers_.ring.channel[speaker]]);
    }
    target.sent_channels = true;
}

void TrackSender::flush(BusNode& target) noexcept {
    adder_.add({target.waiting.data(), target.waiting_count}, target.sent[speakers_.channels]);
    target.waiting_count = 0;
    target.sent_mono = true;
}

}  // namespace earful::detail
