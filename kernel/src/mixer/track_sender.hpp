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
        : speakers_(speakers), pool_(pool), adder_(kernels, pace.block_frames) {}

    /// Once a block for each track that sounds in it. The samples are not needed afterwards.
    void send(std::span<const MixInput> inputs) noexcept;

private:
    void send_channel(const PlayingRoute& route, const MixInput& input, BusNode& target) noexcept;
    void flush(BusNode& target) noexcept;

    const SpeakerMap& speakers_;
    TrackPool& pool_;
    RowAdder adder_;
};

}  // namespace earful::detail
