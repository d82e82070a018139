#include "mixer/track_sender.hpp"

namespace earful::detail {

/// Points one of the kernel's channels at a common send.
void TrackSender::aim(MixArgs& args, std::uint32_t channel, std::uint32_t slot) const noexcept {
    BusNode& target = *pool_.routes.common_target(slot);
    args.before[channel] = pool_.routes.before(slot);
    args.after[channel] = pool_.routes.after(slot);
    args.out[channel] = target.sent[speakers_.channels];
    target.sent_mono = true;
}

void TrackSender::begin(MixArgs* args) noexcept {
    const bool common = pool_.routes.slots() > 0 && pool_.routes.common_target(0) != nullptr;
    first_slot_ = 0;
    if (!common || args == nullptr || args->channels == kMixWidth) return;
    aim(*args, args->channels++, first_slot_++);
}

void TrackSender::send_rest(std::span<const MixInput> inputs) noexcept {
    for (std::uint32_t slot = first_slot_; slot < pool_.routes.slots(); ++slot) {
        if (pool_.routes.common_target(slot) == nullptr) {
            send_each(inputs, slot);
            continue;
        }
        aim(common_, 0, slot);
        kernels_.mix(common_, inputs.data(), std::uint32_t(inputs.size()));
    }
    for (; waiting_ != nullptr; waiting_ = waiting_->next_waiting) {
        waiting_->listed = false;
        flush(*waiting_);
    }
}

void TrackSender::send_each(std::span<const MixInput> inputs, std::uint32_t slot) noexcept {
    const float* const before = pool_.routes.before(slot);
    const float* const after = pool_.routes.after(slot);
    for (const MixInput& input : inputs) {
        const PlayingRoute& route = pool_.routes[input.track];
        if (slot >= route.send_count) continue;
        const MixInput sent{input.samples, 0, before[input.track] * input.level_before,
                            after[input.track] * input.level_after};
        BusNode& target = *route.targets[slot];
        if (route.channels > 1) [[unlikely]] {
            send_channel(route, sent, target);
            continue;
        }
        if (!target.listed) {
            target.listed = true;
            target.next_waiting = waiting_;
            waiting_ = &target;
        }
        target.waiting[target.waiting_count] = sent;
        if (++target.waiting_count == target.waiting.size()) flush(target);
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
