#pragma once

#include <array>

#include "base/column.hpp"
#include "handover/time.hpp"
#include "simd/kernels.hpp"

namespace earful::detail {

/// Low-pass filters, one for each band of steps. The faster a clip plays, the lower the cutoff and the longer the
/// filter, so that whatever would alias below 0.375 of the output rate (18 kHz at 48) is 75 dB down. The slowest band's
/// is sharper, since the images of a low-rate clip fall within hearing.
class SincBank {
public:
    explicit SincBank(std::pmr::memory_resource* memory) : float_rows_(memory), int16_rows_(memory) {}

    /// Some 250 KB and a few milliseconds, which the other resamplers do not pay.
    void build();

    /// A 16-bit source gets 16-bit taps, but for the fastest steps, whose long filters would gather too much rounding.
    [[nodiscard]] const SincTable& table(Cursor step, bool int16) const noexcept {
        const bool narrow = int16 && step <= int16_bands_.back().top_step;
        const Band* band = narrow ? int16_bands_.data() : float_bands_.data();
        while (step > band->top_step) ++band;
        return band->table;
    }

private:
    struct Band {
        Cursor top_step = 0;
        SincTable table{};
    };

    Column<float> float_rows_;
    Column<std::int16_t> int16_rows_;
    std::array<Band, 19> float_bands_{};
    std::array<Band, 6> int16_bands_{};
};

}  // namespace earful::detail
