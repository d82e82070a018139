// One shape of the bus graph. An edit works on a copy, so one that fails changes nothing.
#pragma once

#include <array>
#include <memory>
#include <memory_resource>
#include <optional>
#include <vector>

#include "dsp/bus_meter.hpp"
#include "handover/graph.hpp"
#include "scene/routing/buses.hpp"

namespace earful::detail {

/// A part that the game takes away stays in the graph until it has faded out.
struct Tenure {
    std::uint64_t first_plan = 0;
    std::uint64_t left_in_plan = 0;      // 0 while the game wants it
    std::uint64_t silent_from = kNever;  // a frame, known once the mixer has that plan

    [[nodiscard]] bool leaving() const noexcept { return left_in_plan != 0; }
    void leave(std::uint64_t plan) noexcept { left_in_plan = leaving() ? left_in_plan : plan; }
    void stay() noexcept { *this = {.first_plan = first_plan}; }
    /// It has faded out, or no plan ever had it.
    [[nodiscard]] bool over(std::uint64_t now) const noexcept {
        return left_in_plan == first_plan || now >= silent_from;
    }
};

/// The mixer reads only what `compile` makes, so the rest may change each frame.
class GraphLayout {
public:
    struct Node {
        std::uint32_t bus = kNone;  // kNone once the bus is removed
        std::shared_ptr<BusNode> state{};
        std::shared_ptr<BusMeter> meter{};
        Tenure tenure{};
        bool reserved = false;  // it keeps its buffer even with no effect, meter or link that needs one
        std::optional<Position> position{};
        float spread = 0;
        NodeControls controls{};               // the last ones planned
        std::optional<float> sent_muffling{};  // while planning: the most that anything sent to it needs
    };
    struct Insert {
        BusNode* node;
        std::shared_ptr<InsertedEffect> effect;
        BusNode* sidechain;
        Tenure tenure;
        EffectControls controls{};  // the game's, as last planned
        bool with_its_bus = false;  // it is leaving so, and stays in the path while the bus's output fades
    };
    struct Link {
        BusNode* from;
        BusNode* to;  // null is the engine's output
        bool is_send;
        float gain;
        std::shared_ptr<Glide> state;
        Tenure tenure;
        std::uint32_t from_bus = kNone, to_bus = kNone;  // set by `compile`
        bool only_for_snapshots = false;                 // a send that goes with the last snapshot that sets it

        /// None is for a send that the game itself does not want.
        void set_gain(std::optional<float> wanted) noexcept {
            gain = wanted.value_or(0);
            only_for_snapshots = !wanted;
        }
    };

    explicit GraphLayout(std::pmr::memory_resource* memory);
    /// The parts, and nothing that `compile` makes.
    void copy_parts(const GraphLayout& other);

    [[nodiscard]] Node* find(const BusNode* state) noexcept;
    /// Leaving or not.
    [[nodiscard]] Node* find(std::uint32_t bus) noexcept;
    [[nodiscard]] Link* find(const BusNode* from, const BusNode* to, bool is_send) noexcept;

    /// Gives each node an output to the nearest node above it, lets go of the nodes that nothing needs, drops what is
    /// over, and puts the rest in the order of mixing. Throws std::invalid_argument for a cycle or too many nodes.
    void compile(const Buses& buses, std::uint64_t plan, std::uint64_t now);

    // Once compiled.

    /// Null if the bus has no buffer.
    [[nodiscard]] Node* node_of(std::uint32_t bus) noexcept {
        return bus < node_of_bus_.size() ? node_of_bus_[bus] : nullptr;
    }
    [[nodiscard]] std::span<Link> links_of(const Node& node) noexcept;
    [[nodiscard]] std::span<Insert> inserts_of(const Node& node) noexcept;

    /// There is a set for each of the three plans, which share the shape. Each goes with the part of the same index.
    struct Controls {
        NodeControls* nodes;
        EffectControls* effects;
        float* link_gains;
    };
    [[nodiscard]] Controls controls(std::uint32_t plan_slot) noexcept;
    /// All but `memory` and `routes`.
    [[nodiscard]] PlannedGraph planned(std::uint32_t plan_slot) noexcept;

    std::pmr::vector<Node> nodes;
    std::pmr::vector<Insert> inserts;  // in order within each node
    std::pmr::vector<Link> links;

private:
    void choose_nodes(std::uint64_t plan);
    void index_buses(const Buses& buses);
    void connect_outputs(const Buses& buses, std::uint64_t plan);
    void drop_what_is_over(std::uint64_t now);
    void sort(const Buses& buses);
    void write_shape();

    std::pmr::memory_resource* memory_;
    std::pmr::vector<Node*> node_of_bus_;
    std::pmr::vector<GraphNode> graph_nodes_;
    std::pmr::vector<GraphEffect> graph_effects_;
    std::pmr::vector<GraphLink> graph_links_;
    std::pmr::vector<NodeControls> node_controls_;
    std::pmr::vector<EffectControls> effect_controls_;
    std::pmr::vector<float> link_gains_;
};

}  // namespace earful::detail
