// Settings that few emitters have. They lie in a small pool of records, and a row holds only a record's index, so one
// more field here costs the other emitters nothing.
#pragma once

#include <optional>

#include "scene/groups/group_table.hpp"

namespace earful::detail {

struct EmitterOverrides {
    std::uint32_t bus = kNone;  // its index
    std::optional<float> pan{};
    std::optional<float> spread{};
    float distance_scale = 1;
    float trim = 1;
    float cutoff_hz = kInfinity;
    float high_pass_hz = 0;
    std::optional<Fade> next_fade{};  // scheduled to follow the emitter's current one

    friend bool operator==(const EmitterOverrides&, const EmitterOverrides&) = default;
};

/// A group and its layers share one record.
class Overrides {
public:
    static constexpr const char* kFull = "max_overrides emitters already have settings of their own";

    Overrides(const EngineConfig& config, EmitterPool& pool, const GroupTable& groups);

    /// The defaults, for a row that has none.
    [[nodiscard]] const EmitterOverrides& of(Row row) const noexcept { return records_[pool_.override_index[row]]; }
    /// 1 - spread: its own, or else its sound's.
    [[nodiscard]] float focus(Row row, float sound_focus) const noexcept {
        const std::optional<float>& spread = of(row).spread;
        return spread ? 1 - *spread : sound_focus;
    }
    [[nodiscard]] bool full() const noexcept { return free_.empty(); }
    /// What the measure kernel reads, by the same index.
    [[nodiscard]] const LevelOverride* levels() const noexcept { return levels_.data(); }

    /// For a row that the game's handle names. The defaults give the record back. False if it needs one, and all are
    /// taken.
    bool set(Row row, const EmitterOverrides& values) noexcept;
    template <class Value>
    bool set(Row row, Value EmitterOverrides::*field, const Value& value) noexcept {
        EmitterOverrides values = of(row);
        values.*field = value;
        return set(row, values);
    }
    /// For a new layer.
    void share_with(Row layer) noexcept { point(layer, pool_.override_index[groups_.owner(layer)]); }
    /// For a row that is about to leave the pool.
    void release(Row row) noexcept {
        if (pool_.has(row, kOverridden) && !pool_.has(row, kLayer)) free_.push(pool_.override_index[row]);
    }

    void validate(Validation& check) const noexcept;

private:
    void point(Row row, std::uint32_t index) noexcept;

    EmitterPool& pool_;
    const GroupTable& groups_;
    const std::uint32_t capacity_;
    Column<EmitterOverrides> records_;  // the first holds the defaults
    Column<LevelOverride> levels_;
    List<std::uint32_t> free_;
};

}  // namespace earful::detail
