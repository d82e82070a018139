// Takes the emitters that have ended out of the pool, and lists them for the game.
#pragma once

#include "scene/emitters/timelines.hpp"
#include "scene/groups/swarms.hpp"

namespace earful::detail {

class Endings {
public:
    Endings(const EngineConfig& config, const EmitterPool& pool, const SoundTable& sounds, GroupTable& groups,
            Overrides& overrides, VoiceTable& voices, Timelines& timelines, Swarms& swarms);

    /// Begins this update's list with those whose timelines are over.
    void end_finished(double dt) noexcept;
    /// Those with no voice, of the sounds that ask for it.
    void end_virtual() noexcept;
    /// Marks a row to end. Rows stay where they are until `remove_marked`.
    void mark(Row row, EndReason why) noexcept {
        timelines_.stop(row, why);
        ended_.push(pool_.handle(row));
    }
    void remove_marked() noexcept;

    [[nodiscard]] std::span<const Emitter> ended() const noexcept { return {ended_.begin(), removed_}; }
    [[nodiscard]] EndingList endings() const noexcept { return {ended(), reasons_.data(), user_data_.data()}; }

private:
    void end_played_out_groups() noexcept;
    void remove(std::size_t index) noexcept;

    const EmitterPool& pool_;
    const SoundTable& sounds_;
    GroupTable& groups_;
    Overrides& overrides_;
    VoiceTable& voices_;
    Timelines& timelines_;
    Swarms& swarms_;
    List<Emitter> ended_;  // those that are only marked come after the first `removed_`
    Column<EndReason> reasons_;
    Column<std::uint64_t> user_data_;
    std::size_t removed_ = 0;
    bool layer_removed_ = false;  // from a group that lives on
};

}  // namespace earful::detail
