// The built-in head, unpacked on first use. It is symmetric, so its table has only the left ear.
#include <algorithm>
#include <array>
#include <cstdint>

#include "head/measurements.hpp"

namespace earful::detail {
namespace {

/// Evenly spaced directions, clockwise from ahead.
struct KemarRing {
    int elevation;
    std::size_t count;
};

#include "head/kemar_table.inc"

class UnpackedKemar {
public:
    UnpackedKemar() noexcept {
        std::size_t first = 0;
        for (const KemarRing& ring : kKemarRings) {
            for (std::size_t i = 0; i < ring.count; ++i) {
                directions_[first + i] = direction_at(360.0 * double(i) / double(ring.count), ring.elevation);
                unpack(first + i, 2 * (first + i));
                unpack(first + (ring.count - i) % ring.count, 2 * (first + i) + 1);
            }
            first += ring.count;
        }
        view = {kKemarRate, kKemarTaps, directions_, responses_, delays_};
    }

    Measurements view;

private:
    void unpack(std::size_t row, std::size_t response) noexcept {
        const std::int16_t* const values = kKemarRows[row];
        delays_[response] = float(values[0] * 1e-6 * kKemarRate);
        for (std::size_t tap = 0; tap < kKemarTaps; ++tap)
            responses_[response * kKemarTaps + tap] = float(values[1 + tap]) / kKemarUnity;
    }

    static constexpr std::size_t kCount = std::size(kKemarRows);
    std::array<Vector, kCount> directions_;
    std::array<float, 2 * kCount * kKemarTaps> responses_;
    std::array<float, 2 * kCount> delays_;
};

}  // namespace

const Measurements& kemar() noexcept {
    static const UnpackedKemar unpacked;
    return unpacked.view;
}

}  // namespace earful::detail
