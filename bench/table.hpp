// Gathers each figure's minimum over the rounds, and prints the rows that have one.
#pragma once

#include <benchmark/benchmark.h>

#include <optional>

#include "harness.hpp"

namespace earful::bench {

/// A case that has failed in any round shows no figure.
void record_failure(const std::string& name, const std::string& complaint);
/// Names each on standard error, and returns whether there were any.
bool report_failures();

class Table final : public benchmark::BenchmarkReporter {
public:
    explicit Table(std::string heading) : heading_(std::move(heading)) {}

    bool ReportContext(const Context& context) override;
    void ReportRuns(const std::vector<Run>& runs) override;
    void Finalize() override;

private:
    [[nodiscard]] std::optional<double> least(const Figure& figure) const;
    [[nodiscard]] std::string line(const Row& row, double value) const;

    std::string heading_;
    std::map<std::string, Counters> minima_;
};

}  // namespace earful::bench
