#include "mixer/track_filter.hpp"

#include <cmath>

namespace earful::detail {

TrackFilter::TrackFilter(const Format& format, const Kernels& kernels, TrackPool& pool) noexcept
    : kernels_(kernels),
      pool_(pool),
      frames_(format.pace.block_frames),
      open_octave_(std::log2(format.open_cutoff_hz() / float(format.pace.sample_rate))),
      opening_(kOctavesPerSecond * float(frames_) / float(format.pace.sample_rate)) {}

void TrackFilter::limit_opening(std::uint32_t first, std::uint32_t count) noexcept {
    const float* const before = pool_.before(pool_.cutoff_column) + first;
    float* const after = pool_.after(pool_.cutoff_column) + first;
    const float opening = opening_;
    for (std::size_t i = 0; i < count; ++i) after[i] = std::max(after[i], before[i] - opening);
}

void TrackFilter::engage(Track& track, float first_sample) noexcept {
    if (track.filtering) return;
    track.filtering = true;
    track.band = 0;
    track.low = first_sample;
}

bool TrackFilter::rings_on(Track& track, bool filtered) noexcept {
    track.filtering = filtered && track.filtering && std::abs(track.band) + std::abs(track.low) > kRestingState;
    if (!track.filtering) track.band = track.low = 0;
    return track.filtering;
}

std::uint32_t TrackFilter::run() noexcept {
    const std::uint32_t count = count_;
    if (count == 0) return 0;
    const float* const octaves = pool_.after(pool_.cutoff_column);
    for (std::uint32_t lane = 0; lane < count; ++lane) {
        const Track& track = pool_.tracks[tracks_[lane]];
        assert(track.filtering && octaves[tracks_[lane]] >= 0);
        batch_.band[lane] = track.band;
        batch_.low[lane] = track.low;
        batch_.octave[lane] = open_octave_ - octaves[tracks_[lane]];
    }
    // Spare lanes run too, and would otherwise filter their own output again and again.
    for (std::uint32_t lane = count; lane < round_up(count, kLanes / 2); ++lane) {
        batch_.band[lane] = batch_.low[lane] = 0;
        batch_.octave[lane] = open_octave_;
        std::fill_n(batch_.rows[lane], frames_, 0.0f);
    }
    kernels_.filter(batch_, count, frames_);
    for (std::uint32_t lane = 0; lane < count; ++lane) {
        Track& track = pool_.tracks[tracks_[lane]];
        const bool resting = std::abs(batch_.band[lane]) + std::abs(batch_.low[lane]) < kFlushedState;
        track.band = resting ? 0 : batch_.band[lane];
        track.low = resting ? 0 : batch_.low[lane];
    }
    count_ = 0;
    return count;
}

}  // namespace earful::detail
