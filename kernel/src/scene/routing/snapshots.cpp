#include "scene/routing/snapshots.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "assets/curve_table.hpp"
#include "earful/detail/nearest.hpp"

namespace earful::detail {

void Snapshots::compile_bus(Record& record, const SnapshotBus& def) const {
    const std::uint32_t index = buses_.find(def.bus);
    if (index == kNone) reject("bus", "not a bus of this scene");
    const Bus bus = buses_.handle(index);
    const auto set = [&](const char* name, Overlay BusOverlays::*overlay, float value) {
        for (const Setting& old : record.settings) {
            if (old.bus == bus && old.overlay == overlay)
                reject(name, "it is set twice for " + buses_.quoted_name(index));
        }
        record.settings.push_back({bus, overlay, value});
    };
    if (def.gain) {
        require_within("gain", *def.gain, 0, limits::kGain);
        set("gain", &BusOverlays::gain, *def.gain);
    }
    if (def.cutoff_hz) {
        if (!(*def.cutoff_hz >= limits::kMinCutoffHz)) reject("cutoff_hz", "must be 10 or more", *def.cutoff_hz);
        set("cutoff_hz", &BusOverlays::muffling, muffling_of(*def.cutoff_hz));
    }
    if (def.pitch) {
        require_within("pitch", *def.pitch, limits::kMinPitch, limits::kMaxPitch);
        set("pitch", &BusOverlays::pitch_octaves, std::log2(*def.pitch));
    }
    for (const Send& send : def.sends) {
        const std::uint32_t target = buses_.find(send.bus);
        if (target == kNone) reject("sends", "one is to no bus of this scene");
        require_within("a send's gain", send.gain, 0, limits::kGain);
        for (const SendLevel& old : record.sends) {
            if (old.bus == bus && old.target == buses_.handle(target))
                reject("sends", "there are two to " + buses_.quoted_name(target));
        }
        record.sends.push_back({bus, buses_.handle(target), send.gain});
    }
}

void Snapshots::compile_parameter(Record& record, const SnapshotParameter& def) const {
    if (!def.effect) reject("effect", "it is null");
    if (graph_.insert_of(*def.effect) == nullptr)
        reject("effect", "this " + std::string(def.effect->name()) + " is on no bus of this scene");
    const std::uint32_t index = def.effect->check(def.parameter, def.value);
    for (const ParameterValue& old : record.parameters) {
        if (old.effect == def.effect.get() && old.index == index) reject(def.parameter, "it is set twice");
    }
    record.parameters.push_back({def.effect, def.effect.get(), index, def.value});
}

Snapshot Snapshots::add(std::string_view name, const SnapshotDef& def) {
    if (name.empty()) reject("name", "a snapshot needs one");
    if (std::ranges::any_of(records_, [&](const Record& old) { return old.name == name; }))
        reject("name", "there is already a snapshot called '" + std::string(name) + "'");
    if (records_.size() == limits::kSnapshots)
        reject("snapshot", "a scene holds at most " + std::to_string(limits::kSnapshots));

    if (records_.size() == records_.capacity()) records_.reserve(2 * records_.size() + 1);
    Record record = compile({last_id_ + 1}, name, def);
    exchange_sends(record.handle, record.sends);
    records_.push_back(std::move(record));
    return {++last_id_};
}

void Snapshots::replace(Snapshot snapshot, const SnapshotDef& def) {
    const std::size_t index = find(snapshot);
    if (index == records_.size()) reject("snapshot", "not a snapshot of this scene");
    Record& record = records_[index];
    Record compiled = compile(snapshot, record.name, def);
    exchange_sends(snapshot, compiled.sends);
    clear_overlays(record);
    record.settings.swap(compiled.settings);
    record.sends.swap(compiled.sends);
    record.parameters.swap(compiled.parameters);
    moving_ = true;
}

Snapshots::Record Snapshots::compile(Snapshot handle, std::string_view name, const SnapshotDef& def) const {
    Record record{handle, std::pmr::string(name, memory_), std::pmr::vector<Setting>(memory_),
                  std::pmr::vector<SendLevel>(memory_), std::pmr::vector<ParameterValue>(memory_)};
    for (const SnapshotBus& bus : def.buses) compile_bus(record, bus);
    for (const SnapshotParameter& parameter : def.parameters) compile_parameter(record, parameter);
    return record;
}

void Snapshots::exchange_sends(Snapshot snapshot, std::span<const SendLevel> wanted) {
    std::span<const SendLevel> old;
    if (const std::size_t index = find(snapshot); index < records_.size()) old = records_[index].sends;
    if (old.empty() && wanted.empty()) return;
    AudioGraph::Edit edit(graph_, "sends");
    for (const SendLevel& send : old) {
        const GraphLayout::Link* const link = graph_.send(buses_.find(send.bus), buses_.find(send.target));
        if (link != nullptr && link->only_for_snapshots && !sets_send(send.bus, send.target, snapshot))
            edit.remove_send(link->from_bus, link->to_bus);
    }
    for (const SendLevel& send : wanted) edit.add_send(buses_.find(send.bus), buses_.find(send.target), {});
    edit.apply();
}

bool Snapshots::remove(Snapshot snapshot) {
    const std::size_t index = find(snapshot);
    if (index == records_.size()) return false;
    exchange_sends(snapshot, {});
    clear_overlays(records_[index]);
    records_.erase(records_.begin() + std::ptrdiff_t(index));
    moving_ = true;
    return true;
}

Snapshot Snapshots::named(std::string_view name) const {
    std::vector<std::string_view> names;
    for (const Record& record : records_) {
        if (record.name == name) return record.handle;
        names.emplace_back(record.name);
    }
    const std::string hint = nearest_names(name, names);
    throw std::out_of_range("there is no snapshot called '" + std::string(name) + (hint.empty() ? "'" : "'; " + hint));
}

bool Snapshots::sets_send(Bus bus, Bus target, Snapshot except) const noexcept {
    return std::ranges::any_of(records_, [&](const Record& record) {
        return record.handle != except && std::ranges::any_of(record.sends, [&](const SendLevel& send) {
                   return send.bus == bus && send.target == target;
               });
    });
}

/// The count of records if there is none.
std::size_t Snapshots::find(Snapshot snapshot) const noexcept {
    const auto found = std::ranges::lower_bound(records_, snapshot.id, {}, [](const Record& r) { return r.handle.id; });
    return found != records_.end() && found->handle == snapshot ? std::size_t(found - records_.begin())
                                                                : records_.size();
}

bool Snapshots::fade(Snapshot snapshot, float weight, double seconds) noexcept {
    const std::size_t index = find(snapshot);
    if (index == records_.size()) return false;
    Record& record = records_[index];
    // A game may ask for the same fade each frame, and it must still arrive.
    if (weight == record.target && seconds == record.seconds) return true;
    record.from = record.weight;
    if (seconds == 0) record.weight = weight;
    record.target = weight;
    record.seconds = seconds;
    record.elapsed = 0;
    moving_ = true;
    return true;
}

std::optional<SnapshotInfo> Snapshots::info(Snapshot snapshot) const noexcept {
    const std::size_t index = find(snapshot);
    if (index == records_.size()) return std::nullopt;
    return SnapshotInfo{records_[index].name, records_[index].weight, records_[index].target};
}

void Snapshots::clear_overlays(const Record& record) noexcept {
    for (const Setting& setting : record.settings) {
        if (const std::uint32_t bus = buses_.find(setting.bus); bus != kNone) buses_.overlays(bus) = {};
    }
}

void Snapshots::update(double dt) noexcept {
    constexpr double kRounding = 1e-9;  // so that sixty sixtieths make a second
    if (!std::exchange(moving_, false)) return;
    for (Record& record : records_) {
        record.elapsed += dt;
        const bool over = record.elapsed + kRounding >= record.seconds;
        record.weight =
            over ? record.target : std::lerp(record.from, record.target, float(record.elapsed / record.seconds));
        moving_ = moving_ || record.weight != record.target;
        clear_overlays(record);
    }
    for (const Record& record : records_) {
        if (record.weight == 0) continue;
        for (const Setting& setting : record.settings) {
            if (const std::uint32_t bus = buses_.find(setting.bus); bus != kNone)
                (buses_.overlays(bus).*setting.overlay).move_toward(setting.value, record.weight);
        }
    }
}

void Snapshots::apply(GraphLayout& layout, const GraphLayout::Controls& controls) const noexcept {
    for (const Record& record : records_) {
        if (record.weight == 0) continue;
        for (const SendLevel& send : record.sends) {
            const GraphLayout::Link* const link = graph_.send(buses_.find(send.bus), buses_.find(send.target));
            if (link == nullptr) continue;
            float& gain = controls.link_gains[link - layout.links.data()];
            gain = std::lerp(gain, send.gain, record.weight);
        }
        for (const ParameterValue& parameter : record.parameters) {
            const GraphLayout::Insert* const insert =
                parameter.keeper.expired() ? nullptr : graph_.insert_of(*parameter.effect);
            if (insert == nullptr) continue;
            float& value = controls.effects[insert - layout.inserts.data()].values[parameter.index];
            value = parameter.effect->parameters()[parameter.index].between(value, parameter.value, record.weight);
        }
    }
}

}  // namespace earful::detail
