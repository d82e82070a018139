// Where a layout's speakers stand, and which of them a clip's channels go to.
#pragma once

#include <array>
#include <cstdint>

#include "earful/layout.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// For a clip or a layout of so many channels; out of range if it has none.
constexpr std::uint32_t lfe_channel(std::uint32_t channels) noexcept { return channels >= 6 ? 3 : kChannels; }

/// Gains are kept by speaker: the ring's speakers and then the LFE, which is seldom fed and so comes last.
struct SpeakerMap {
    explicit SpeakerMap(Layout layout);

    std::uint32_t channels;
    SpeakerRing ring{};  // `channel` has the LFE's too
    /// For clips with no position: [the clip's channel count - 1][its channel][speaker].
    std::array<std::array<std::array<float, kChannels>, kChannels>, kChannels> routing{};
};

}  // namespace earful::detail
