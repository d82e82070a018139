// The slow way to a source's frames, for the blocks in which they do not lie side by side in memory: at a clip's ends,
// across a loop point, in a stream, or mixed down. The resamplers then never need to know of any of those.
#pragma once

#include <cstdint>

#include "handover/plan.hpp"

namespace earful::detail {

/// Writes `count` frames of the unrolled playback, with silence before and after it. `spare` is as long as `out`.
void gather(const Source& source, bool looping, std::int64_t first, std::int64_t count, float* out,
            float* spare) noexcept;

}  // namespace earful::detail
