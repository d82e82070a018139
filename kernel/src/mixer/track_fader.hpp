// The third step of a block: a track's own level, and the fade that stops it.
#pragma once

#include "mixer/track_pool.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// A steady or gliding level goes into the mix kernel's gains for nothing. A fade, exact to the sample, takes a pass.
class TrackFader {
public:
    TrackFader(const Pace& pace, const Kernels& kernels, TrackPool& pool) noexcept
        : kernels_(kernels), pool_(pool), frames_(pace.block_frames), entry_frames_(pace.fade_blocks() * frames_) {}

    void begin_block(std::uint64_t now) noexcept {
        now_ = now;
        blocks_left_ = pool_.blocks_left();
    }

    /// The samples stay where they are unless a fade is under way, which writes them to `row`.
    MixInput apply(std::uint32_t index, const float* samples, float* row) noexcept {
        Track& track = pool_.tracks[index];
        const Fade& level = track.planned.level;
        const Fade& stop = track.planned.stop;
        const float residue = track.level_residue;
        if (residue != 0) track.level_residue = glide(residue, 0.0f, blocks_left_[index]);
        MixInput input{samples, index, level.to + residue, level.to + track.level_residue};

        if (!level.over(now_)) [[unlikely]] {
            apply_fade(level, residue, track.level_residue, input.samples, row);
            input = {row, index, 1, 1};
        }
        if (stop.start < now_ + frames_ || track.stop_residue != 0) [[unlikely]] {
            const float stop_residue = track.stop_residue;
            track.stop_residue = glide(stop_residue, 0.0f, blocks_left_[index]);
            apply_fade(stop, stop_residue, track.stop_residue, input.samples, row);
            input.samples = row;
        }
        if (track.entering) [[unlikely]] {
            const Fade entry{track.start, entry_frames_, 0, 1};
            apply_fade(entry, 0, 0, input.samples, row);
            input.samples = row;
            track.entering = !entry.over(now_ + frames_);
        }
        return input;
    }

    /// Whether its level is one number from frame `from` on.
    [[nodiscard]] static bool is_steady(const Track& track, std::uint64_t from) noexcept {
        const Fade& stop = track.planned.stop;
        const bool not_stopping = stop.start == kNever || (stop.to == 1 && stop.over(from));  // or it was taken back
        return track.planned.level.over(from) && not_stopping && !track.entering && track.level_residue == 0 &&
               track.stop_residue == 0;
    }
    /// A silent track has nothing to glide from.
    static void skip(Track& track) noexcept { track.level_residue = track.stop_residue = 0; }

private:
    void apply_fade(const Fade& fade, float residue_before, float residue_after, const float* samples,
                    float* row) const noexcept;

    const Kernels& kernels_;
    TrackPool& pool_;
    const std::uint32_t frames_;
    const std::uint32_t entry_frames_;
    std::uint64_t now_ = 0;
    const float* blocks_left_ = nullptr;
};

}  // namespace earful::detail
