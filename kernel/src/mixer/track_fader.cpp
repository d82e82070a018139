#include "mixer/track_fader.hpp"

#include <algorithm>
#include <cassert>

namespace earful::detail {

void TrackFader::apply_fade(const Fade& fade, float residue_before, float residue_after, const float* samples,
                            float* row) const noexcept {
    assert(fade.start < kPending);  // adoption gave it a frame
    // A fade of no length is one of a single frame that ends on its start.
    const double length = std::max(fade.length, 1U);
    const double gone = double(std::int64_t(now_ - fade.start)) + (length - fade.length);
    const auto progress = float(std::clamp(gone / length, -1024.0, 1.0));
    kernels_.ramp({fade.from, fade.to - fade.from, progress, float(1 / length), residue_before,
                   (residue_after - residue_before) / float(frames_), fade.shape == FadeShape::equal_power},
                  samples, row, frames_);
}

}  // namespace earful::detail
