// kemar.wasm: the built-in head's table, and the code that unpacks it. earful.js copies the result into earful.wasm.
#include <array>

#include "head/measurements.hpp"
#include "value.hpp"

namespace earful::web {

/// The sample rate and the taps, then the address and the number of floats of the directions, responses and delays.
EARFUL_EXPORT(unpack) const std::uintptr_t* unpack_head() {
    const auto& [sample_rate, taps, directions, responses, delays] = detail::kemar();
    const auto address = [](auto span) { return reinterpret_cast<std::uintptr_t>(span.data()); };
    static const std::array<std::uintptr_t, 8> parts{
        sample_rate,     taps,         address(directions), 3 * directions.size(), address(responses), responses.size(),
        address(delays), delays.size()};
    return parts.data();
}

}  // namespace earful::web
