#include <algorithm>
#include <fstream>
#include <iostream>
#include <string_view>

#include "earful/isa.hpp"
#include "peers.hpp"
#include "table.hpp"

namespace earful::bench {
namespace {

void print_help() {
    std::cout << "With no flags, runs every case in short interleaved rounds and prints a table of the minima.\n"
                 "  --check  runs each case once, to see that it does its work; the times mean nothing\n"
                 "Google Benchmark's flags override the defaults. --benchmark_format replaces the table.\n\n";
    benchmark::PrintDefaultHelp();
}

std::string cpu_name() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
    }
    return "unknown";
}

/// Also puts the same facts in the JSON output.
std::string describe_machine() {
    std::vector<std::pair<std::string, std::string>> facts{
        {"CPU", cpu_name()},
        {"earful", std::string(EARFUL_BENCH_BUILD ", ").append(name(available_isas().back()))},
    };
    for (const Peer& peer : peers()) facts.emplace_back(peer.title, peer.version ? peer.version() : "not installed");
    std::string heading;
    for (const auto& [key, value] : facts) {
        benchmark::AddCustomContext(key, value);
        heading.append(key).append(": ").append(value).append("\n");
    }
    return heading;
}

void add_cases() {
    add_mixing_cases();
    add_headphones_cases();
    add_effect_cases();
    add_bus_cases();
    add_worst_block_cases();
    add_scaling_cases();
    add_editing_cases();
    add_swarm_cases();
#ifdef EARFUL_BENCH_STREAMING
    add_streaming_cases();
#endif
#ifdef EARFUL_BENCH_HEARING
    add_hearing_cases();
    add_attached_level_cases();
#endif
#ifdef EARFUL_BENCH_ROOMS
    add_rooms_cases();
#endif
#ifdef EARFUL_BENCH_BANKS
    add_bank_cases();
#endif
    add_kernel_cases();
}

int run(std::vector<std::string> arguments) {
    const bool once = std::erase(arguments, "--check") > 0;
    const bool own_format = std::ranges::any_of(arguments, [](std::string_view argument) {
        return argument.starts_with("--benchmark_format") || argument.starts_with("--benchmark_list_tests");
    });
    // A shared machine slows down for seconds on end, so each case needs many short rounds spread over the whole run.
    // These go first, because the last of two flags wins.
    arguments.insert(arguments.begin() + 1, {once ? "--benchmark_repetitions=1" : "--benchmark_repetitions=20",
                                             once ? "--benchmark_min_time=0.000001" : "--benchmark_min_time=0.01",
                                             "--benchmark_enable_random_interleaving=true"});
    std::vector<char*> pointers;
    pointers.reserve(arguments.size());
    for (std::string& argument : arguments) pointers.push_back(argument.data());
    int count = static_cast<int>(pointers.size());
    benchmark::Initialize(&count, pointers.data(), print_help);
    if (benchmark::ReportUnrecognizedArguments(count, pointers.data())) return 2;

    add_cases();
    Table table(describe_machine() + (once ? "One round only: the times mean nothing.\n"
                                           : "Thread CPU time, the least of interleaved rounds.\n"));
    const std::size_t matched = benchmark::RunSpecifiedBenchmarks(own_format ? nullptr : &table);
    benchmark::ClearRegisteredBenchmarks();  // the peers must close before their libraries do
    benchmark::Shutdown();
    return report_failures() || matched == 0 ? 1 : 0;
}

}  // namespace
}  // namespace earful::bench

int main(int argc, char** argv) {
    try {
        return earful::bench::run({argv, argv + argc});
    } catch (const std::exception& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
