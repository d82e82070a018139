// The slow way to a source's frames, for the blocks in which they do not lie side by side in memory: at a clip's ends,
// across a loop point, in a stream, or mixed down. The resamplers then never need to know of any of those.
#pragma once

#include <cstdint>

#include "handover/plan.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// Frames of the unrolled playback, which has silence before and after it.
struct Stretch {
    std::int64_t first;
    std::int64_t count;
    bool looping;
};

/// From any source. `spare` is as long as `out`.
void gather(const Kernels& kernels, const Source& source, const Stretch& stretch, float* out, float* spare) noexcept;

/// Whether its frames can be had as 16-bit integers: it is one channel of such a clip, or the mean of two.
inline bool gathers_int16(const Source& source) noexcept {
    return source.int16 && (source.channel != kDownmix || source.channels == 2);
}
void gather(const Source& source, const Stretch& stretch, std::int16_t* out, std::int16_t* spare) noexcept;

}  // namespace earful::detail
