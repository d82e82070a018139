// Instruction sets. Each gives the same bits on every run; different ones agree within 1e-5 of full scale.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace earful {

enum class Isa : std::uint8_t { scalar, sse2, avx2, neon, wasm };

/// Those that this build has and this CPU runs, slowest first.
[[nodiscard]] std::vector<Isa> available_isas();
[[nodiscard]] std::string_view name(Isa isa) noexcept;

}  // namespace earful
