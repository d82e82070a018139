#include "sndfile.hpp"

#include <mutex>
#include <stdexcept>

namespace earful::detail {

Sndfile open_sndfile(SF_VIRTUAL_IO io, void* user, int mode, SF_INFO& info, std::string& error) {
    // libsndfile keeps the reason for a failed open in a global.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    Sndfile file(sf_open_virtual(&io, mode, &info, user));
    if (!file) error = sf_strerror(nullptr);
    return file;
}

ChannelOrder vorbis_order(std::uint32_t channels) noexcept {
    switch (channels) {
        case 3:  // L C R
        case 5:  // FL C FR BL BR
            return {0, 2, 1, 3, 4};
        case 6:  // FL C FR BL BR LFE
            return {0, 2, 1, 5, 3, 4};
        case 7:  // FL C FR SL SR BC LFE
            return {0, 2, 1, 6, 5, 3, 4};
        case 8:  // FL C FR SL SR BL BR LFE
            return {0, 2, 1, 7, 5, 6, 3, 4};
        default:
            return kWavOrder;
    }
}

void check_loop_region(const LoopRegion& region, std::uint64_t frames) {
    if (region.start < region.end && region.end <= frames) return;
    throw std::invalid_argument(
        "loop_region (" + std::to_string(region.start) + ", " + std::to_string(region.end) + ") " +
        (region.start < region.end ? "runs past the last of " + std::to_string(frames) + " frames"
                                   : "must start before it ends"));
}

}  // namespace earful::detail
