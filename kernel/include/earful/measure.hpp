// Measures of finished audio. They allocate, and throw std::invalid_argument for a sample that is not finite, a part of
// a frame, or a format out of range. Channels are interleaved, 1 to 8 of them, in WAV order.
#pragma once

#include <cstdint>
#include <span>

namespace earful {

/// Integrated loudness by ITU-R BS.1770, in LUFS. Minus infinity if no 400 ms of it is above -70 LUFS; shorter audio is
/// refused.
[[nodiscard]] double measure_loudness(std::span<const float> interleaved, std::uint32_t sample_rate,
                                      std::uint32_t channels);

/// The highest peak on or between the samples of any channel, by ITU-R BS.1770, in dBTP.
[[nodiscard]] double measure_true_peak(std::span<const float> interleaved, std::uint32_t sample_rate,
                                       std::uint32_t channels);

/// The seconds in which an impulse response falls 60 dB, from a line through -5 to -35 dB of its remaining energy (T30
/// of ISO 3382). A response that is cut off before it has fallen that far is refused.
[[nodiscard]] double measure_decay_time(std::span<const float> interleaved, std::uint32_t sample_rate,
                                        std::uint32_t channels);

}  // namespace earful
