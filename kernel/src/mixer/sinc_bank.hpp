#pragma once

#include <array>

#include "base/column.hpp"
#include "handover/time.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// Kaiser-windowed sinc filters, one for each band of steps. The faster a clip plays, the lower the cutoff and the
/// longer the filter, so that whatever would alias below 0.375 of the output rate (18 kHz at 48) is 75 dB down.
class SincBank {
public:
    explicit SincBank(std::pmr::memory_resource* memory) : rows_(memory) {}

    /// Some 200 KB and a few milliseconds, which the other resamplers do not pay.
    void build();

    [[nodiscard]] const SincTable& table(Cursor step) const noexcept {
        std::size_t band = 0;
        while (band + 1 < kBands && step > top_step_[band]) ++band;
        return tables_[band];
    }

private:
    static constexpr std::size_t kBands = 18;

    Column<float> rows_;
    std::array<Cursor, kBands> top_step_{};
    std::array<SincTable, kBands> tables_{};
};

}  // namespace earful::detail
