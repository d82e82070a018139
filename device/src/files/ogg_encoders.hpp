// libsndfile garbles the end of what it encodes as Opus, and gives each Vorbis file a random serial number.
#pragma once

#include <cstdint>
#include <span>

#include "replacement.hpp"

namespace earful::detail {

// The samples are in WAV order, and are clipped at full scale. These throw SoundFileError.
void encode_vorbis(Replacement& file, std::span<const float> interleaved, std::uint32_t rate, std::uint32_t channels);
void encode_opus(Replacement& file, std::span<const float> interleaved, std::uint32_t rate, std::uint32_t channels);

}  // namespace earful::detail
