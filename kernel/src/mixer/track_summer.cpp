#include "mixer/track_summer.hpp"

#include <algorithm>

namespace earful::detail {

TrackSummer::TrackSummer(std::pmr::memory_resource* memory, const Format& format, const Kernels& kernels,
                         const SpeakerMap& speakers, TrackPool& pool)
    : kernels_(kernels),
      speakers_(speakers),
      pool_(pool),
      rows_(memory, kRows, format.pace.block_frames),
      in_place_(memory, std::size_t{2} * format.max_tracks()),
      in_rows_(memory, kRows),
      sender_(format.pace, kernels, speakers, pool) {
    assert(speakers.channels <= kMixWidth);
    args_.frames = format.pace.block_frames;
}

void TrackSummer::begin(const Destination& destination) noexcept {
    assert(in_place_.empty() && in_rows_.empty());
    args_.channels = pool_.feeds_lfe ? speakers_.channels : speakers_.ring.count;
    for (std::uint32_t speaker = 0; speaker < speakers_.channels; ++speaker) {
        args_.before[speaker] = pool_.before(speaker);
        args_.after[speaker] = pool_.after(speaker);
        args_.out[speaker] = destination.channels[speakers_.ring.channel[speaker]];
    }
    ears_ = destination.ears;
    tails_ = destination.tails;
    for (std::uint32_t i = 0; ears_ != nullptr && i < kEarColumns; ++i) {
        aims_.before[i] = pool_.before(speakers_.channels + i);
        aims_.after[i] = pool_.after(speakers_.channels + i);
    }
    sender_.begin(ears_ == nullptr ? &args_ : nullptr);
}

void TrackSummer::finish() noexcept {
    flush(in_rows_);
    flush(in_place_);
    if (ears_ != nullptr) ears_->finish(*tails_, args_.out[0], args_.out[1]);
}

void TrackSummer::sum(std::span<const MixInput> inputs) noexcept {
    if (ears_ == nullptr) [[likely]] {
        kernels_.mix(args_, inputs.data(), std::uint32_t(inputs.size()));
    } else {
        sum_with_ears(inputs);
    }
    sender_.send(inputs);
}

/// A track is on the speakers or at the ears, and on both only while the game switches between them.
void TrackSummer::sum_with_ears(std::span<const MixInput> inputs) noexcept {
    const auto on_speakers = [this](const MixInput& input) {
        const std::uint32_t track = input.track;
        return args_.before[0][track] != 0 || args_.before[1][track] != 0 || args_.after[0][track] != 0 ||
               args_.after[1][track] != 0;
    };
    for (auto first = inputs.begin(); (first = std::find_if(first, inputs.end(), on_speakers)) != inputs.end();) {
        const auto end = std::find_if_not(first, inputs.end(), on_speakers);
        kernels_.mix(args_, &*first, std::uint32_t(end - first));
        first = end;
    }
    ears_->add(aims_, inputs);
}

void TrackSummer::flush(List<MixInput>& inputs) noexcept {
    sum({inputs.begin(), inputs.size()});
    inputs.clear();
}

}  // namespace earful::detail
