#include "relay.hpp"

#include <cmath>
#include <utility>

#include "remote_mixer.hpp"
#include "scene/scene_state.hpp"

// The linker's: the module's static data lies between them.
extern "C" const std::byte __global_base[];
extern "C" const std::byte __data_end[];

namespace earful::web {
namespace {

using Urgency = Mirror::Urgency;

/// The worklet copies a parcel between two renders, so this bounds how late the second can be.
constexpr std::size_t kParcelBytes = 256 << 10;

UnmirroredVector<const Relay*>& relays() {
    static UnmirroredVector<const Relay*> all;
    return all;
}

const void* samples_of(const Clip& clip) noexcept { return detail::Source::of(clip, {}).samples; }

const std::byte* address_of(const void* object) noexcept { return static_cast<const std::byte*>(object); }

template <class Levels>
void add_levels(Levels& sum, const Levels& more) noexcept {
    if (more.frames == 0) return;
    const double share = double(more.frames) / double(sum.frames + more.frames);
    for (std::size_t channel = 0; channel < sum.peak.size(); ++channel) {
        const double before = sum.rms[channel];
        const double added = more.rms[channel];
        sum.peak[channel] = std::max(sum.peak[channel], more.peak[channel]);
        sum.rms[channel] = float(std::sqrt((1 - share) * before * before + share * added * added));
    }
    sum.frames += more.frames;
}

}  // namespace

Relay::Relay(Engine& engine)
    : scene_(detail::state_of(engine.scene())), remote_(std::make_unique<RemoteMixer>(engine)), mirror_(next_plan_) {
    relays().push_back(this);
}

Relay::~Relay() { std::erase(relays(), this); }

void Relay::after_update() noexcept {
    has_plan_ = true;
    next_plan_ = scene_.clock.plan();
}

void Relay::require(const Clip& clip) { mirror_.ask_for(samples_of(clip), Urgency::before_next_plan); }

bool Relay::send_ahead(const Clip& clip) {
    mirror_.ask_for(samples_of(clip), Urgency::background);
    return !mirror_.lacks(samples_of(clip));
}

bool Relay::has_more() const noexcept {
    return has_plan_ || mirror_.lacks_any(Urgency::before_next_plan) || mirror_.lacks_any(Urgency::background);
}

Relay::Parcel Relay::pack() {
    ranges_.clear();
    if (std::exchange(has_statics_, false)) ranges_.emplace_back(__global_base, __data_end);
    mirror_.take(Urgency::before_next_plan, kParcelBytes, ranges_);
    if (mirror_.lacks_any(Urgency::before_next_plan)) return {ranges_, nullptr, nullptr};

    mirror_.take(Urgency::background, kParcelBytes, ranges_);
    if (!has_plan_) return {ranges_, remote_.get(), nullptr};
    stage_plan();
    ranges_.emplace_back(staged_);
    has_plan_ = false;
    return {ranges_, remote_.get(), staged_.data()};
}

/// Everything that an update writes and the mixer reads. Each field is named, so that a new one does not compile here.
void Relay::stage_plan() {
    const auto stage = [&]<class T>(const T* first, std::size_t count) {
        if (count == 0) return;
        const Patch patch{address_of(first), count * sizeof(T)};
        staged_.insert(staged_.end(), address_of(&patch), address_of(&patch + 1));
        staged_.insert(staged_.end(), patch.address, patch.address + patch.size);
    };
    scene_.plans.refresh();
    const detail::Plan& plan = scene_.plans.latest();
    const auto& [number, glide_blocks, feeds_lfe, tracks, targets, streams, followers, high_pass_hz, any_high_pass,
                 graph] = plan;
    const auto& [memory, nodes, effects, links, node_controls, effect_controls, link_gains, routes, most_sends] = graph;
    // Vector kernels read on to the end of a group of lanes.
    const std::size_t lanes = detail::round_up(tracks.size(), 16);

    staged_.clear();
    stage(&plan, 1);
    stage(tracks.begin(), tracks.size());
    stage(followers.begin(), followers.size());
    for (std::uint32_t column = 0; column <= scene_.context.format.gain_columns(); ++column) {
        stage(targets[column], lanes);
    }
    if (any_high_pass) stage(high_pass_hz.data(), lanes);
    if (memory != nullptr) {
        const std::size_t effect_count = nodes.back().first_effect + nodes.back().effect_count;
        stage(node_controls, nodes.size());
        stage(effect_controls, effect_count);
        stage(link_gains, nodes.back().first_link + nodes.back().link_count);
        stage(routes, tracks.size());
        // An effect is made before it joins a bus, and only then points to its state.
        for (const detail::GraphEffect& insert : std::span(effects, effect_count)) {
            const Bytes effect = block_around(insert.effect->runner.effect().get());
            stage(effect.data(), effect.size());
        }
    }
    staged_.resize(staged_.size() + sizeof(Patch));
}

void Relay::take_report() {
    const RemoteMixer::Summary& summary = remote_->summary;
    auto& [clock, settled_plan, adoptions, cursors] = scene_.reports.draft();
    clock = summary.clock;
    settled_plan = summary.settled_plan;
    adoptions = summary.adoptions;
    cursors.resize(summary.cursors);
    std::copy_n(remote_->cursors.begin(), summary.cursors, cursors.begin());
    scene_.reports.publish();
    mirror_.settle(summary.settled_plan);

    add_levels(meters_, summary.meters);
    meters_.render_seconds += summary.meters.render_seconds;
    meters_.longest_render_seconds = std::max(meters_.longest_render_seconds, summary.meters.longest_render_seconds);

    ByAddress<BusMeters> metered;
    for (const auto& [meter, levels] : std::span(remote_->bus_readings.data(), summary.bus_readings)) {
        BusMeters& sum = metered[address_of(meter)] = bus_meters_[address_of(meter)];
        add_levels(sum, levels);
        sum.loudness = levels.loudness;
    }
    bus_meters_.swap(metered);
}

Meters Relay::read_meters() noexcept {
    if (meters_.frames > 0) meters_.load = meters_.render_seconds * scene_.config.sample_rate / double(meters_.frames);
    return std::exchange(meters_, {});
}

std::optional<BusMeters> Relay::read_meters(Bus bus) {
    const detail::GraphLayout::Node* const node = scene_.graph.node_of(scene_.buses.find(bus));
    if (node == nullptr || !node->meter) return std::nullopt;
    BusMeters& sum = bus_meters_[address_of(node->meter.get())];
    return std::exchange(sum, {.loudness = sum.loudness});
}

std::optional<float> Relay::reduction_db(const Compressor& compressor) noexcept {
    for (const Relay* const relay : relays()) {
        const RemoteMixer& remote = *relay->remote_;
        for (const auto& [reported, db] : std::span(remote.reductions.data(), remote.summary.reductions)) {
            if (reported == &compressor) return db;
        }
    }
    return std::nullopt;
}

}  // namespace earful::web
