// Before the low-pass: the high-pass, for the few tracks that have one. The others never come here.
#pragma once

#include <array>

#include "mixer/track_pool.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// Rows wait here until there is a batch of them, as in TrackFilter. No cutoff is low enough to pass a constant, so the
/// filter comes and goes by a crossfade, and glides only between two cutoffs.
class TrackHighPass {
public:
    TrackHighPass(const Format& format, const Kernels& kernels, TrackPool& pool) noexcept;

    /// For a track with no more input: whether its filter still sounds. If not, it is put to rest.
    static bool rings_on(Track& track) noexcept;

    /// Where the next track's samples are best written.
    [[nodiscard]] float* next_row() noexcept { return batch_.rows[count_]; }
    /// Says whether the batch is now full.
    bool add(std::uint32_t index, const float* samples) noexcept;
    [[nodiscard]] bool empty() const noexcept { return count_ == 0; }
    /// Filters the rows in place, and returns how many there were. They may be used until the next is added.
    std::uint32_t run() noexcept;
    [[nodiscard]] float* row(std::uint32_t lane) noexcept { return batch_.rows[lane]; }
    [[nodiscard]] std::uint32_t track(std::uint32_t lane) const noexcept { return tracks_[lane]; }

private:
    void crossfade(std::uint32_t lane, HighPassState& state) noexcept;

    const Kernels& kernels_;
    TrackPool& pool_;
    const std::uint32_t frames_;
    const std::uint32_t fade_blocks_;
    const float rate_octave_;     // log2 of the sample rate
    const float highest_octave_;  // log2 of the highest cutoff
    const float sweep_;           // the most octaves that a cutoff moves in a block
    std::uint32_t count_ = 0;
    std::array<std::uint32_t, kLanes> tracks_{};
    FilterBatch batch_{};
    decltype(FilterBatch::rows) dry_{};  // of the lanes that are crossfading
};

}  // namespace earful::detail
