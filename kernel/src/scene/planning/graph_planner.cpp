#include "scene/planning/graph_planner.hpp"

#include <algorithm>
#include <cmath>

#include "assets/curve_table.hpp"

namespace earful::detail {
namespace {

constexpr float kLoudestRoute = 1e9f;  // keeps the mix finite whatever gains are multiplied together
/// Nearer than this, a placed bus widens, so that it does not flip from side to side as the listener walks through it.
constexpr float kPlacedRadius = 1;

}  // namespace

GraphPlanner::GraphPlanner(const SceneContext& context, const EmitterPool& pool, const SoundTable& sounds,
                           const GroupTable& groups, const Listeners& listeners, const Headphones& headphones,
                           const VoiceTable& voices, const Buses& buses, const Routing& routing,
                           const Perception& perception, const Swarms& swarms, AudioGraph& graph,
                           const EmitterSends& emitter_sends, const Snapshots& snapshots)
    : context_(context),
      pool_(pool),
      sounds_(sounds),
      groups_(groups),
      listeners_(listeners),
      headphones_(headphones),
      voices_(voices),
      buses_(buses),
      routing_(routing),
      perception_(perception),
      swarms_(swarms),
      graph_(graph),
      emitter_sends_(emitter_sends),
      snapshots_(snapshots),
      paths_(buses, graph) {}

void GraphPlanner::write(Plan& plan, std::uint32_t slot) noexcept {
    if (!graph_.begin_plan(plan, slot)) return;
    GraphLayout& layout = graph_.layout();
    const GraphLayout::Controls controls = layout.controls(slot);
    paths_.forget();
    plan_number_ = plan.number;
    measure_args_ = perception_.measure_args(false);
    for (GraphLayout::Node& node : layout.nodes) node.sent_muffling.reset();

    for (const AssignedVoice& voice : voices_) route_voice(plan, voice, graph_.routes(slot) + voice.first_track);
    plan_effects(controls);
    std::ranges::transform(layout.links, controls.link_gains, &GraphLayout::Link::gain);
    snapshots_.apply(layout, controls);
    plan_links(controls);
    plan_nodes(controls);
}

/// A voice is ranked, and has been panned, with the gain of every bus. It is mixed with those below its node.
void GraphPlanner::work_out(SharedRoute& shared, std::uint32_t sound, std::uint32_t bus) noexcept {
    const float all_buses = buses_.effective()[bus].gain;
    const BusPaths::Path& path = paths_.upward(bus);
    const CompiledSound& compiled = sounds_[sound];
    const CurveView& occlusion = compiled.falloff.occlusion_gain;
    shared.plan = plan_number_;
    shared.sound = sound;
    shared.bus = bus;
    shared.without_buses = all_buses > 0 ? 1 / std::max(all_buses, 1 / kLoudestRoute / kLoudestRoute) : 0;
    shared.scale = std::min(path.gain * shared.without_buses, kLoudestRoute * kLoudestRoute);
    shared.send_rolloff = compiled.send_rolloff;
    shared.loudness_is_distance = !compiled.falloff.has_cone && scalar::evaluate(occlusion, 0) == 1;
    shared.route.node = path.node != nullptr ? path.node->state.get() : nullptr;
    shared.route.send_count = 0;
    for (const Send& send : compiled.sends) add_send(shared.route, bus, {send.bus, send.gain * shared.without_buses});
}

/// What turns the voice's distance gain into that gain to the power of its sound's `send_rolloff`.
inline float GraphPlanner::send_distance_factor(Row row, const SharedRoute& shared) const noexcept {
    if (shared.send_rolloff == 1 || pool_.has(row, kNoPosition)) return 1;
    float loss = 0;  // one over the distance gain
    if (shared.loudness_is_distance && !pool_.has(row, kSwarmVoice | kLayer | kOverridden | kPropagated)) [[likely]] {
        const float occlusion = pool_.blocked[row] == 0 ? 1 : scalar::occlusion_gain(measure_args_, row);
        loss = pool_.peak_gain(row) * occlusion / pool_.loudness[row];
    } else {
        const SwarmState* const swarm = swarms_.find(row);
        loss = 1 / (swarm != nullptr ? swarm->gain() : perception_.perceive(measure_args_, row).loudest.distance_gain);
    }
    if (!(loss < kLoudestRoute * kLoudestRoute)) return 0;
    return shared.send_rolloff == 0.5f ? std::sqrt(loss) : std::pow(loss, 1 - shared.send_rolloff);
}

inline void GraphPlanner::route_voice(Plan& plan, const AssignedVoice& voice, TrackRoute* routes) noexcept {
    const std::uint32_t bus = routing_.bus_index(voice.row);
    SharedRoute& shared = shared_routes_[voice.sound % shared_routes_.size()];
    if (shared.plan != plan_number_ || shared.sound != voice.sound || shared.bus != bus)
        work_out(shared, voice.sound, bus);
    for (std::uint32_t column = 0; shared.route.node != nullptr && column < context_.format.gain_columns(); ++column) {
        float* const gains = plan.targets[column] + voice.first_track;
        for (std::uint32_t track = 0; track < voice.tracks; ++track)
            gains[track] = std::clamp(gains[track] * shared.scale, -kLoudestRoute, kLoudestRoute);
    }

    TrackRoute& first = routes[0];
    const bool by_channel = pool_.has(voice.row, kNoPosition);
    first.node = shared.route.node;
    first.channels = std::uint8_t(by_channel ? voice.tracks : 1);
    first.channel = 0;
    first.send_count = 0;
    if (voice.propagated != nullptr || emitter_sends_.of(groups_.owner(voice.row)).count > 0) [[unlikely]] {
        plan_own_sends(voice, shared, first);
    } else if (shared.route.send_count > 0) {
        const float gain = voice.gain * send_distance_factor(voice.row, shared);
        for (const TrackRoute::Send& send : std::span(shared.route.sends.data(), shared.route.send_count))
            first.sends[first.send_count++] = {send.target, std::min(send.gain * gain, kLoudestRoute)};
    }
    plan.graph.most_sends = std::max(plan.graph.most_sends, first.send_count);
    // A swarm's further tracks are the same sound for other speakers, so they send nothing more.
    for (std::uint32_t track = 1; track < voice.tracks; ++track) {
        routes[track] = first;
        routes[track].channel = std::uint8_t(track);
        if (!by_channel) routes[track].send_count = 0;
    }
}

/// An emitter's send replaces its sound's to the same bus.
void GraphPlanner::plan_own_sends(const AssignedVoice& voice, const SharedRoute& shared, TrackRoute& route) noexcept {
    const std::uint32_t bus = shared.bus;
    const float gain = voice.gain * shared.without_buses;
    if (voice.propagated != nullptr) {
        for (const auto& [target, fed] : voice.propagated->feeds) {
            if (fed > 0) add_send(route, bus, {target, fed * gain * voice.propagated->feed_factor});
        }
    }
    const std::span<const Send> of_sound = sounds_[voice.sound].sends;
    const SendList& own = emitter_sends_.of(groups_.owner(voice.row));
    if (of_sound.empty() && own.count == 0) return;
    const float sent = gain * send_distance_factor(voice.row, shared);
    for (const Send& send : own) add_send(route, bus, {send.bus, send.gain * sent});
    for (const Send& send : of_sound) {
        if (own.to(send.bus) == nullptr) add_send(route, bus, {send.bus, send.gain * sent});
    }
}

/// From a voice on `bus`. A send that is silent, or whose bus has been removed, costs the mixer nothing.
void GraphPlanner::add_send(TrackRoute& route, std::uint32_t bus, const Send& send) noexcept {
    const std::uint32_t target = buses_.find(send.bus);
    if (graph_.node_of(target) == nullptr) return;
    const BusPaths::Path& path = paths_.across(bus, target);
    const float gain = std::min(std::min(send.gain, kLoudestRoute * kLoudestRoute) * path.gain, kLoudestRoute);
    if (!(gain > 0)) return;
    path.node->sent_muffling = std::max(path.node->sent_muffling.value_or(0), path.muffling);
    for (TrackRoute::Send& old : std::span(route.sends.data(), route.send_count)) {
        if (old.target != path.node->state.get()) continue;
        old.gain += gain;
        return;
    }
    if (route.send_count < kTrackSends) route.sends[route.send_count++] = {path.node->state.get(), gain};
}

void GraphPlanner::plan_effects(const GraphLayout::Controls& controls) const noexcept {
    EffectControls* next = controls.effects;
    for (GraphLayout::Insert& insert : graph_.layout().inserts) {
        if (!insert.tenure.leaving()) {
            insert.controls = insert.effect->runner.controls();
        } else if (!insert.with_its_bus) {
            insert.controls.bypass = true;
        }
        *next++ = insert.controls;
    }
}

/// Each link's own gain is in place. This adds the buses that it passes through.
void GraphPlanner::plan_links(const GraphLayout::Controls& controls) noexcept {
    float* next = controls.link_gains;
    for (const GraphLayout::Link& link : graph_.layout().links) {
        float& gain = *next++;
        if (link.tenure.leaving()) {
            gain = 0;
            continue;
        }
        const std::uint32_t above = buses_.above(link.from_bus);
        const BusPaths::Path& path = link.is_send ? paths_.across(above, link.to_bus) : paths_.upward(above);
        gain = std::min(gain * path.gain, kLoudestRoute);
        if (link.is_send && gain > 0)
            path.node->sent_muffling = std::max(path.node->sent_muffling.value_or(0), path.muffling);
    }
}

void GraphPlanner::plan_nodes(const GraphLayout::Controls& controls) const noexcept {
    const float always_open = octaves_below_open(context_.format.open_cutoff_hz());
    NodeControls* next = controls.nodes;
    for (GraphLayout::Node& node : graph_.layout().nodes) {
        if (node.bus != kNone) {
            node.controls.fader = std::min(buses_.own_gain(node.bus), limits::kGain);
            node.controls.placement = node.position ? placement(*node.position, node.spread) : BusPlacement{};
        }
        // With nothing sent the filter stays as it was, for the sends that are fading out.
        if (node.sent_muffling) node.controls.sent_octaves = std::max(*node.sent_muffling - always_open, 0.0f);
        *next++ = node.controls;
    }
}

/// Each listener counts by the inverse square of its distance, as it would for a voice.
BusPlacement GraphPlanner::placement(const Position& position, float spread) const noexcept {
    const Listeners::Nearest nearest = listeners_.nearest(position);
    const float point = (1 - spread) * std::min(nearest.distance / kPlacedRadius, 1.0f);
    if (point == 0) return {};
    // The two parts are as alike as one channel is to the sum of all, which says how their powers add up.
    const SpeakerRing& ring = context_.speakers.ring;
    const float wide = 1 - point;
    const float scale = 1 / std::sqrt(point * point + wide * wide + 2 * point * wide / std::sqrt(float(ring.count)));
    BusPlacement placed{.wide = wide * scale, .point = point * scale, .binaural = headphones_.on()};

    std::array<scalar::Triple, limits::kListeners> offsets{};
    std::array<float, limits::kListeners> shares{};
    float sum = 0;
    for (std::uint32_t i = 0; i < listeners_.count(); ++i) {
        const Position from = listeners_.position(i);
        offsets[i] = {float(position.x - from.x), float(position.y - from.y), float(position.z - from.z)};
        const float nearness = nearest.distance / scalar::length(offsets[i]);
        shares[i] = nearness * nearness;
        sum += shares[i];
    }
    const float zero = 0;
    const float one = 1;
    float side = 0;
    for (std::uint32_t i = 0; i < listeners_.count(); ++i) {
        const float share = shares[i] / sum;
        PanArgs args{&offsets[i][0],
                     &offsets[i][1],
                     &offsets[i][2],
                     &zero,
                     &one,
                     &placed.point,
                     &share,
                     {},
                     &side,
                     &listeners_.poses()[i],
                     &ring,
                     i == 0,
                     i + 1 == listeners_.count()};
        for (std::uint32_t speaker = 0; speaker < ring.count; ++speaker)
            args.gains[speaker] = &placed.speakers[speaker];
        scalar::pan(args, 1);

        const ListenerPose& pose = listeners_.poses()[i];
        const std::array axes{pose.right, pose.up, pose.forward};
        for (std::size_t axis = 0; axis < axes.size(); ++axis)
            placed.direction[axis] += share * scalar::dot(offsets[i].data(), axes[axis]) / scalar::length(offsets[i]);
    }
    return placed;
}

}  // namespace earful::detail
