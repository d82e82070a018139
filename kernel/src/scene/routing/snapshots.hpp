// Snapshots never change what the game has set. Each update lays them over it, so they undo exactly.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "earful/snapshot.hpp"
#include "scene/routing/audio_graph.hpp"

namespace earful::detail {

class Snapshots {
public:
    Snapshots(std::pmr::memory_resource* memory, Buses& buses, AudioGraph& graph)
        : memory_(memory), buses_(buses), graph_(graph), records_(memory) {}

    // Set-up. These throw std::invalid_argument, and then change nothing.

    Snapshot add(std::string_view name, const SnapshotDef& def);
    void replace(Snapshot snapshot, const SnapshotDef& def);
    bool remove(Snapshot snapshot);
    /// Throws std::out_of_range, with the nearest names.
    [[nodiscard]] Snapshot named(std::string_view name) const;
    [[nodiscard]] bool sets_send(Bus bus, Bus target, Snapshot except = {}) const noexcept;

    // Per-frame.

    bool fade(Snapshot snapshot, float weight, double seconds) noexcept;
    [[nodiscard]] std::optional<SnapshotInfo> info(Snapshot snapshot) const noexcept;
    /// Moves the weights, and passes their part of each bus's gain, cutoff and pitch to the tree.
    void update(double dt) noexcept;
    /// Moves the gains of sends and the parameters of effects, which hold the game's own values.
    void apply(GraphLayout& layout, const GraphLayout::Controls& controls) const noexcept;

private:
    struct Setting {
        Bus bus;
        Overlay BusOverlays::*overlay;
        float value;
    };
    struct SendLevel {
        Bus bus, target;
        float gain;
    };
    struct ParameterValue {
        std::weak_ptr<Effect> keeper;  // once it has expired, another effect may have that address
        const Effect* effect;
        std::uint32_t index;
        float value;
    };
    struct Record {
        Snapshot handle;
        std::pmr::string name;
        std::pmr::vector<Setting> settings;
        std::pmr::vector<SendLevel> sends;
        std::pmr::vector<ParameterValue> parameters;
        float weight = 0, from = 0, target = 0;
        double seconds = 0, elapsed = 0;  // of its fade
    };

    [[nodiscard]] Record compile(Snapshot handle, std::string_view name, const SnapshotDef& def) const;
    /// Takes away the sends that are there only for that snapshot as it is now, and adds these.
    void exchange_sends(Snapshot snapshot, std::span<const SendLevel> wanted);
    void compile_bus(Record& record, const SnapshotBus& def) const;
    void compile_parameter(Record& record, const SnapshotParameter& def) const;
    [[nodiscard]] std::size_t find(Snapshot snapshot) const noexcept;
    void clear_overlays(const Record& record) noexcept;

    std::pmr::memory_resource* const memory_;
    Buses& buses_;
    AudioGraph& graph_;
    std::pmr::vector<Record> records_;  // in the order of their adding, and so of their ids
    std::uint64_t last_id_ = 0;
    bool moving_ = false;
};

}  // namespace earful::detail
