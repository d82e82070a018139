// The other mixers. Each is an optional system package.
#pragma once

#include "workload.hpp"

namespace earful::bench {

struct Peer {
    const char* name = "";  ///< In the names of cases.
    const char* title = "";
    std::string (*version)() = nullptr;  ///< Null if it is not installed.
    std::unique_ptr<Contestant> (*make)(const Workload&) = nullptr;
    bool only_linear = false;
};

[[nodiscard]] Peer openal();
[[nodiscard]] Peer faudio();

[[nodiscard]] inline std::vector<Peer> peers() {
    return {
#ifdef EARFUL_BENCH_OPENAL
        openal(),
#else
        {.title = "OpenAL Soft"},
#endif
#ifdef EARFUL_BENCH_FAUDIO
        faudio(),
#else
        {.title = "FAudio"},
#endif
    };
}

}  // namespace earful::bench
