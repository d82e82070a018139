// One block: each track is read into a row, filtered if need be, faded, and summed into its node of the bus graph.
#pragma once

#include "mixer/bus_graph.hpp"
#include "mixer/track_fader.hpp"
#include "mixer/track_filter.hpp"
#include "mixer/track_high_pass.hpp"
#include "mixer/track_pool.hpp"
#include "mixer/track_reader.hpp"
#include "mixer/track_summer.hpp"

namespace earful::detail {

class BlockMixer {
public:
    BlockMixer(std::pmr::memory_resource* memory, const Format& format, const Kernels& kernels, Resampler resampler,
               const SpeakerMap& speakers, TrackPool& pool);

    /// Mixes the block that starts on frame `now`.
    void mix(std::uint64_t now, BusGraph& graph) noexcept;

private:
    void glide_columns(std::uint32_t first, std::uint32_t count) noexcept;
    void mix_group(BusGraph& graph, BusNode* node) noexcept;
    template <class Index>
    void play_tracks(std::uint32_t count, Index index_of) noexcept;
    void finish_destination() noexcept;
    void play(std::uint32_t index, const Track& next, bool filtered) noexcept;
    void play_high_passed(std::uint32_t index, const Track& next, bool filtered) noexcept;
    void flush_high_pass() noexcept;
    void flush_filter() noexcept;

    const Kernels& kernels_;
    TrackPool& pool_;
    const std::uint32_t frames_;
    std::uint64_t now_ = 0;
    TrackReader reader_;
    TrackFader fader_;
    TrackSummer summer_;
    TrackFilter filter_;
    TrackHighPass high_pass_;
};

}  // namespace earful::detail
