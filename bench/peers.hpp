// The other mixers. Each is optional.
#pragma once

#include <functional>

#include "workload.hpp"

namespace earful::bench {

struct Peer {
    const char* name = "";  ///< In the names of cases.
    const char* title = "";
    std::function<std::string()> version{};  ///< Empty if it is not installed.
    std::function<std::unique_ptr<Contestant>(const Workload&)> make{};
    bool (*enters)(const Workload&) = [](const Workload&) { return true; };
};

[[nodiscard]] std::vector<Peer> openal();
[[nodiscard]] Peer faudio();
[[nodiscard]] Peer miniaudio();

[[nodiscard]] inline std::vector<Peer> peers() {
#ifdef EARFUL_BENCH_OPENAL
    std::vector<Peer> all = openal();
#else
    std::vector<Peer> all{{.title = "OpenAL Soft"}};
#endif
#ifdef EARFUL_BENCH_FAUDIO
    all.push_back(faudio());
#else
    all.push_back({.title = "FAudio"});
#endif
#ifdef EARFUL_BENCH_MINIAUDIO
    all.push_back(miniaudio());
#endif
    return all;
}

}  // namespace earful::bench
