// Sets each layer's gain, pitch and cutoff from its group: a blend's parameters, and a swarm's intensity.
#pragma once

#include "scene/groups/swarms.hpp"
#include "scene/sounds/variations.hpp"
#include "scene/space/perception.hpp"

namespace earful::detail {

class Layers {
public:
    Layers(std::pmr::memory_resource* memory, const EmitterPool& pool, const SoundTable& sounds, GroupTable& groups,
           const Overrides& overrides, const Variations& variations, const Perception& perception, const Swarms& swarms,
           Timelines& timelines);

    /// Set-up, before each blend or swarm: makes room for the groups, in a scene of so many sounds.
    void reserve(std::uint32_t sounds);
    void start(GroupIndex group, std::span<const ParameterValue> parameters) noexcept;
    /// After its blend has been replaced: the parameters that it still has keep their values.
    void redefine(GroupIndex group, const CompiledSound& old) noexcept;
    /// For any row. False if the parameter is not one of its blend's.
    bool set_parameter(Row row, Parameter parameter, float value) noexcept;

    void drive_all(double dt) noexcept;
    /// Asks for a group to be driven again by the next `drive_stale`.
    void mark_stale(Row row) noexcept;
    void drive_stale() noexcept;

    // ---- For any row; one that is no layer gets what changes nothing

    /// With the playback's variation.
    [[nodiscard]] float gain(Row row) const noexcept;
    /// What its curve and fades would give at this distance.
    [[nodiscard]] float gain_at(Row row, float distance) const noexcept;
    [[nodiscard]] float muffling(Row row) const noexcept {
        return pool_.has(row, kLayer) ? states_[groups_.index_of(row)].muffling[groups_.layer_of(row)] : 0;
    }
    /// Whether some layer of its group would be louder with no path. Also for the group's own row.
    [[nodiscard]] bool quieted_by_path(Row row) const noexcept {
        return pool_.has(row, kGroup | kLayer) && states_[groups_.index_of(row)].quieted_by_path;
    }

private:
    struct State {
        std::array<float, kInputs> inputs{};
        std::array<float, limits::kParameters> targets{};
        std::array<float, limits::kLayers> gains{}, muffling{};
        bool quieted_by_path = false;
        bool driven = false;  // it has been through an update, so its parameters seek
        bool stale = false;
    };

    [[nodiscard]] const CompiledSound& played(Row row) const noexcept { return sounds_[groups_.played_sound(row)]; }
    void drive(GroupIndex group, double dt) noexcept;
    void update_inputs(Row owner, State& state, double dt) const noexcept;

    const EmitterPool& pool_;
    const SoundTable& sounds_;
    GroupTable& groups_;
    const Overrides& overrides_;
    const Variations& variations_;
    const Perception& perception_;
    const Swarms& swarms_;
    Timelines& timelines_;
    Column<State> states_;  // by group
};

}  // namespace earful::detail
