// Effects, sends, places, meters and snapshots.
#include <algorithm>

#include "scene/api/arguments.hpp"
#include "scene/scene_state.hpp"

namespace earful {

using namespace detail;

namespace {

constexpr const char* kNoGraphWithBackend =
    "an engine with a Backend mixes no audio, so it has no sends or placed buses";

/// Starts a set-up call.
std::uint32_t bus_to_edit(SceneState& s, Bus bus, const char* name) {
    s.refusals.require_idle();
    const std::uint32_t index = s.buses.find(bus);
    if (index == kNone) reject(name, "not a bus of this scene");
    return index;
}

/// Whether any sound that the emitter plays has a send to the bus.
bool sound_sends_to(const SceneState& s, Row row, Bus bus) noexcept {
    bool found = false;
    s.groups.for_each_part(row, [&](Row part) {
        if (s.pool.has(part, kGroup)) return;
        const auto& sends = s.sounds[s.pool.sound_of(part)].sends;
        found = found || std::ranges::find(sends, bus, &Send::bus) != sends.end();
    });
    return found;
}

/// The most that any of its voices would have, with its own.
std::uint32_t sends_of_a_voice(const SceneState& s, Row row, const SendList& own) noexcept {
    const auto heard = std::uint32_t(std::ranges::count_if(own, [](const Send& send) { return send.gain > 0; }));
    std::uint32_t most = heard;
    s.groups.for_each_part(row, [&](Row part) {
        if (s.pool.has(part, kGroup)) return;
        const auto others = std::ranges::count_if(s.sounds[s.pool.sound_of(part)].sends, [&](const Send& send) {
            return own.to(send.bus) == nullptr && s.buses.find(send.bus) != kNone;
        });
        most = std::max(most, heard + std::uint32_t(others));
    });
    return most;
}

}  // namespace

void Scene::set_effects(Bus bus, const Effects& effects) {
    const std::uint32_t index = bus_to_edit(state_, bus, "bus");
    if (effects.empty() && state_.graph.node_of(index) == nullptr) return;
    AudioGraph::Edit edit(state_.graph, "effects");
    edit.set_effects(index, effects);
    edit.apply();
}

Effects Scene::effects(Bus bus) const {
    Effects found;
    if (const GraphLayout::Node* const node = state_.graph.node_of(state_.buses.find(bus))) {
        for (const GraphLayout::Insert& insert : state_.graph.layout().inserts_of(*node)) {
            if (!insert.tenure.leaving()) found.push_back(insert.effect->runner.effect());
        }
    }
    return found;
}

void Scene::reserve_buffer(Bus bus) {
    const std::uint32_t index = bus_to_edit(state_, bus, "bus");
    state_.graph.reserve_buffers({&index, 1}, "bus");
}

void Scene::set_metered(Bus bus, bool metered) {
    const std::uint32_t index = bus_to_edit(state_, bus, "bus");
    const GraphLayout::Node* const node = state_.graph.node_of(index);
    if (metered == (node != nullptr && node->meter)) return;
    AudioGraph::Edit edit(state_.graph, "metered");
    edit.set_metered(index, metered);
    edit.apply();
}

std::optional<BusMeters> Scene::read_meters(Bus bus) noexcept {
    const GraphLayout::Node* const node = state_.graph.node_of(state_.buses.find(bus));
    if (node == nullptr || !node->meter) return std::nullopt;
    return node->meter->read();
}

void Scene::add_send(Bus bus, Bus target, float gain) {
    const std::uint32_t from = bus_to_edit(state_, bus, "bus");
    const std::uint32_t to = bus_to_edit(state_, target, "target");
    require_within("gain", gain, 0, limits::kGain);
    if (GraphLayout::Link* const link = state_.graph.send(from, to)) {
        link->set_gain(gain);
        return;
    }
    AudioGraph::Edit edit(state_.graph, "sends");
    edit.add_send(from, to, gain);
    edit.apply();
}

bool Scene::remove_send(Bus bus, Bus target) {
    SceneState& s = state_;
    s.refusals.require_idle();
    const std::uint32_t from = s.buses.find(bus);
    const std::uint32_t to = s.buses.find(target);
    GraphLayout::Link* const link = s.graph.send(from, to);
    if (link == nullptr) return false;
    if (s.snapshots.sets_send(s.buses.handle(from), s.buses.handle(to))) {
        link->set_gain(std::nullopt);
        return true;
    }
    AudioGraph::Edit edit(s.graph, "sends");
    edit.remove_send(from, to);
    edit.apply();
    return true;
}

bool Scene::set_send(Bus bus, Bus target, float gain) noexcept {
    SceneState& s = state_;
    if (!valid_gain(gain)) return s.refusals.bad_value(kBadGain);
    const std::uint32_t from = s.buses.find(bus);
    const std::uint32_t to = s.buses.find(target);
    if (!s.refusals.idle() || from == kNone || to == kNone) return false;
    if (s.backend) return s.refusals.bad_value(kNoGraphWithBackend);
    GraphLayout::Link* const link = s.graph.send(from, to);
    if (link == nullptr) return s.refusals.bad_value("target: the bus has no send to it; make one with add_send");
    link->set_gain(gain);
    return true;
}

bool Scene::set_send(Emitter emitter, Bus target, float gain) noexcept {
    SceneState& s = state_;
    if (!valid_gain(gain)) return s.refusals.bad_value(kBadGain);
    const Row row = s.edits.find(emitter);
    const std::uint32_t to = s.buses.find(target);
    if (row == kNone || to == kNone) return false;
    if (s.sounds[s.pool.sound_of(row)].scatter)
        return s.refusals.bad_value("sends: a scatter's spawns have those of their sound");
    if (s.backend) return s.refusals.bad_value(kNoGraphWithBackend);
    GraphLayout::Node* const node = s.graph.node_of(to);
    if (node == nullptr)
        return gain == 0 ||
               s.refusals.bad_value("target: the bus has no buffer; give it an effect, or call reserve_buffer");

    constexpr const char* kTooMany = "sends: a voice has at most 4, with its sound's";
    static_assert(limits::kVoiceSends == 4 && limits::kSendingEmitters == 65'535);
    const Bus bus = s.buses.handle(to);
    SendList list;
    for (const Send& send : s.emitter_sends.of(row)) {
        if (send.bus != bus && s.buses.find(send.bus) != kNone) list.sends[list.count++] = send;
    }
    if (gain > 0 || sound_sends_to(s, row, bus)) {  // a silent send is kept only to turn off the sound's
        if (list.count == limits::kVoiceSends) return s.refusals.bad_value(kTooMany);
        list.sends[list.count++] = {bus, gain};
    }
    if (gain > 0 && sends_of_a_voice(s, row, list) > limits::kVoiceSends) return s.refusals.bad_value(kTooMany);
    if (!s.emitter_sends.set(row, list))
        return s.refusals.refuse(Refusal::Kind::no_room, "sends: at most 65535 emitters can have their own at once");
    node->reserved = node->reserved || gain > 0;
    return true;
}

std::vector<Send> Scene::sends(Bus bus) const {
    std::vector<Send> found;
    if (const GraphLayout::Node* const node = state_.graph.node_of(state_.buses.find(bus))) {
        for (const GraphLayout::Link& link : state_.graph.layout().links_of(*node)) {
            if (link.is_send && !link.tenure.leaving()) found.push_back({state_.buses.handle(link.to_bus), link.gain});
        }
    }
    return found;
}

std::vector<Send> Scene::sends(Emitter emitter) const {
    const SceneState& s = state_;
    const Row row = s.pool.find(emitter);
    if (row == kNone) return {};
    const SendList& own = s.emitter_sends.of(row);
    std::vector<Send> found(own.begin(), own.end());
    for (const Send& send : s.sounds[s.groups.played_sound(row)].sends) {
        if (own.to(send.bus) == nullptr) found.push_back(send);
    }
    std::erase_if(found, [&](const Send& send) { return s.buses.find(send.bus) == kNone; });
    return found;
}

bool Scene::set_placement(Bus bus, const std::optional<Position>& position, float spread) noexcept {
    SceneState& s = state_;
    if (position && !valid(*position)) return s.refusals.bad_value(kBadPosition);
    if (!within(spread, 0, 1)) return s.refusals.bad_value("spread must be from 0 to 1");
    const std::uint32_t index = s.buses.find(bus);
    if (!s.refusals.idle() || index == kNone) return false;
    GraphLayout::Node* const node = s.graph.node_of(index);
    if (node == nullptr) {
        if (!position && spread == 0) return true;
        return s.refusals.bad_value(s.backend ? kNoGraphWithBackend
                                              : "bus: it has no buffer; give it an effect, or call reserve_buffer");
    }
    node->position = position;
    node->spread = spread;
    return true;
}

Snapshot Scene::add_snapshot(std::string_view name, const SnapshotDef& def) {
    state_.refusals.require_idle();
    return state_.snapshots.add(name, def);
}

void Scene::update_snapshot(Snapshot snapshot, const SnapshotDef& def) {
    state_.refusals.require_idle();
    state_.snapshots.replace(snapshot, def);
}

bool Scene::remove_snapshot(Snapshot snapshot) {
    state_.refusals.require_idle();
    return state_.snapshots.remove(snapshot);
}

Snapshot Scene::snapshot(std::string_view name) const { return state_.snapshots.named(name); }

bool Scene::fade_to(Snapshot snapshot, float weight, double seconds) noexcept {
    if (!within(weight, 0, 1)) return state_.refusals.bad_value("weight must be from 0 to 1");
    if (!valid_fade(seconds)) return state_.refusals.bad_value(kBadSeconds);
    return state_.refusals.idle() && state_.snapshots.fade(snapshot, weight, seconds);
}

std::optional<SnapshotInfo> Scene::info(Snapshot snapshot) const noexcept { return state_.snapshots.info(snapshot); }

}  // namespace earful
