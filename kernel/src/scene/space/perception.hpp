// How the listeners hear the emitters: everyone's loudness through the kernel, and the details for one at a time.
#pragma once

#include "scene/emitters/emitter_pool.hpp"
#include "scene/sounds/sound_table.hpp"
#include "scene/space/listeners.hpp"
#include "simd/scalar.hpp"

namespace earful::detail {

/// How the listeners together hear one emitter.
struct Perceived {
    scalar::Heard loudest;
    std::array<float, limits::kListeners> shares{};  // of the power; they sum to 1
};

class Perception {
public:
    Perception(const Kernels& kernels, EmitterPool& pool, const SoundTable& sounds, const Listeners& listeners)
        : kernels_(kernels), pool_(pool), sounds_(sounds), listeners_(listeners) {}

    // ---- The pool's `loudness` and `page_peak`

    void measure_all() noexcept { measure(0, pool_.pages()); }
    void measure(std::uint32_t first_page, std::uint32_t pages) noexcept;
    /// Asks for the row's page to be measured by the next `measure_stale`.
    void mark_stale(Row row) noexcept { pool_.page_stale.at(row / kLanes) = true; }
    void measure_stale() noexcept;
    /// What a page's loudness would be with nothing in the way.
    [[nodiscard]] std::array<float, kLanes> clear_loudness(std::uint32_t page) const noexcept;

    // ---- For voices, and for an emitter that the game asks about

    [[nodiscard]] MeasureArgs measure_args(bool as_if_clear) const noexcept;
    [[nodiscard]] Perceived perceive(const MeasureArgs& args, Row row) const noexcept;
    /// To the nearest listener, whatever its path.
    [[nodiscard]] float straight_distance(Row row) const noexcept;
    [[nodiscard]] float doppler_ratio(Row row, const Perceived& perceived) const noexcept;

private:
    const Kernels& kernels_;
    EmitterPool& pool_;
    const SoundTable& sounds_;
    const Listeners& listeners_;
};

}  // namespace earful::detail
