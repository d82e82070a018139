// Takes the emitters that have ended out of the pool, and lists them for the game.
#pragma once

#include "scene/emitters/timelines.hpp"
#include "scene/groups/swarms.hpp"

namespace earful::detail {

class Endings {
public:
    Endings(const EngineConfig& config, const EmitterPool& pool, const SoundTable& sounds, GroupTable& groups,
            VoiceTable& voices, Timelines& timelines, Swarms& swarms);

    /// Begins this update's list with those whose timelines are over.
    void end_finished(double dt) noexcept;
    /// Those with no voice, of the sounds that ask for it.
    void end_virtual() noexcept;
    /// Marks a row to end. Rows stay where they are until `remove_marked`.
    void mark(Row row) noexcept { ended_.push(pool_.handle(row)); }
    void remove_marked() noexcept;

    [[nodiscard]] std::span<const Emitter> ended() const noexcept { return {ended_.begin(), removed_}; }

private:
    Emitter remove_layer(Row row) noexcept;

    const EmitterPool& pool_;
    const SoundTable& sounds_;
    GroupTable& groups_;
    VoiceTable& voices_;
    Timelines& timelines_;
    Swarms& swarms_;
    List<Emitter> ended_;  // those that are only marked come after the first `removed_`
    std::size_t removed_ = 0;
};

}  // namespace earful::detail
