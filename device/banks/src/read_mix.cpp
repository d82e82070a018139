// The keys of buses, ducks and snapshots.
#include "description.hpp"
#include "earful/effects.hpp"

namespace earful::detail::banks {
namespace {

/// Whether the effect has such a parameter is seen once the bus is known.
void read_snapshot_effect(const Node& table, std::size_t effect, SnapshotBusEntry& entry, Mistakes& mistakes) {
    const auto add = [&](const Node& node, const std::string& parameter) {
        if (expect(&node, Node::Kind::number, mistakes))
            entry.values.push_back({node.place(), effect, parameter, static_cast<float>(node.number)});
    };
    for (const Node& member : read_children(&table, Node::Kind::table, limits::kEffectParameters, mistakes)) {
        if (member.key != "bands") {
            add(member, member.key);
            continue;
        }
        std::size_t index = 0;
        for (const Node& band : read_children(&member, Node::Kind::list, limits::kEqualizerBands, mistakes)) {
            const std::string prefix = "bands[" + std::to_string(index++) + "].";
            for (const Node& field : read_children(&band, Node::Kind::table, limits::kEffectParameters, mistakes))
                add(field, prefix + field.key);
        }
    }
}

SnapshotBusEntry read_snapshot_bus(const Node& table, Mistakes& mistakes) {
    check_name(table, mistakes);
    SnapshotBusEntry entry{.bus = {table.key, table.place()}};
    Fields fields(table, mistakes);
    entry.def.gain = fields.gain();
    fields.number("pitch", entry.def.pitch, kPitchBounds);
    fields.number("cutoff_hz", entry.def.cutoff_hz, kCutoffBounds);
    entry.sends = fields.sends(limits::kBusSends);
    std::size_t index = 0;
    for (const Node& effect : read_children(fields.take("effects"), Node::Kind::list, limits::kBusEffects, mistakes))
        read_snapshot_effect(effect, index++, entry, mistakes);
    fields.finish("a bus in a snapshot");
    return entry;
}

}  // namespace

BusEntry read_bus(const Node& table, Mistakes& mistakes) {
    check_name(table, mistakes);
    BusEntry entry{.name = table.key, .place = table.place()};
    BusSettings& settings = entry.settings;
    Fields fields(table, mistakes);
    entry.parent = fields.reference("parent");
    if (entry.name == kMaster && !entry.parent.name.empty()) {
        mistakes.add(entry.parent.place, "the master bus has no parent");
        entry.parent = {};
    }
    settings.gain = fields.gain();
    fields.number("pitch", settings.pitch, kPitchBounds);
    fields.number("cutoff_hz", settings.cutoff_hz, kCutoffBounds);
    fields.flag("muted", settings.muted);
    fields.flag("metered", settings.metered);
    fields.flag("buffered", settings.buffered);
    const auto position = read_numbers(fields.take("position"), 3, "[x, y, z]", kCoordinateBounds, mistakes);
    if (!position.empty()) settings.position = Position{position[0], position[1], position[2]};
    fields.number("spread", settings.spread, kShareBounds);
    for (const Node& effect : read_children(fields.take("effects"), Node::Kind::list, limits::kBusEffects, mistakes))
        entry.effects.push_back(read_effect(effect, mistakes));
    entry.sends = fields.sends(limits::kBusSends);
    fields.finish("a bus");
    return entry;
}

DuckEntry read_duck(const Node& table, Mistakes& mistakes) {
    DuckEntry entry{.place = table.place(), .digest = table.digest};
    Fields fields(table, mistakes);
    entry.target = read_reference(fields.require("target"), mistakes);
    entry.by = read_reference(fields.require("by"), mistakes);
    fields.number("depth_db", entry.def.depth_db, {-120, 0});
    fields.number("attack", entry.def.attack, kSecondsBounds);
    fields.number("release", entry.def.release, kSecondsBounds);
    fields.number("threshold_db", entry.def.threshold_db, {.high = 80});
    fields.finish("a duck");
    return entry;
}

SnapshotEntry read_snapshot(const Node& table, Mistakes& mistakes) {
    check_name(table, mistakes);
    SnapshotEntry entry{.name = table.key, .place = table.place(), .digest = table.digest};
    for (const Node& bus : read_children(&table, Node::Kind::table, limits::kBuses, mistakes)) {
        if (bus.kind == Node::Kind::table) {
            entry.buses.push_back(read_snapshot_bus(bus, mistakes));
        } else {
            mistakes.add(bus.place(), "a snapshot's keys are buses, such as world = { gain = 0.5 }");
        }
    }
    return entry;
}

}  // namespace earful::detail::banks
