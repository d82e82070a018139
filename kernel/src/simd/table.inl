// Every vector kernel, over the Floats and Ints of the unit that includes this.
#include "simd/math.inl"

#include "simd/binaural.inl"
#include "simd/effects.inl"
#include "simd/filter.inl"
#include "simd/loudness.inl"
#include "simd/mix.inl"
#include "simd/pan.inl"
#include "simd/resample.inl"
#include "simd/resample_int16.inl"
#include "simd/swarm.inl"

constexpr Kernels make_table(Isa isa) {
    return {isa,    rolloff,  measure, seek,           pan,   swarm, split_points, floats_within, doubles_within,
            linear, cubic,    sinc,    sinc_int16,     widen, glide, ramp,         filter<false>, filter<true>,
            mix,    binaural, meter,   &kEffectKernels};
}
