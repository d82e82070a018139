// One block: each track is resampled into a row, filtered if need be, and summed with ramped gains.
#pragma once

#include <array>

#include "assets/speaker_map.hpp"
#include "earful/engine.hpp"
#include "mixer/sinc_bank.hpp"
#include "mixer/track_pool.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

class BlockMixer {
public:
    BlockMixer(std::pmr::memory_resource* memory, const Format& format, const Kernels& kernels, Resampler resampler,
               const SpeakerMap& speakers, TrackPool& pool);

    /// Overwrites a row for each output channel with the block that starts on frame `now`.
    void mix(std::uint64_t now, Columns<float>& output) noexcept;

private:
    /// Four rows make a pass of the mix kernel, and stay in the first-level cache until it.
    static constexpr std::uint32_t kPlainRows = 4;

    void glide_columns(std::uint32_t first, std::uint32_t count) noexcept;
    void play_range(std::uint32_t first, std::uint32_t end) noexcept;
    void play(std::uint32_t index, const Track& next, bool filtered) noexcept;
    float* next_row(bool filtered) noexcept;
    void add_row(const MixInput& input) noexcept;
    void add_filtered(std::uint32_t index, const float* samples) noexcept;
    const float* read_clip(Track& track, const Track& next, float* row) noexcept;
    const float* resample(const Track& track, std::int64_t frame, std::uint32_t fraction, const float* next,
                          float* row) noexcept;
    MixInput apply_level(std::uint32_t index, const float* samples, float* row) noexcept;
    void apply_fade(const Fade& fade, float residue_before, float residue_after, const float* samples,
                    float* row) noexcept;
    void flush_filtered() noexcept;
    void flush(List<MixInput>& inputs) noexcept;

    const Kernels& kernels_;
    const SpeakerMap& speakers_;
    TrackPool& pool_;
    const std::uint32_t frames_;
    const float open_octave_;
    const float opening_;  // the most octaves that a cutoff rises in a block
    const bool band_limited_;
    void (*const resampler_)(const ResampleArgs&) noexcept;
    SincBank sinc_;

    Columns<float> plain_rows_, windows_;
    List<MixInput> in_place_, in_rows_, filtered_;  // those in place are read straight from their clips
    std::array<std::uint32_t, kLanes> filter_tracks_{};
    std::uint32_t filter_count_ = 0;
    FilterBatch filter_{};

    // For the current block.
    std::uint64_t now_ = 0;
    MixArgs args_{};
    const float *blocks_left_ = nullptr, *muffling_before_ = nullptr, *muffling_after_ = nullptr;
};

}  // namespace earful::detail
