// Starts emitters: takes their rows, and has each owner of columns fill in its own.
#pragma once

#include "scene/emitters/expiry.hpp"
#include "scene/occlusion/answers.hpp"
#include "scene/refusals.hpp"
#include "scene/routing/bus_control.hpp"
#include "scene/sounds/cooldowns.hpp"
#include "scene/streams/streams.hpp"

namespace earful::detail {

inline constexpr const char* kPanOnScatter = "pan: a scatter gives its spawns positions";

class Launcher {
public:
    Launcher(const SceneContext& context, Clock& clock, Refusals& refusals, EmitterPool& pool, SoundTable& sounds,
             GroupTable& groups, Overrides& overrides, Variations& variations, Timelines& timelines, const Buses& buses,
             BusControl& bus_control, Cooldowns& cooldowns, Expiry& expiry, Streams& streams, Layers& layers,
             OcclusionAnswers& occlusion);

    /// `def`'s own values must be in range. Null, and refused, if it does not suit the sound or there is no room.
    Emitter start(std::uint32_t sound, const PlayDef& def, std::uint32_t swarm = kNone) noexcept;

private:
    Emitter refuse(Refusal::Kind kind, const char* message) noexcept;
    [[nodiscard]] const char* problem_with(const PlayDef& def, std::uint32_t sound) const noexcept;
    [[nodiscard]] EmitterOverrides overrides_of(const PlayDef& def) const noexcept;
    [[nodiscard]] Cooldowns::Start start_of(const PlayDef& def) const noexcept;
    /// `kind` has the flags that say what the row is for.
    Row add_row(std::uint32_t sound, const PlayDef& def, std::uint32_t kind, std::uint16_t tag,
                std::uint16_t draw) noexcept;
    [[nodiscard]] std::uint64_t random_offset(Row row) const noexcept;
    /// Returns its offset.
    std::uint64_t start_row(Row row, const PlayDef& def) noexcept;
    Emitter start_group(std::uint32_t sound, const PlayDef& def, std::uint32_t swarm) noexcept;

    const SceneContext& context_;
    Clock& clock_;
    Refusals& refusals_;
    EmitterPool& pool_;
    SoundTable& sounds_;
    GroupTable& groups_;
    Overrides& overrides_;
    Variations& variations_;
    Timelines& timelines_;
    const Buses& buses_;
    BusControl& bus_control_;
    Cooldowns& cooldowns_;
    Expiry& expiry_;
    Streams& streams_;
    Layers& layers_;
    OcclusionAnswers& occlusion_;
};

}  // namespace earful::detail
