#include "scene/emitters/endings.hpp"

#include <algorithm>

namespace earful::detail {

Endings::Endings(const EngineConfig& config, const EmitterPool& pool, const SoundTable& sounds, GroupTable& groups,
                 VoiceTable& voices, Timelines& timelines, Swarms& swarms)
    : pool_(pool),
      sounds_(sounds),
      groups_(groups),
      voices_(voices),
      timelines_(timelines),
      swarms_(swarms),
      ended_(config.memory, config.max_emitters) {}

void Endings::end_finished(double dt) noexcept {
    ended_.clear();
    removed_ = 0;
    timelines_.review_due(dt, ended_);
    remove_marked();
}

void Endings::end_virtual() noexcept {
    for (const std::uint32_t sound : sounds_.ending_when_virtual()) {
        pool_.for_each_row(sound, [&](Row row) {
            const bool playing = !timelines_.scheduled(row) && timelines_.life(row) != Life::paused;
            if (playing && !pool_.has_voice(row) && !pool_.has(row, kLayer)) mark(row);
        });
    }
    remove_marked();
}

/// Returns the handle of its group if this was the last layer, which ends the group.
Emitter Endings::remove_layer(Row row) noexcept {
    const GroupIndex group = groups_.index_of(row);
    const bool last = groups_.detach_layer(row);
    voices_.remove_row(row);
    if (!last) return {};
    const Emitter handle = pool_.handle(groups_.row_of(group));
    voices_.remove_row(groups_.row_of(group));
    swarms_.release(groups_[group].swarm);
    groups_.close(group);
    return handle;
}

void Endings::remove_marked() noexcept {
    // Backward, since a sound's last row leaves with no other being moved.
    for (std::size_t i = ended_.size(); i-- > removed_;) {
        const Row row = pool_.row_of(std::uint32_t(ended_[i].id));
        if (pool_.has(row, kLayer)) {
            ended_[i] = remove_layer(row);
        } else {
            voices_.remove_row(row);
        }
    }
    removed_ = std::size_t(std::remove(ended_.begin() + removed_, ended_.end(), Emitter{}) - ended_.begin());
    ended_.resize(removed_);
}

}  // namespace earful::detail
