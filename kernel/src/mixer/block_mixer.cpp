#include "mixer/block_mixer.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace earful::detail {

BlockMixer::BlockMixer(std::pmr::memory_resource* memory, const Format& format, const Kernels& kernels,
                       Resampler resampler, const SpeakerMap& speakers, TrackPool& pool)
    : kernels_(kernels),
      pool_(pool),
      frames_(format.pace.block_frames),
      reader_(memory, format.pace, kernels, resampler),
      fader_(format.pace, kernels, pool),
      summer_(memory, format, kernels, speakers, pool),
      filter_(format, kernels, pool),
      high_pass_(format, kernels, pool) {}

void BlockMixer::mix(std::uint64_t now, BusGraph& graph) noexcept {
    now_ = now;
    fader_.begin_block(now);
    glide_columns(0, pool_.live);
    glide_columns(pool_.first_fading, pool_.fading);

    graph.begin_block();
    if (pool_.routes.group(pool_.live, pool_.first_fading, pool_.fading)) {
        mix_group(graph, nullptr);
        for (const GraphNode& node : graph.nodes()) mix_group(graph, node.state);
    } else {
        summer_.begin(graph.open(nullptr));
        for (const auto& range : {std::pair{0U, pool_.live}, std::pair{pool_.first_fading, pool_.fading}})
            play_tracks(range.second, [first = range.first](std::uint32_t i) { return first + i; });
        finish_destination();
    }
    graph.run();
    pool_.end_block();
}

/// The tracks that feed a node, or the output for null.
void BlockMixer::mix_group(BusGraph& graph, BusNode* node) noexcept {
    const std::span<const std::uint32_t> group = pool_.routes.tracks_of(node);
    if (group.empty()) return;
    summer_.begin(graph.open(node));
    play_tracks(std::uint32_t(group.size()), [group](std::uint32_t i) { return group[i]; });
    finish_destination();
}

void BlockMixer::finish_destination() noexcept {
    if (!high_pass_.empty()) flush_high_pass();
    flush_filter();
    summer_.finish();
}

void BlockMixer::glide_columns(std::uint32_t first, std::uint32_t count) noexcept {
    if (count == 0) return;
    for (std::uint32_t column = 0; column < pool_.columns; ++column) {
        kernels_.glide(pool_.before(column) + first, pool_.target(column) + first, pool_.blocks_left() + first,
                       pool_.after(column) + first, count);
    }
    const TrackRoutes& routes = pool_.routes;
    for (std::uint32_t slot = 0; slot < routes.slots(); ++slot) {
        kernels_.glide(routes.before(slot) + first, routes.goal(slot) + first, pool_.blocks_left() + first,
                       routes.after(slot) + first, count);
    }
    filter_.limit_opening(first, count);
}

/// Most tracks, in most blocks, are steady and far from their clip's ends. Those are dealt with here.
template <class Index>
void BlockMixer::play_tracks(std::uint32_t count, Index index_of) noexcept {
    Track* const tracks = pool_.tracks.data();
    const TrackFilter::Selection is_filtered = filter_.selection();
    MixInput* in_place = summer_.in_place_end();
    for (std::uint32_t i = 0; i < count; ++i) {
        const std::uint32_t index = index_of(i);
        Track& track = tracks[index];
        // Its samples are prefetched meanwhile. One track is too short a time for them to arrive.
        const Track& next = tracks[index_of(i + 2 < count ? i + 2 : i + 2 - count < count ? i + 2 - count : 0)];
        const bool filtered = is_filtered(index);
        const TrackReader::Span span = reader_.span_of(track);
        if (!span.direct || filtered != track.filtering) [[unlikely]] {
            summer_.set_in_place_end(in_place);
            play(index, next, filtered);
            const std::uint64_t from = now_ + frames_;
            const bool steady = TrackFader::is_steady(track, from) && !track.high_pass.in_path();
            track.steady_until = steady ? TrackReader::steady_until(track, from) : 0;
            track.steady_level = track.planned.level.to;
            in_place = summer_.in_place_end();
        } else if (filtered) {
            if (filter_.add(index, reader_.read_direct(track, span, next, filter_.next_row()))) flush_filter();
        } else if (span.in_place) {
            *in_place++ = {TrackReader::read_in_place(track, span), index, track.steady_level, track.steady_level};
        } else {
            const float* const row = reader_.read_direct(track, span, next, summer_.next_row());
            summer_.add_row({row, index, track.steady_level, track.steady_level});
        }
    }
    summer_.set_in_place_end(in_place);
}

/// The long way, which suits any track.
void BlockMixer::play(std::uint32_t index, const Track& next, bool filtered) noexcept {
    Track& track = pool_.tracks[index];
    if (track.start >= now_ + frames_) return;
    if (track.high_pass.in_path()) [[unlikely]] {
        play_high_passed(index, next, filtered);
        return;
    }
    float* const row = filtered ? filter_.next_row() : summer_.next_row();
    const float* samples = reader_.read(track, next, now_, pool_.blocks_left()[index], row);
    if (samples == nullptr) [[unlikely]] {
        if (!TrackFilter::rings_on(track, filtered)) {
            TrackFader::skip(track);
            return;
        }
        std::fill_n(row, frames_, 0.0f);
        samples = row;
    }

    if (filtered) {
        TrackFilter::engage(track, samples[0]);
        if (filter_.add(index, samples)) flush_filter();
        return;
    }
    track.filtering = false;
    const MixInput input = fader_.apply(index, samples, row);
    if (input.samples == row) {
        summer_.add_row(input);
    } else {
        summer_.add_in_place(input);
    }
}

void BlockMixer::play_high_passed(std::uint32_t index, const Track& next, bool filtered) noexcept {
    Track& track = pool_.tracks[index];
    float* const row = high_pass_.next_row();
    const float* samples = reader_.read(track, next, now_, pool_.blocks_left()[index], row);
    if (samples == nullptr) {
        if (!TrackFilter::rings_on(track, filtered) && !TrackHighPass::rings_on(track)) {
            TrackFader::skip(track);
            return;
        }
        std::fill_n(row, frames_, 0.0f);
        samples = row;
    }
    if (high_pass_.add(index, samples)) flush_high_pass();
}

void BlockMixer::flush_high_pass() noexcept {
    const TrackFilter::Selection is_filtered = filter_.selection();
    std::array<MixInput, kLanes> inputs{};
    std::uint32_t finished = 0;
    for (std::uint32_t lane = 0, count = high_pass_.run(); lane < count; ++lane) {
        const std::uint32_t index = high_pass_.track(lane);
        float* const row = high_pass_.row(lane);
        if (is_filtered(index)) {
            TrackFilter::engage(pool_.tracks[index], row[0]);
            if (filter_.add(index, row)) flush_filter();
        } else {
            pool_.tracks[index].filtering = false;
            inputs[finished++] = fader_.apply(index, row, row);
        }
    }
    summer_.sum({inputs.data(), finished});
}

void BlockMixer::flush_filter() noexcept {
    const std::uint32_t count = filter_.run();
    if (count == 0) return;
    std::array<MixInput, kLanes> inputs{};
    for (std::uint32_t lane = 0; lane < count; ++lane)
        inputs[lane] = fader_.apply(filter_.track(lane), filter_.row(lane), filter_.row(lane));
    summer_.sum({inputs.data(), count});
}

}  // namespace earful::detail
