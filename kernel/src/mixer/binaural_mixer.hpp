// Mono rows, each with a gain and a direction, summed into two ears.
#pragma once

#include <array>
#include <span>

#include "handover/ear_tails.hpp"
#include "handover/plan.hpp"
#include "head/head_table.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

class BinauralMixer {
public:
    BinauralMixer(std::pmr::memory_resource* memory, const Hrtf& hrtf, const Pace& pace, const Kernels& kernels);
    BinauralMixer(const BinauralMixer&) = delete;
    BinauralMixer& operator=(const BinauralMixer&) = delete;

    /// By track, at the block's two ends: the kEarColumns of the plan.
    struct Aims {
        std::array<const float*, kEarColumns> before, after;
    };

    /// Those of the inputs that are not heard binaurally cost a comparison.
    void add(const Aims& aims, std::span<const MixInput> inputs) noexcept;
    /// Moves all that was added to a destination's two rows, and to its tails.
    void finish(EarTails& tails, float* left, float* right) noexcept;
    /// Once a block, before any `finish`: adds a block of the tails to the rows.
    void ring_on(EarTails& tails, float* left, float* right) const noexcept;

private:
    /// One end of a block.
    struct End {
        float gain;
        HeadTable::Point point;
    };

    void add_moving(const End& before, const End& after, float squared_move) noexcept;
    void add_jumping(const End& before, const End& after) noexcept;
    [[nodiscard]] EarPath path(std::size_t ear, float delay_before, float delay_after) noexcept;
    void run(float gain_before, float gain_after, const HeadFilter& before, const HeadFilter& after) noexcept;

    const Kernels& kernels_;
    const HeadTable head_;
    const std::uint32_t frames_;
    const std::uint32_t tail_frames_;
    const float most_squared_move_;
    std::array<DelayPhase, std::size_t{1} << kDelayPhaseBits> phases_{};
    BinauralRows rows_{};
    Column<float> faded_;
    Columns<float> sums_;  // by ear: a block and its tail
    bool sounding_ = false;
    BinauralArgs args_{};
};

}  // namespace earful::detail
