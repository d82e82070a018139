// What each instruction set's unit includes before it opens its unnamed namespace.
#pragma once

#include <xsimd/xsimd.hpp>

#include "simd/binaural.hpp"
#include "simd/effect_kernels.hpp"
#include "simd/kernels.hpp"

#if defined(__GNUC__)
// Everything is inlined into the entry points, so no shared symbol is ever built with this unit's instructions.
#define EARFUL_KERNEL [[gnu::flatten]]
// For loops over arrays of vectors, which stay in registers only when unrolled.
#define EARFUL_UNROLL _Pragma("GCC unroll 8")
#define EARFUL_KEEP_LOOP _Pragma("GCC unroll 1")
#else
#define EARFUL_KERNEL
#define EARFUL_UNROLL
#define EARFUL_KEEP_LOOP
#endif
