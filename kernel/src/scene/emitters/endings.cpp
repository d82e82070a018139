#include "scene/emitters/endings.hpp"

#include <utility>

namespace earful::detail {

Endings::Endings(const EngineConfig& config, const EmitterPool& pool, const SoundTable& sounds, GroupTable& groups,
                 Overrides& overrides, VoiceTable& voices, Timelines& timelines, Swarms& swarms)
    : pool_(pool),
      sounds_(sounds),
      groups_(groups),
      overrides_(overrides),
      voices_(voices),
      timelines_(timelines),
      swarms_(swarms),
      ended_(config.memory, config.max_emitters),
      reasons_(config.memory, config.max_emitters),
      user_data_(config.memory, config.max_emitters) {}

void Endings::end_finished(double dt) noexcept {
    ended_.clear();
    removed_ = 0;
    timelines_.review_due(dt, ended_);
    remove_marked();
    if (timelines_.take_played_out() || std::exchange(layer_removed_, false)) end_played_out_groups();
}

void Endings::end_played_out_groups() noexcept {
    for (const GroupIndex group : groups_.playing()) {
        bool over = true;
        groups_.for_each_layer(group, [&](Row row, std::uint32_t) { over = over && timelines_.played_out(row); });
        if (over) groups_.for_each_layer(group, [&](Row row, std::uint32_t) { mark(row, EndReason::finished); });
    }
    remove_marked();
}

void Endings::end_virtual() noexcept {
    for (const std::uint32_t sound : sounds_.ending_when_virtual()) {
        groups_.for_each_emitter(sound, [&](Row row) {
            // A swarm is silent until it has points.
            if (timelines_.scheduled(row) || timelines_.life(row) == Life::paused || swarms_.find(row) != nullptr)
                return;
            bool voiced = false;
            groups_.for_each_part(row, [&](Row part) { voiced = voiced || pool_.has_voice(part); });
            if (voiced) return;
            groups_.for_each_part(row, [&](Row part) {
                if (!pool_.has(part, kGroup)) mark(part, EndReason::no_voice);
            });
        });
    }
    remove_marked();
}

/// Leaves in its entry what the game knows: for a layer nothing, unless it was its group's last.
void Endings::remove(std::size_t index) noexcept {
    Row row = pool_.row_of(std::uint32_t(ended_[index].id));
    reasons_[index] = pool_.timeline[row].end_reason;
    if (pool_.has(row, kLayer)) {
        const GroupIndex group = groups_.index_of(row);
        const bool last = groups_.detach_layer(row);
        voices_.remove_row(row);
        ended_[index] = {};
        layer_removed_ = layer_removed_ || !last;
        if (!last) return;
        row = groups_.row_of(group);
        ended_[index] = pool_.handle(row);
        swarms_.release(groups_[group].swarm);
        groups_.close(group);
    }
    user_data_[index] = pool_.user_data(row);
    overrides_.release(row);
    voices_.remove_row(row);
}

void Endings::remove_marked() noexcept {
    // Backward, since a sound's last row leaves with no other being moved.
    for (std::size_t i = ended_.size(); i-- > removed_;) remove(i);
    for (std::size_t i = removed_; i < ended_.size(); ++i) {
        if (!ended_[i]) continue;
        ended_[removed_] = ended_[i];
        reasons_[removed_] = reasons_[i];
        user_data_[removed_++] = user_data_[i];
    }
    ended_.resize(removed_);
}

}  // namespace earful::detail
