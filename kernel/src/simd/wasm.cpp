#include "simd/unit.hpp"

#if !XSIMD_WITH_WASM
#error "earful's WebAssembly kernels need -msimd128, and xsimd 13.2 or later"
#endif

namespace earful::detail {
namespace {
#include "simd/ops_wasm.inl"
#include "simd/table.inl"
}  // namespace

constinit const Kernels kWasmKernels = make_table(Isa::wasm);

}  // namespace earful::detail
