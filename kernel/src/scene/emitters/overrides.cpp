#include "scene/emitters/overrides.hpp"

#include <algorithm>

namespace earful::detail {

Overrides::Overrides(const EngineConfig& config, EmitterPool& pool, const GroupTable& groups)
    : pool_(pool),
      groups_(groups),
      capacity_(std::min(config.max_overrides, config.max_emitters)),
      records_(config.memory, capacity_ + 1),
      levels_(config.memory, capacity_ + 1),
      free_(config.memory, capacity_) {
    for (std::uint32_t index = capacity_; index > 0; --index) free_.push(index);
}

void Overrides::point(Row row, std::uint32_t index) noexcept {
    pool_.override_index.at(row) = index;
    pool_.set_flag(row, kOverridden, index != 0);
}

bool Overrides::set(Row row, const EmitterOverrides& values) noexcept {
    assert(!pool_.has(row, kLayer));
    const bool wanted = values != EmitterOverrides{};
    if (wanted != pool_.has(row, kOverridden)) {
        if (wanted && full()) return false;
        release(row);
        const std::uint32_t index = wanted ? free_.pop() : 0;
        groups_.for_each_part(row, [&](Row part) {
            point(part, index);
            if (!wanted) pool_.mark_due(part);  // so that its page can go back to the short way
        });
    }
    if (!wanted) return true;
    records_[pool_.override_index[row]] = values;
    levels_[pool_.override_index[row]] = {values.trim, 1 / values.distance_scale};
    return true;
}

void Overrides::validate(Validation& check) const noexcept {
    std::size_t taken = 0;
    pool_.for_each_row([&](Row row) {
        const std::uint32_t index = pool_.override_index[row];
        check.expect(pool_.has(row, kOverridden) == (index != 0), "an emitter with overrides is flagged");
        check.expect(index == pool_.override_index[groups_.owner(row)], "a layer has its group's overrides");
        taken += index != 0 && !pool_.has(row, kLayer) ? 1 : 0;
    });
    check.expect(taken + free_.size() == capacity_, "every record of overrides is taken once or free");
}

}  // namespace earful::detail
