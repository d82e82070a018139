// Sends: a track's mono row, before the pan, added to other buses.
#pragma once

#include <span>

#include "assets/speaker_map.hpp"
#include "mixer/track_pool.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// Adds rows to one row, each with a gain that runs from its `level_before` to its `level_after`.
class RowAdder {
public:
    RowAdder(const Kernels& kernels, std::uint32_t frames) noexcept : kernels_(kernels) {
        args_.before[0] = args_.after[0] = &kUnity;
        args_.channels = 1;
        args_.frames = frames;
    }

    /// Each input's `track` is 0.
    void add(std::span<const MixInput> inputs, float* out) noexcept {
        args_.out[0] = out;
        kernels_.mix(args_, inputs.data(), std::uint32_t(inputs.size()));
    }
    void add(const float* row, float before, float after, float* out) noexcept {
        const MixInput input{row, 0, before, after};
        if (before != 0 || after != 0) add({&input, 1}, out);
    }

private:
    static constexpr float kUnity = 1;

    const Kernels& kernels_;
    MixArgs args_{};
};

class TrackSender {
public:
    TrackSender(const Pace& pace, const Kernels& kernels, const SpeakerMap& speakers, TrackPool& pool) noexcept
        : kernels_(kernels), speakers_(speakers), pool_(pool), adder_(kernels, pace.block_frames) {
        common_.channels = 1;
        common_.frames = pace.block_frames;
    }

    /// For each destination. The first send costs least as one more of the mix kernel's channels, so if it is common
    /// it is added to `args`, which may be null. Every input must then go through those.
    void begin(MixArgs* args) noexcept;
    /// Once a block for each track that sounds in it. The samples are not needed afterwards.
    void send(std::span<const MixInput> inputs) noexcept {
        if (first_slot_ < pool_.routes.slots() && !inputs.empty()) send_rest(inputs);
    }

private:
    void aim(MixArgs& args, std::uint32_t channel, std::uint32_t slot) const noexcept;
    void send_rest(std::span<const MixInput> inputs) noexcept;
    void send_each(std::span<const MixInput> inputs, std::uint32_t slot) noexcept;
    void send_channel(const PlayingRoute& route, const MixInput& input, BusNode& target) noexcept;
    void flush(BusNode& target) noexcept;

    const Kernels& kernels_;
    const SpeakerMap& speakers_;
    TrackPool& pool_;
    RowAdder adder_;
    MixArgs common_{};
    std::uint32_t first_slot_ = 0;  // that is not mixed with the speakers
    BusNode* waiting_ = nullptr;    // the first of the nodes at which rows wait
};

}  // namespace earful::detail
