// A head at an engine's rate, on a grid in which the audio thread finds any direction without a search.
#pragma once

#include "base/column.hpp"
#include "earful/hrtf.hpp"
#include "simd/binaural.hpp"

namespace earful::detail {

/// The grid is an unfolded octahedron, which needs no trigonometry. Its triangles' edges follow the horizon.
class HeadTable {
public:
    HeadTable(std::pmr::memory_resource* memory, const Hrtf& hrtf, std::uint32_t sample_rate);

    struct Point {
        HeadFilter filter;
        float delays[2];  // frames, by ear
    };

    /// As the direction's length falls from 1 to 0, the sound moves to the middle of the head and loses its colour.
    [[nodiscard]] Point at(const Vector& direction) const noexcept;

    /// For each ear: 32 for each 48 kHz, so that the filters last at least 0.67 ms.
    const std::uint32_t taps;
    /// Frames. No human head comes near a millisecond.
    const float longest_delay;

private:
    Column<float> filters_;
    Column<float> lags_;  // frames by which the right ear is late
};

}  // namespace earful::detail
