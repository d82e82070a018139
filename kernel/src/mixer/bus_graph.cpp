#include "mixer/bus_graph.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <utility>

#include "dsp/bus_meter.hpp"
#include "mixer/track_filter.hpp"

namespace earful::detail {
namespace {

constexpr float kLoudestBusSample = 1e12f;  // it stays finite through any one fader, link and meter
constexpr float kDownmixSeconds = 0.2f;     // a time constant: slow beside the lowest tone

}  // namespace

BusGraph::BusGraph(std::pmr::memory_resource* memory, const Format& format, const Kernels& kernels,
                   const SpeakerMap& speakers, const std::optional<Hrtf>& hrtf)
    : kernels_(kernels),
      speakers_(speakers),
      channels_(speakers.channels),
      frames_(format.pace.block_frames),
      block_seconds_(float(frames_) / float(format.pace.sample_rate)),
      open_octave_(std::log2(format.open_cutoff_hz() / float(format.pace.sample_rate))),
      adder_(kernels, frames_),
      output_(memory, channels_, frames_),
      point_(memory, frames_) {
    if (hrtf) ears_.emplace(memory, *hrtf, format.pace, kernels);
}

void BusGraph::adopt(const Plan& plan) noexcept {
    graph_ = plan.graph;
    glide_blocks_ = plan.glide_blocks;
}

void BusGraph::begin_block() noexcept {
    for (std::uint32_t channel = 0; channel < channels_; ++channel) std::fill_n(output_[channel], frames_, 0.0f);
    for (const GraphNode& node : graph_.nodes) {
        BusNode& state = *node.state;
        assert(!state.sent_mono && !state.sent_channels && state.waiting_count == 0);
        state.was_sounding = std::exchange(state.sounding, false);
        for (std::uint32_t channel = 0; state.was_sounding && channel < channels_; ++channel)
            std::fill_n(state.rows[channel], frames_, 0.0f);
        ring_on(&state, state.ear_tails);
    }
    ring_on(nullptr, output_tails_);
}

void BusGraph::ring_on(BusNode* node, EarTails& tails) noexcept {
    if (!ears_ || tails.frames == 0) return;
    const Destination destination = open(node);
    ears_->ring_on(tails, destination.channels[0], destination.channels[1]);
}

Destination BusGraph::open(BusNode* node) noexcept {
    Destination destination{.node = node};
    if (node != nullptr) node->sounding = true;
    for (std::uint32_t channel = 0; channel < channels_; ++channel)
        destination.channels[channel] = node != nullptr ? node->rows[channel] : output_[channel];
    if (ears_) destination.ears = &*ears_;
    destination.tails = node != nullptr ? &node->ear_tails : &output_tails_;
    return destination;
}

void BusGraph::run() noexcept {
    const NodeControls* controls = graph_.node_controls;
    for (const GraphNode& node : graph_.nodes) {
        BusNode& state = *node.state;
        take_sends(state, controls->sent_octaves);
        run_effects(node);
        if (state.sounding) {
            apply_fader(state, controls->fader);
            feed_links(node, controls->placement);
        }
        if (node.meter != nullptr) node.meter->add_block(state.rows, state.sounding);
        ++controls;
    }
}

/// A node that was silent has nothing to glide from, so a sound that starts on it has its whole attack.
void BusGraph::follow(Glide& value, float target, const BusNode& node) const noexcept {
    if (node.was_sounding) {
        value.step(target, float(glide_blocks_));
    } else {
        value.jump(target);
    }
}

void BusGraph::take_sends(BusNode& node, float octaves) noexcept {
    if (!node.sent_mono && !node.sent_channels && !node.filter.ringing) {
        node.filter.octaves.jump(octaves);
        return;
    }
    if (node.sent_mono) {
        const float share = 1 / std::sqrt(float(speakers_.ring.count));
        for (std::uint32_t speaker = 0; speaker < speakers_.ring.count; ++speaker)
            adder_.add(node.sent[channels_], share, share, node.sent[speakers_.ring.channel[speaker]]);
        std::fill_n(node.sent[channels_], frames_, 0.0f);
    }
    Glide& cutoff = node.filter.octaves;
    follow(cutoff, octaves, node);
    cutoff.after = std::max(cutoff.after, cutoff.before - TrackFilter::kOctavesPerSecond * block_seconds_);
    if (cutoff.stays_at(0)) {
        node.filter.ringing = false;
    } else {
        filter_sends(node);
    }
    for (std::uint32_t channel = 0; channel < channels_; ++channel) {
        adder_.add(node.sent[channel], 1, 1, node.rows[channel]);
        std::fill_n(node.sent[channel], frames_, 0.0f);
    }
    node.sent_mono = node.sent_channels = false;
    node.sounding = true;
}

void BusGraph::filter_sends(BusNode& node) noexcept {
    FilterBatch& batch = graph_.memory->filter;
    BusNode::Filter& filter = node.filter;
    // A filter that comes in on a signal starts as if it had been following it.
    const bool engaging = !filter.ringing && filter.octaves.before == 0;
    for (std::uint32_t lane = 0; lane < channels_; ++lane) {
        std::copy_n(node.sent[lane], frames_, batch.rows[lane]);
        batch.band[lane] = filter.ringing ? filter.band[lane] : 0;
        batch.low[lane] = filter.ringing ? filter.low[lane] : engaging ? node.sent[lane][0] : 0;
    }
    std::fill_n(batch.octave, kLanes, open_octave_ - filter.octaves.after);
    kernels_.filter(batch, channels_, frames_);  // its spare lanes hold zeros for ever
    filter.ringing = false;
    for (std::uint32_t lane = 0; lane < channels_; ++lane) {
        std::copy_n(batch.rows[lane], frames_, node.sent[lane]);
        filter.band[lane] = batch.band[lane];
        filter.low[lane] = batch.low[lane];
        if (std::abs(batch.band[lane]) + std::abs(batch.low[lane]) > TrackFilter::kRestingState) filter.ringing = true;
    }
}

void BusGraph::run_effects(const GraphNode& node) noexcept {
    BusNode& state = *node.state;
    std::array<float*, kMixWidth> rows{};
    std::array<const float*, kMixWidth> heard{};
    for (std::uint32_t index = node.first_effect; index < node.first_effect + node.effect_count; ++index) {
        InsertedEffect& effect = *graph_.effects[index].effect;
        const BusNode* const sidechain = graph_.effects[index].sidechain;
        const bool keyed = sidechain != nullptr && sidechain->sounding;
        if (!state.sounding && !state.was_sounding && !keyed && effect.runner.idle()) continue;

        if (!std::exchange(effect.started, true) && state.was_sounding) effect.runner.fade_in();
        for (std::uint32_t channel = 0; channel < channels_; ++channel) {
            rows[channel] = state.rows[channel];
            if (sidechain != nullptr) heard[channel] = sidechain->rows[channel];
        }
        const EffectInput input{rows.data(), state.sounding, sidechain != nullptr ? heard.data() : nullptr, keyed,
                                glide_blocks_};
        if (effect.runner.run(graph_.effect_controls[index], input)) state.sounding = true;
    }
}

void BusGraph::apply_fader(BusNode& node, float gain) noexcept {
    follow(node.fader, gain, node);
    const RampArgs ramp{node.fader.before, node.fader.after - node.fader.before, 0, 1 / float(frames_), 0, 0};
    for (std::uint32_t channel = 0; channel < channels_; ++channel) {
        float* const row = node.rows[channel];
        if (!node.fader.stays_at(1)) kernels_.ramp(ramp, row, row, frames_);
        if (kernels_.floats_within(row, frames_, kLoudestBusSample)) [[likely]]
            continue;
        for (std::uint32_t i = 0; i < frames_; ++i) row[i] = std::clamp(row[i], -kLoudestBusSample, kLoudestBusSample);
    }
}

void BusGraph::feed_links(const GraphNode& node, const BusPlacement& placement) noexcept {
    BusNode& state = *node.state;
    const bool placed = prepare_point(state, placement);
    for (std::uint32_t index = node.first_link; index < node.first_link + node.link_count; ++index) {
        const GraphLink& link = graph_.links[index];
        Glide& gain = *link.gain;
        follow(gain, graph_.link_gains[index], state);
        if (gain.stays_at(0) || state.fader.stays_at(0)) continue;
        if (link.is_send) {
            link.target->sent_channels = true;
            for (std::uint32_t channel = 0; channel < channels_; ++channel)
                adder_.add(state.rows[channel], gain.before, gain.after, link.target->sent[channel]);
            continue;
        }
        const Destination destination = open(link.target);
        for (std::uint32_t channel = 0; channel < channels_; ++channel) {
            const bool narrowed = placed && channel != lfe_channel(channels_);
            adder_.add(state.rows[channel], gain.before * (narrowed ? state.placing.wide.before : 1),
                       gain.after * (narrowed ? state.placing.wide.after : 1), destination.channels[channel]);
        }
        if (placed) place(state, gain, destination);
    }
}

/// Whether any of the node is heard from a point, in which case `point_` has its downmix. Channels that are alike sum
/// to more power than a reverb's, which are not, so the sum is scaled to the power that the channels have had lately.
bool BusGraph::prepare_point(BusNode& node, const BusPlacement& placement) noexcept {
    BusNode::Placing& placing = node.placing;
    const std::uint32_t count = speakers_.ring.count;
    const bool was_placed = node.was_sounding && !placing.wide.stays_at(1);
    follow(placing.wide, placement.wide, node);
    for (std::uint32_t speaker = 0; speaker < count; ++speaker)
        follow(placing.speakers[speaker], placement.binaural ? 0 : placement.speakers[speaker], node);
    const auto [right, up, ahead] = placement.direction;
    const std::array<float, kEarColumns> aim{1, right, up, -ahead};
    for (std::size_t i = 0; ears_ && i < kEarColumns; ++i)
        follow(placing.ears[i], placement.binaural ? placement.point * aim[i] : 0, node);
    if (placing.wide.stays_at(1)) return false;

    float* const sum = point_.data();
    float peak = 0;
    const float kept = was_placed ? 1 - block_seconds_ / kDownmixSeconds : 0;
    placing.channel_energy *= kept;
    std::fill_n(sum, frames_, 0.0f);
    for (std::uint32_t speaker = 0; speaker < count; ++speaker) {
        const float* const row = node.rows[speakers_.ring.channel[speaker]];
        adder_.add(row, 1, 1, sum);
        placing.channel_energy += kernels_.meter(row, frames_, peak);
    }
    const bool first_sound = placing.sum_energy * kept == 0;
    placing.sum_energy = placing.sum_energy * kept + kernels_.meter(sum, frames_, peak);
    const float scale =
        placing.sum_energy > placing.channel_energy ? std::sqrt(placing.channel_energy / placing.sum_energy) : 1;
    const float before = first_sound ? scale : placing.downmix;
    placing.downmix = scale;
    kernels_.ramp({before, scale - before, 0, 1 / float(frames_), 0, 0}, sum, sum, frames_);
    return true;
}

void BusGraph::place(const BusNode& node, const Glide& gain, const Destination& destination) noexcept {
    for (std::uint32_t speaker = 0; speaker < speakers_.ring.count; ++speaker) {
        const Glide& pan = node.placing.speakers[speaker];
        adder_.add(point_.data(), gain.before * pan.before, gain.after * pan.after,
                   destination.channels[speakers_.ring.channel[speaker]]);
    }
    if (!ears_) return;
    BinauralMixer::Aims aims{};
    for (std::size_t i = 0; i < kEarColumns; ++i) {
        aims.before[i] = &node.placing.ears[i].before;
        aims.after[i] = &node.placing.ears[i].after;
    }
    const MixInput input{point_.data(), 0, gain.before, gain.after};
    ears_->add(aims, {&input, 1});
    ears_->finish(*destination.tails, destination.channels[0], destination.channels[1]);
}

}  // namespace earful::detail
