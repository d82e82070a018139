// Speaker layouts and the pan law.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "earful/isa.hpp"

namespace earful {

/// Channels are in WAV order. Angles are degrees clockwise from ahead.
///
/// A clip with no position sends each channel to its own speaker at unity. Channels that the layout lacks fold into
/// their neighbours at -3 dB, but sides go to the back pair at unity, and the LFE is dropped.
/// Stereo played in mono is the mean of its channels.
enum class Layout : std::uint8_t {
    mono,
    stereo,       ///< L R
    quad,         ///< FL FR BL BR at -45, 45, -135, 135
    surround_51,  ///< FL FR C LFE BL BR at -30, 30, 0, none, -110, 110
    surround_71,  ///< FL FR C LFE BL BR SL SR at -30, 30, 0, none, -150, 150, -90, 90
};

[[nodiscard]] std::uint32_t channel_count(Layout layout) noexcept;
/// "mono", "stereo", "quad", "5.1" or "7.1".
[[nodiscard]] std::string_view name(Layout layout) noexcept;

struct PanOptions {
    Layout layout = Layout::stereo;
    float spread = 0;          ///< 0 (a point) to 1 (everywhere).
    std::optional<Isa> isa{};  ///< None is the fastest.
};

/// The speaker gains of distant sources at ear height, from the kernel that the scene uses. Azimuths are degrees
/// clockwise from ahead; `gains` takes channel_count values for each. Throws std::invalid_argument.
void pan_gains(std::span<const float> azimuths, std::span<float> gains, const PanOptions& options = {});

}  // namespace earful
