// An emitter's two filters. Its low-pass has the lowest cutoff that it, its bus, its occlusion, its distance and its
// layer ask for.
#pragma once

#include <cmath>

#include "scene/groups/layers.hpp"
#include "scene/routing/routing.hpp"

namespace earful::detail {

class Filtering {
public:
    Filtering(const Format& format, const EmitterPool& pool, const SoundTable& sounds, const Overrides& overrides,
              const Routing& routing, const Layers& layers)
        : format_(format), pool_(pool), sounds_(sounds), overrides_(overrides), routing_(routing), layers_(layers) {}

    /// `distance` is read only if its sound has a curve over it.
    [[nodiscard]] float muffling(Row row, float distance) const noexcept {
        const EmitterOverrides& own = overrides_.of(row);
        const float unplaced =
            std::max({routing_.bus(row).muffling, layers_.muffling(row), muffling_of(own.cutoff_hz)});
        if (pool_.has(row, kNoPosition)) return unplaced;
        const CompiledSound& sound = sounds_[pool_.sound_of(row)];
        return std::max({unplaced, sound.occlusion_muffling.at(pool_.blocked[row], 0),
                         sound.distance_muffling.at(distance / own.distance_scale, 0)});
    }

    /// 0 is none.
    [[nodiscard]] float high_pass_hz(Row row) const noexcept {
        return std::max(sounds_[pool_.sound_of(row)].high_pass_hz, overrides_.of(row).high_pass_hz);
    }

    /// Infinite where the filter is out of the path.
    [[nodiscard]] float cutoff_hz(float muffling) const noexcept {
        const float cutoff = limits::kOpenCutoffHz * std::exp2(-muffling);
        return muffling > 0 && cutoff < format_.open_cutoff_hz() ? cutoff : kInfinity;
    }

private:
    const Format& format_;
    const EmitterPool& pool_;
    const SoundTable& sounds_;
    const Overrides& overrides_;
    const Routing& routing_;
    const Layers& layers_;
};

}  // namespace earful::detail
