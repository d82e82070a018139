// A playback's random gain, pitch and clip. They follow from the seed and a count of plays, so they need no columns.
#pragma once

#include <cmath>

#include "base/hash.hpp"
#include "scene/groups/group_table.hpp"
#include "scene/sounds/sound_table.hpp"

namespace earful::detail {

struct Variation {
    float gain = 1, pitch = 1;
};

class Variations {
public:
    Variations(std::uint64_t seed, const EmitterPool& pool, SoundTable& sounds, const GroupTable& groups)
        : seed_(scramble(seed)), pool_(pool), sounds_(sounds), groups_(groups) {}

    /// For a play of this sound: from its own count of plays if it asks for that, and otherwise the scene's, which
    /// wraps.
    std::uint16_t next_draw(std::uint32_t index) noexcept {
        const CompiledSound& sound = sounds_[index];
        if (sound.name.empty() && sound.pick == Pick::random && !sound.random_start) return draws_++;
        const std::uint64_t key = sound.name.empty() ? scramble(index) : sound.name_hash;
        return std::uint16_t(scramble(key + sounds_.history(index).count_play()));
    }
    /// From 0 to 1.
    [[nodiscard]] double start_share(Row row) const noexcept {
        return unit_interval(scramble(clip_bits(groups_.draw_of(row))));
    }
    [[nodiscard]] std::uint64_t clip_bits(std::uint16_t draw) const noexcept {
        return scramble(scramble(seed_ + draw));
    }

    [[nodiscard]] Variation of(Row row) const noexcept { return of(row, sounds_[pool_.sound_of(row)]); }
    /// As it would be with this definition of its sound.
    [[nodiscard]] Variation of(Row row, const CompiledSound& sound) const noexcept {
        if (sound.gain_variation == 0 && sound.pitch_variation == 0) return {};
        const std::uint64_t random = scramble(seed_ + groups_.draw_of(row));
        const auto spread = [](std::uint64_t bits, float range) {
            return std::exp2(float(std::int32_t(bits)) * 0x1p-31f * range);
        };
        return {spread(random, sound.gain_variation), spread(random >> 32, sound.pitch_variation)};
    }

private:
    const std::uint64_t seed_;
    const EmitterPool& pool_;
    SoundTable& sounds_;
    const GroupTable& groups_;
    std::uint16_t draws_ = 0;
};

}  // namespace earful::detail
