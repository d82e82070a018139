// How the listeners hear the emitters: everyone's loudness through the kernel, and the details for one at a time.
#pragma once

#include "scene/emitters/overrides.hpp"
#include "scene/propagation/propagated.hpp"
#include "scene/sounds/sound_table.hpp"
#include "scene/space/listeners.hpp"
#include "simd/scalar.hpp"

namespace earful::detail {

/// How the listeners together hear one emitter.
struct Perceived {
    scalar::Heard loudest;
    std::array<float, limits::kListeners> shares{};  // of the power; they sum to 1
    // What a Propagation does, beyond making the way longer.
    float transmission = 1;
    float muffling = 0;
};

class Perception {
public:
    Perception(std::pmr::memory_resource* memory, const Kernels& kernels, EmitterPool& pool, const SoundTable& sounds,
               const Overrides& overrides, const Listeners& listeners)
        : kernels_(kernels),
          pool_(pool),
          sounds_(sounds),
          overrides_(overrides),
          listeners_(listeners),
          propagated_(memory) {}

    void set_speed_of_sound(float speed) noexcept { speed_of_sound_ = speed; }
    [[nodiscard]] float speed_of_sound() const noexcept { return speed_of_sound_; }

    // ---- The pool's `loudness` and `page_peak`

    void measure_all() noexcept { measure(0, pool_.pages()); }
    void measure(std::uint32_t first_page, std::uint32_t pages) noexcept;
    /// Asks for the row's page to be measured by the next `measure_stale`.
    void mark_stale(Row row) noexcept { pool_.page_stale.at(row / kLanes) = true; }
    void measure_stale() noexcept;
    /// What a page's loudness would be with nothing in the way.
    [[nodiscard]] std::array<float, kLanes> clear_loudness(std::uint32_t page) const noexcept;

    // ---- What a Propagation makes of the emitters, which the loudness takes in

    /// Set-up. 0 is off.
    void set_propagating(std::uint32_t max_emitters) {
        propagated_.grow(max_emitters);
        propagating_ = max_emitters > 0;
    }
    /// Starts a record if the row has none.
    PropagatedEmitter& propagated(Row row) noexcept;
    [[nodiscard]] float propagated_length(Row row) const noexcept {
        return pool_.has(row, kPropagated) ? propagated_[pool_.slot[row]].length : 0;
    }

    // ---- For voices, and for an emitter that the game asks about

    [[nodiscard]] MeasureArgs measure_args(bool as_if_clear) const noexcept;
    [[nodiscard]] Perceived perceive(const MeasureArgs& args, Row row) const noexcept;
    /// To the nearest listener, whatever its path.
    [[nodiscard]] float straight_distance(Row row) const noexcept;
    /// As the rolloff takes it.
    [[nodiscard]] float scaled(Row row, float distance) const noexcept {
        return distance / overrides_.of(row).distance_scale;
    }
    [[nodiscard]] float distance_gain(Row row, float distance) const noexcept {
        return scalar::attenuation(sounds_.falloffs()[pool_.sound_of(row)].rolloff, scaled(row, distance));
    }
    [[nodiscard]] float doppler_ratio(Row row, const Perceived& perceived) const noexcept;

private:
    /// Returns the new peak.
    float apply_propagation(std::uint32_t page, float* loudness) const noexcept;
    void add_propagation(Row row, Perceived& perceived) const noexcept;

    const Kernels& kernels_;
    EmitterPool& pool_;
    const SoundTable& sounds_;
    const Overrides& overrides_;
    const Listeners& listeners_;
    Column<PropagatedEmitter> propagated_;  // by slot
    bool propagating_ = false;
    float speed_of_sound_ = 343.3f;
};

}  // namespace earful::detail
