// The second step of a block: the low-pass, for the tracks whose cutoff is not open.
#pragma once

#include <algorithm>
#include <array>
#include <cassert>

#include "mixer/track_pool.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// A recursive filter goes wide across tracks, so rows wait here until there is a batch of them.
class TrackFilter {
public:
    // A filter that opens faster than this catches up with the signal so quickly that it clicks.
    static constexpr float kOctavesPerSecond = 190;
    static constexpr float kRestingState = 1e-7f;   // -140 dB: a filter below this has rung out
    static constexpr float kFlushedState = 1e-20f;  // well clear of the subnormals

    TrackFilter(const Format& format, const Kernels& kernels, TrackPool& pool) noexcept;

    /// Once the pool's columns have glided: holds back the cutoffs that would open too fast.
    void limit_opening(std::uint32_t first, std::uint32_t count) noexcept;

    /// Which tracks are filtered in this block. It is a copy, so that a loop can keep it in registers.
    struct Selection {
        const float *octaves_before, *octaves_after;
        bool operator()(std::uint32_t index) const noexcept { return octaves_before[index] + octaves_after[index] > 0; }
    };
    [[nodiscard]] Selection selection() const noexcept {
        return {pool_.before(pool_.cutoff_column), pool_.after(pool_.cutoff_column)};
    }

    /// A filter that comes in starts as if it had been following the signal.
    static void engage(Track& track, float first_sample) noexcept;
    /// For a track with no more input: whether its filter still sounds. If not, it is put to rest.
    static bool rings_on(Track& track, bool filtered) noexcept;

    /// Where the next track's samples are best written.
    [[nodiscard]] float* next_row() noexcept { return batch_.rows[count_]; }
    /// Says whether the batch is now full.
    bool add(std::uint32_t index, const float* samples) noexcept {
        assert(count_ < kLanes);
        if (float* const row = next_row(); samples != row) std::copy_n(samples, frames_, row);
        tracks_[count_] = index;
        return ++count_ == kLanes;
    }
    /// Filters the rows in place, and returns how many there were. They may be used until the next is added.
    std::uint32_t run() noexcept;
    [[nodiscard]] float* row(std::uint32_t lane) noexcept { return batch_.rows[lane]; }
    [[nodiscard]] std::uint32_t track(std::uint32_t lane) const noexcept { return tracks_[lane]; }

private:
    const Kernels& kernels_;
    TrackPool& pool_;
    const std::uint32_t frames_;
    const float open_octave_;
    const float opening_;  // the most octaves that a cutoff rises in a block
    std::uint32_t count_ = 0;
    std::array<std::uint32_t, kLanes> tracks_{};
    FilterBatch batch_{};
};

}  // namespace earful::detail
