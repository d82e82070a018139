// A playing scatter is a silent row, which has a timeline and settings like any other, and the emitters that it spawns.
#pragma once

#include "scene/emitters/launcher.hpp"

namespace earful::detail {

class Scatters {
public:
    Scatters(const SceneContext& context, const Clock& clock, Refusals& refusals, const EmitterPool& pool,
             SoundTable& sounds, const GroupTable& groups, const Overrides& overrides, const Buses& buses,
             const Listeners& listeners, const Variations& variations, Timelines& timelines, BusControl& bus_control,
             Launcher& launcher);

    /// Set-up. Throws std::invalid_argument, naming the field.
    std::shared_ptr<const CompiledSound> compile(const ScatterDef& def);

    /// As Launcher::start.
    Emitter start(std::uint32_t sound, const PlayDef& def) noexcept;
    void update(double dt) noexcept;
    /// After an edit that may have moved a spawned sound to another bus.
    void follow_buses() noexcept;

    /// The spawn that it started last and that has not ended, or kNone.
    [[nodiscard]] Row latest_spawn(Row row) const noexcept;

private:
    static constexpr std::uint32_t kFollowed = 32;  // older spawns than these play out by themselves

    struct Playing {
        Emitter emitter{};
        std::uint64_t random = 0;
        std::uint64_t last_frame = 0;
        double wait = 0;  // frames from then to the next spawn, at a pitch of 1
        float speed = 1;  // its bus's pitch since then
        float level = 0;  // as the spawns have it
        bool paused = false;
        std::uint64_t spawned = 0;
        std::array<Emitter, kFollowed> spawns{};  // a ring
    };

    [[nodiscard]] const CompiledScatter& scatter_of(Row row) const noexcept {
        return *sounds_[pool_.sound_of(row)].scatter;
    }
    [[nodiscard]] std::uint32_t bus_of(std::uint32_t sound) const noexcept;
    void take_bus(std::uint32_t scatter) noexcept;
    static double draw(Playing& playing, const Range& range) noexcept;
    template <class Visit>
    void for_each_spawn(const Playing& playing, Visit visit) const;
    bool update(Playing& playing, double dt) noexcept;
    void follow(Playing& playing, Row row) noexcept;
    void spawn(Playing& playing, Row row, std::uint32_t sound) noexcept;

    const SceneContext& context_;
    const Clock& clock_;
    Refusals& refusals_;
    const EmitterPool& pool_;
    SoundTable& sounds_;
    const GroupTable& groups_;
    const Overrides& overrides_;
    const Buses& buses_;
    const Listeners& listeners_;
    const Variations& variations_;
    Timelines& timelines_;
    BusControl& bus_control_;
    Launcher& launcher_;
    List<Playing> playing_;  // allocated with the first scatter
};

}  // namespace earful::detail
