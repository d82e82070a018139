// What reading and writing share of libsndfile.
#pragma once

#include <sndfile.h>

#include <cstdint>
#include <memory>
#include <string>

#include "earful/clip.hpp"

namespace earful::detail {

struct CloseSndfile {
    void operator()(SNDFILE* file) const noexcept { sf_close(file); }
};
using Sndfile = std::unique_ptr<SNDFILE, CloseSndfile>;

/// Null on failure, with libsndfile's reason in `error`.
[[nodiscard]] Sndfile open_sndfile(SF_VIRTUAL_IO io, void* user, int mode, SF_INFO& info, std::string& error);

/// For the scope of an I/O callback. Opening takes a lock, which must not be held while a reader is stuck.
class OpeningPaused {
public:
    OpeningPaused();
    ~OpeningPaused();
    OpeningPaused(const OpeningPaused&) = delete;
    OpeningPaused& operator=(const OpeningPaused&) = delete;

private:
    bool was_opening_;
};

/// Throws std::invalid_argument unless the region has frames and lies within `frames`.
void check_loop_region(const LoopRegion& region, std::uint64_t frames);

}  // namespace earful::detail
