#include "harness.hpp"

#include <benchmark/benchmark.h>

#include <ctime>
#include <stdexcept>

#include "table.hpp"

namespace earful::bench {
namespace {

void run_round(benchmark::State& state, Contestant& contestant, double units_per_step) {
    // The other contestants have had the caches since this one's last round.
    contestant.prepare();
    contestant.step();

    const bool prepares = contestant.prepares();
    while (state.KeepRunning()) {
        if (prepares) {
            state.PauseTiming();
            contestant.prepare();
            state.ResumeTiming();
        }
        contestant.step();
    }
    contestant.check();

    using benchmark::Counter;
    state.counters[kSecondsPerUnit] = Counter(units_per_step, Counter::kIsIterationInvariantRate | Counter::kInvert);
    for (const auto& [name, value] : contestant.counters()) state.counters[name] = value;
}

}  // namespace

void add_case(const std::string& name, double units_per_step, Factory make) {
    auto kept = std::make_shared<std::unique_ptr<Contestant>>();
    auto failure = std::make_shared<std::string>();
    auto round = [name, kept, failure, units_per_step, make = std::move(make)](benchmark::State& state) {
        try {
            require(failure->empty(), *failure);
            if (!*kept) *kept = make();
            run_round(state, **kept, units_per_step);
        } catch (const std::exception& error) {
            failure->assign(error.what());
            record_failure(name, *failure);
            // Not SkipWithError: Google Benchmark's statistics can crash when only some rounds of a case have failed.
            if (state.iterations() == 0) {
                while (state.KeepRunning()) benchmark::ClobberMemory();
            }
            state.SetLabel("FAILED: " + *failure);
        }
        if (*kept) (*kept)->rest();
    };
    benchmark::RegisterBenchmark(name.c_str(), round);
}

void require(bool condition, const std::string& complaint) {
    if (!condition) throw std::runtime_error(complaint);
}

double thread_seconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

}  // namespace earful::bench
