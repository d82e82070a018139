#include "sndfile.hpp"

#include <mutex>
#include <stdexcept>
#include <utility>

namespace earful::detail {

namespace {

// libsndfile keeps the reason for a failed open in a global.
std::mutex opening_mutex;
thread_local bool opening = false;

}  // namespace

Sndfile open_sndfile(SF_VIRTUAL_IO io, void* user, int mode, SF_INFO& info, std::string& error) {
    const std::scoped_lock lock(opening_mutex);
    opening = true;
    Sndfile file(sf_open_virtual(&io, mode, &info, user));
    opening = false;
    if (!file) error = sf_strerror(nullptr);
    return file;
}

OpeningPaused::OpeningPaused() : was_opening_(std::exchange(opening, false)) {
    if (was_opening_) opening_mutex.unlock();
}

OpeningPaused::~OpeningPaused() {
    if (was_opening_) opening_mutex.lock();
    opening = was_opening_;
}

void check_loop_region(const LoopRegion& region, std::uint64_t frames) {
    if (region.start < region.end && region.end <= frames) return;
    throw std::invalid_argument(
        "loop_region (" + std::to_string(region.start) + ", " + std::to_string(region.end) + ") " +
        (region.start < region.end ? "runs past the last of " + std::to_string(frames) + " frames"
                                   : "must start before it ends"));
}

}  // namespace earful::detail
