// What reading and writing share of libsndfile.
#pragma once

#include <sndfile.h>

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "earful/clip.hpp"
#include "earful/limits.hpp"

namespace earful::detail {

struct CloseSndfile {
    void operator()(SNDFILE* file) const noexcept { sf_close(file); }
};
using Sndfile = std::unique_ptr<SNDFILE, CloseSndfile>;

/// Null on failure, with libsndfile's reason in `error`.
[[nodiscard]] Sndfile open_sndfile(SF_VIRTUAL_IO io, void* user, int mode, SF_INFO& info, std::string& error);

/// For each channel in WAV order, its place in the file's frames.
using ChannelOrder = std::array<std::uint8_t, limits::kChannels>;
inline constexpr ChannelOrder kWavOrder{0, 1, 2, 3, 4, 5, 6, 7};
[[nodiscard]] ChannelOrder vorbis_order(std::uint32_t channels) noexcept;

/// Throws std::invalid_argument unless the region has frames and lies within `frames`.
void check_loop_region(const LoopRegion& region, std::uint64_t frames);

}  // namespace earful::detail
