// Which tables this CPU can run. xsimd is not asked: before version 14 it ignores whether the OS supports AVX.
#include <array>
#include <stdexcept>
#include <string>

#include "simd/kernels.hpp"

#if defined(EARFUL_X86) && defined(_MSC_VER)
#include <intrin.h>
#endif

namespace earful {
namespace {

using detail::Kernels;

#if defined(EARFUL_X86)
bool runs_avx2() {
#if defined(_MSC_VER)
    constexpr int kFmaAndOsSupport = 1 << 12 | 1 << 27;
    constexpr int kAvx2 = 1 << 5;
    int basic[4], extended[4];
    __cpuid(basic, 1);
    __cpuidex(extended, 7, 0);
    return (basic[2] & kFmaAndOsSupport) == kFmaAndOsSupport && (_xgetbv(0) & 6) == 6 && (extended[1] & kAvx2) != 0;
#else
    __builtin_cpu_init();  // an engine may be made before the runtime's own constructors have run
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#endif
}
#endif

/// Slowest first, then nulls.
std::array<const Kernels*, 3> runnable() {
#if defined(EARFUL_X86)
    return {&detail::kScalarKernels, &detail::kSse2Kernels, runs_avx2() ? &detail::kAvx2Kernels : nullptr};
#elif defined(EARFUL_NEON)
    return {&detail::kScalarKernels, &detail::kNeonKernels};
#elif defined(__wasm__)
    return {&detail::kScalarKernels, &detail::kWasmKernels};
#else
#pragma message("earful has no vector code for this CPU, and will mix with its slow scalar reference")
    return {&detail::kScalarKernels};
#endif
}

}  // namespace

std::vector<Isa> available_isas() {
    std::vector<Isa> isas;
    for (const Kernels* table : runnable()) {
        if (table != nullptr) isas.push_back(table->isa);
    }
    return isas;
}

std::string_view name(Isa isa) noexcept {
    constexpr std::array<std::string_view, 5> kNames{"scalar", "sse2", "avx2", "neon", "wasm"};
    return std::size_t(isa) < kNames.size() ? kNames[std::size_t(isa)] : "unknown";
}

const Kernels& detail::kernels_for(std::optional<Isa> isa) {
    const Kernels* chosen = nullptr;
    for (const Kernels* table : runnable()) {
        if (table != nullptr && (!isa || table->isa == *isa)) chosen = table;
    }
    if (chosen != nullptr) return *chosen;

    std::string message = "isa: this CPU cannot run " + std::string(name(isa.value_or(Isa::scalar))) + "; it runs";
    for (const Isa available : available_isas()) message.append(" ").append(name(available));
    throw std::invalid_argument(message);
}

}  // namespace earful
