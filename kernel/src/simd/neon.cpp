#if defined(EARFUL_NEON)  // a universal build compiles this unit for both CPUs
#include "simd/unit.hpp"

namespace earful::detail {
namespace {
#include "simd/ops_neon.inl"
#include "simd/table.inl"
}  // namespace

constinit const Kernels kNeonKernels = make_table(Isa::neon);

}  // namespace earful::detail
#endif
