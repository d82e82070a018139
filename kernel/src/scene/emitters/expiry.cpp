#include "scene/emitters/expiry.hpp"

#include <cmath>

namespace earful::detail {

Expiry::Expiry(const EngineConfig& config, const Clock& clock, const EmitterPool& pool, const SoundTable& sounds,
               const GroupTable& groups, Timelines& timelines)
    : config_(config),
      clock_(clock),
      pool_(pool),
      sounds_(sounds),
      groups_(groups),
      timelines_(timelines),
      late_(config.memory) {}

void Expiry::reserve(const CompiledSound& sound) {
    if (!sound.expires() || late_.size() != 0) return;
    late_.grow(config_.max_emitters);
    pool_.for_each_row([&](Row row) { late_[pool_.slot[row]] = -kInfinity; });
}

void Expiry::start(Row row) noexcept {
    if (late_.size() == 0) return;
    // The wait that the game asked for does not count.
    const double lead =
        double(std::max(timelines_.start_frame(row), clock_.now()) - clock_.now()) / config_.sample_rate;
    late_[pool_.slot[row]] = sounds_[groups_.played_sound(row)].expires() ? float(-lead) : -kInfinity;
}

void Expiry::wait(Row row, double max_wait, double dt) noexcept {
    float& late = late_[pool_.slot[row]];
    if (late == -kInfinity) return;
    bool exempt = false;
    groups_.for_each_part(row, [&](Row part) {
        exempt = exempt || timelines_.looping(part) || (!pool_.has(part, kGroup) && timelines_.has_begun(part));
    });
    if (exempt) {
        late = -kInfinity;
    } else if (late > max_wait) {
        groups_.for_each_part(row, [&](Row part) { timelines_.stop(part, EndReason::expired); });
    } else {
        late += float(dt);
    }
}

void Expiry::update(double dt) noexcept {
    for (const std::uint32_t sound : sounds_.expiring()) {
        groups_.for_each_emitter(sound, [&](Row row) { wait(row, sounds_[sound].max_wait, dt); });
    }
}

}  // namespace earful::detail
