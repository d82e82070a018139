// Asks the scene's Propagation about every voice in each update, and about the other emitters in turn.
#pragma once

#include <memory>

#include "scene/groups/swarms.hpp"
#include "scene/routing/audio_graph.hpp"
#include "scene/routing/routing.hpp"
#include "scene/space/perception.hpp"
#include "scene/voices/voice_table.hpp"

namespace earful::detail {

class Propagator {
public:
    Propagator(const EngineConfig& config, EmitterPool& pool, const SoundTable& sounds, const GroupTable& groups,
               const Listeners& listeners, VoiceTable& voices, Buses& buses, const Routing& routing,
               Perception& perception, const Swarms& swarms, AudioGraph& graph);

    /// Set-up. Returns the one that it replaces.
    std::shared_ptr<Propagation> set(std::shared_ptr<Propagation> propagation, Bus bus);
    [[nodiscard]] const std::shared_ptr<Propagation>& get() const noexcept { return propagation_; }
    /// Everything is asked about afresh, and takes its answer with no glide.
    void forget() noexcept;

    /// Before emitters are measured. `seek_seconds` is that of the occlusion.
    void before_ranking(double dt, double seek_seconds) noexcept;
    /// Once the voices are assigned.
    void after_ranking(double dt) noexcept;

private:
    /// What one listener hears of a row.
    struct Heard {
        float gain = 0;  // out of the loudest that any listener would hear it with nothing between
        Propagation::Way way{};
        Position position{};
        float bent = 0;  // of a swarm: the share that it keeps which comes by a detour or through a wall
    };

    [[nodiscard]] bool concerns(Row row) const noexcept;
    Heard ask(Row row, const Position& source, std::uint32_t listener, bool exactly) noexcept;
    Heard ask_swarm(Row row, std::span<const Position> points, std::uint32_t listener, bool exactly) noexcept;
    /// Fills `hearing_`, and returns the listener who hears it best.
    std::uint32_t ask_all(Row row, bool exactly) noexcept;
    void store(Row row, float factor, float length, float muffling) noexcept;

    void estimate(Row row) noexcept;
    void estimate_some() noexcept;
    void trace(AssignedVoice& voice, float step) noexcept;
    void carry(AssignedVoice& voice) noexcept;
    [[nodiscard]] float feed_factor(const AssignedVoice& voice, float distance, float factor) const noexcept;
    void follow_bearings(PropagatedVoice& state, bool has_own_path, float step) const noexcept;
    void set_outlet(const Propagation::Outlet& outlet) noexcept;

    const EngineConfig& config_;
    EmitterPool& pool_;
    const SoundTable& sounds_;
    const GroupTable& groups_;
    const Listeners& listeners_;
    VoiceTable& voices_;
    Buses& buses_;
    const Routing& routing_;
    Perception& perception_;
    const Swarms& swarms_;
    AudioGraph& graph_;

    std::shared_ptr<Propagation> propagation_;
    Bus bus_;
    std::uint32_t bus_index_ = kNone;
    std::uint32_t next_page_ = 0;
    std::array<Heard, limits::kListeners> hearing_{};
    // These have no memory until there is a Propagation.
    Column<PropagatedVoice> states_;
    List<Propagation::Source> sources_;
};

}  // namespace earful::detail
