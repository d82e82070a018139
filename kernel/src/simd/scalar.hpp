// The formulas for one value, in plain C++. They are the vector kernels' reference, and explain single emitters.
#pragma once

#include <array>
#include <cstdint>

#include "simd/kernels.hpp"

namespace earful::detail::scalar {

using Triple = std::array<float, 3>;

inline float dot(const float* a, const float* b) noexcept { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
float length(const Triple& v) noexcept;
float evaluate(const CurveView& curve, float x) noexcept;
float attenuation(const RolloffParams& params, float distance) noexcept;

/// For a vector that is not zero. Unpacking gives unit length.
std::uint32_t pack_direction(const Triple& direction) noexcept;
Triple unpack_direction(std::uint32_t packed) noexcept;

/// One emitter as one listener hears it.
struct Heard {
    Triple offset{};     // source minus listener; in the listener's frame for a relative emitter
    float distance = 0;  // along its path, if it has one
    float distance_gain = 1;
    float cone_gain = 1;
};

Heard hear(const MeasureArgs& args, std::size_t row, const ListenerPose& listener) noexcept;
float occlusion_gain(const MeasureArgs& args, std::size_t row) noexcept;

// The table's entries that work across emitters, voices and points.
void rolloff(const RolloffParams& params, const float* distance, float* gain, std::size_t count) noexcept;
void measure(const MeasureArgs& args, std::uint32_t first_page, std::uint32_t pages, float* loudness,
             float* peaks) noexcept;
bool seek(float* value, const float* target, float step, std::size_t count) noexcept;
void pan(const PanArgs& args, std::size_t count) noexcept;

template <class Value>
void split_points(const Value* xyz, std::size_t count, float* x, float* y, float* z) noexcept {
    const Value first[3] = {xyz[0], xyz[1], xyz[2]};
    for (std::size_t i = 0; i < count; ++i, xyz += 3) {
        x[i] = float(xyz[0] - first[0]);
        y[i] = float(xyz[1] - first[1]);
        z[i] = float(xyz[2] - first[2]);
    }
}

void swarm(const SwarmArgs& args, SwarmSums& sums) noexcept;
void binaural(const BinauralArgs& args) noexcept;

}  // namespace earful::detail::scalar
