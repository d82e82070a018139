// The last step of a block: mono rows, with a ramped gain for each speaker, added to a destination.
#pragma once

#include <cassert>
#include <span>

#include "assets/speaker_map.hpp"
#include "mixer/bus_graph.hpp"
#include "mixer/track_pool.hpp"
#include "mixer/track_sender.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// Inputs wait until there are enough for a pass of the mix kernel. Every one of them then goes through `sum`.
class TrackSummer {
public:
    TrackSummer(std::pmr::memory_resource* memory, const Format& format, const Kernels& kernels,
                const SpeakerMap& speakers, TrackPool& pool);

    /// What is added from here to `finish` goes to this destination.
    void begin(const Destination& destination) noexcept;
    void finish() noexcept;

    /// Where the next track's samples are written, for `add_row`.
    [[nodiscard]] float* next_row() noexcept { return rows_[in_rows_.size()]; }
    void add_row(const MixInput& input) noexcept {
        assert(input.samples == next_row());
        in_rows_.push(input);
        if (in_rows_.size() == kRows) flush(in_rows_);
    }

    /// Samples that stay where they are until `finish`, as a clip's do. They are written from `in_place_end` on, and
    /// the new end is handed back, so that a loop can keep it in a register.
    [[nodiscard]] MixInput* in_place_end() noexcept { return in_place_.end(); }
    void set_in_place_end(const MixInput* end) noexcept { in_place_.resize(std::size_t(end - in_place_.begin())); }
    void add_in_place(const MixInput& input) noexcept { in_place_.push(input); }

    /// At once.
    void sum(std::span<const MixInput> inputs) noexcept;

private:
    /// Four rows make a pass of the mix kernel, and stay in the first-level cache until it.
    static constexpr std::uint32_t kRows = 4;

    void sum_with_ears(std::span<const MixInput> inputs) noexcept;
    void flush(List<MixInput>& inputs) noexcept;

    const Kernels& kernels_;
    const SpeakerMap& speakers_;
    TrackPool& pool_;
    Columns<float> rows_;
    List<MixInput> in_place_, in_rows_;
    MixArgs args_{};
    BinauralMixer* ears_ = nullptr;
    BinauralMixer::Aims aims_{};
    EarTails* tails_ = nullptr;
    TrackSender sender_;
};

}  // namespace earful::detail
