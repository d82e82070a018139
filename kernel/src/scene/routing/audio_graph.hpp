// The buses that carry audio: which have buffers, their effects, sends, places and meters.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "earful/bus.hpp"
#include "earful/effect.hpp"
#include "earful/engine.hpp"
#include "handover/plan.hpp"
#include "scene/clock.hpp"
#include "scene/routing/emitter_sends.hpp"
#include "scene/routing/graph_layout.hpp"

namespace earful::detail {

/// Buses are given by index. Set-up calls throw std::invalid_argument, and then change nothing.
class AudioGraph {
public:
    AudioGraph(const EngineConfig& config, const Format& format, const Clock& clock, const Buses& buses,
               EmitterSends& emitter_sends);

    /// Changes to a copy of the graph, which takes its place at `commit`.
    class Edit {
    public:
        /// `what` is named if the engine has a backend, which has no graph.
        Edit(AudioGraph& graph, const char* what);

        void set_effects(std::uint32_t bus, std::span<const std::shared_ptr<Effect>> effects);
        void reserve_buffer(std::uint32_t bus);
        void set_metered(std::uint32_t bus, bool metered);
        /// No gain is for a snapshot: a send that is already there keeps its own, and a new one is silent.
        void add_send(std::uint32_t bus, std::uint32_t target, std::optional<float> gain);
        void remove_send(std::uint32_t bus, std::uint32_t target);
        /// With those below it, while they are still in the tree.
        void remove_bus(std::uint32_t bus);

        /// All that can fail. It is the last change to the edit.
        void prepare();
        void commit() noexcept;
        void apply() {
            prepare();
            commit();
        }

    private:
        GraphLayout::Node& node_for(std::uint32_t bus);
        GraphLayout::Insert insert_for(BusNode* node, const std::shared_ptr<Effect>& effect);

        AudioGraph& graph_;
        std::shared_ptr<GraphLayout> draft_;
    };

    /// For good. If they all have one already, nothing is rebuilt. If `along` throws, nothing changes.
    void reserve_buffers(
        std::span<const std::uint32_t> buses, const char* what, const std::function<void()>& along = [] {});
    /// Frees the parts that have faded out and the layouts that the mixer has let go of.
    void release();

    // Per-frame.

    /// Writes the graph's part of the plan but for its controls and routes, and says whether there is a graph.
    bool begin_plan(Plan& plan, std::uint32_t plan_slot) noexcept;
    [[nodiscard]] TrackRoute* routes(std::uint32_t plan_slot) noexcept { return storage_->routes[plan_slot]; }

    [[nodiscard]] bool empty() const noexcept { return !layout_; }
    /// Not while it is empty.
    [[nodiscard]] GraphLayout& layout() const noexcept { return *layout_; }
    /// Null if the bus has no buffer.
    [[nodiscard]] GraphLayout::Node* node_of(std::uint32_t bus) const noexcept {
        return layout_ ? layout_->node_of(bus) : nullptr;
    }
    /// Null if there is none.
    [[nodiscard]] GraphLayout::Link* send(std::uint32_t bus, std::uint32_t target) const noexcept;
    /// Null if it is on no bus.
    [[nodiscard]] const GraphLayout::Insert* insert_of(const Effect& effect) const noexcept;

private:
    struct Storage {
        Storage(std::pmr::memory_resource* memory, std::size_t max_tracks)
            : mixer(memory, max_tracks), routes(memory, 3, max_tracks) {}

        GraphMemory mixer;
        Columns<TrackRoute> routes;  // for each of the three plans
    };
    struct Retired {
        std::shared_ptr<GraphLayout> layout;
        std::uint64_t plan;  // the first without it
    };

    template <class T, class... Arguments>
    std::shared_ptr<T> make(const Arguments&... arguments) const {
        return std::allocate_shared<T>(std::pmr::polymorphic_allocator<>(format_.memory), arguments...);
    }

    void time_departures() noexcept;
    void free_retired() noexcept;
    [[nodiscard]] bool in_a_plan(const GraphLayout* layout) const noexcept;

    const Clock& clock_;
    const Buses& buses_;
    EmitterSends& emitter_sends_;
    const EffectFormat format_;
    const std::uint32_t max_tracks_;
    const bool has_backend_;
    std::shared_ptr<Storage> storage_;
    std::shared_ptr<GraphLayout> layout_;  // null while no bus has a buffer
    std::pmr::vector<Retired> retired_;
    std::array<const GraphLayout*, 3> planned_{};  // by slot of the plans; only ever compared
    bool any_leaving_ = false;
};

}  // namespace earful::detail
