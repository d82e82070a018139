#pragma once

#include <array>
#include <cstdint>

namespace earful::detail {

/// What the binaural sounds of a bus, or of the output, ring on by past the end of a block. A track has no binaural
/// state of its own, so it may start, stop, jump or change its bus on any block, and still ring out whole.
struct EarTails {
    static constexpr std::size_t kFrames = 368;  // at 192 kHz: the filter, the interpolator and a millisecond
    std::uint32_t frames = 0;                    // all that lie past these are zeros
    std::array<std::array<float, kFrames>, 2> ears{};
};

}  // namespace earful::detail
