// From the speakers that a file names to a layout that the kernel knows by its number of channels.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace earful::detail {

/// A letter for each channel of a file: L, R and C in front, E the LFE, l, r and c behind, < and > at the sides, ( and
/// ) beside the centre, and ^, { and } above the centre, the left and the right. [ and ] are surrounds that may be
/// at the sides or behind. Empty if the file does not say.
using SpeakerPlaces = std::string;

/// The kernel's own layouts, and Vorbis's. `channels` is 1 to 8.
[[nodiscard]] std::string_view wav_placement(std::uint32_t channels) noexcept;
[[nodiscard]] std::string_view vorbis_placement(std::uint32_t channels) noexcept;
/// From a WAVE_FORMAT_EXTENSIBLE channel mask, which FLAC, CAF and AIFF borrow.
[[nodiscard]] SpeakerPlaces masked_placement(std::uint64_t mask);
/// From Core Audio's layout tag or channel label. A '?' is a place that is not known.
[[nodiscard]] SpeakerPlaces tagged_placement(std::uint64_t tag);
[[nodiscard]] char labelled_place(std::uint64_t label) noexcept;

class ChannelMap {
public:
    ChannelMap() = default;
    /// A placement that leaves a channel out says nothing, and so means WAV order.
    ChannelMap(std::string_view placement, std::uint32_t stored_channels);

    /// Of the smallest layout that has the file's speakers. Those that the file lacks are silent.
    [[nodiscard]] std::uint32_t channels() const noexcept { return channels_; }
    [[nodiscard]] bool changes_nothing() const noexcept { return routes_.empty(); }
    void apply(std::span<const float> stored, std::span<float> interleaved) const noexcept;

private:
    struct Route {
        std::size_t from = 0;
        std::size_t to = 0;
        float gain = 1;
    };

    std::uint32_t stored_channels_ = 0;
    std::uint32_t channels_ = 0;
    std::vector<Route> routes_;
};

}  // namespace earful::detail
