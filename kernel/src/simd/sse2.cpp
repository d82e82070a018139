#if defined(EARFUL_X86)  // a universal build compiles this unit for both CPUs
#include "simd/unit.hpp"

namespace earful::detail {
namespace {
#include "simd/ops_sse2.inl"
#include "simd/table.inl"
}  // namespace

constinit const Kernels kSse2Kernels = make_table(Isa::sse2);

}  // namespace earful::detail
#endif
