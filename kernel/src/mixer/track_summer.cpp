#include "mixer/track_summer.hpp"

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
}

void TrackSummer::finish() noexcept {
    flush(in_rows_);
    flush(in_place_);
}

void TrackSummer::sum(std::span<const MixInput> inputs) noexcept {
    kernels_.mix(args_, inputs.data(), std::uint32_t(inputs.size()));
    if (pool_.routes.any_sends()) sender_.send(inputs);
}

void TrackSummer::flush(List<MixInput>& inputs) noexcept {
    sum({inputs.begin(), inputs.size()});
    inputs.clear();
}

}  // namespace earful::detail
