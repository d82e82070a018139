#pragma once

#include <string>

#include "workload.hpp"

namespace earful::bench {

struct Race {
    std::string name;
    Workload workload;
    double target = 0;  ///< Times as fast as the fastest peer.
};

/// A workload on earful, on earful with SSE2, and on each peer that can play it: the cases "mix/<name>/...".
void add_race(const Race& race);

}  // namespace earful::bench
