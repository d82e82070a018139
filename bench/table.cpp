#include "table.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace earful::bench {
namespace {

std::vector<Row>& rows() {
    static std::vector<Row> all;
    return all;
}

std::map<std::string, std::string>& failures() {
    static std::map<std::string, std::string> all;
    return all;
}

std::string number(double value) {
    std::ostringstream text;
    text << std::fixed << std::setprecision(value < 10 ? 2 : value < 100 ? 1 : 0) << value;
    return text.str();
}

std::string verdict(const Row& row, double shown, std::optional<double> ratio) {
    const auto [kind, bound] = row.target;
    std::ostringstream text;
    if (kind == Target::Kind::at_most) {
        text << "<= " << bound << ' ' << row.unit.name << (shown <= bound ? " met" : " MISSED");
    } else if (kind == Target::Kind::faster_by && ratio) {
        text << ">= " << bound << (1 / *ratio >= bound ? "x met" : "x MISSED");
    } else if (kind == Target::Kind::ratio_at_most && ratio) {
        text << "<= " << bound << (*ratio <= bound ? "x met" : "x MISSED");
    }
    return text.str();
}

}  // namespace

void add_row(Row row) { rows().push_back(std::move(row)); }

void record_failure(const std::string& name, const std::string& complaint) { failures().emplace(name, complaint); }

bool report_failures() {
    for (const auto& [name, complaint] : failures()) std::cerr << "FAILED " << name << ": " << complaint << '\n';
    return !failures().empty();
}

bool Table::ReportContext(const Context& /*context*/) {
    GetOutputStream() << heading_ << std::flush;
    return true;
}

void Table::ReportRuns(const std::vector<Run>& runs) {
    for (const Run& run : runs) {
        if (run.run_type != Run::RT_Iteration) continue;
        for (const auto& [name, counter] : run.counters) {
            double& kept = minima_[run.run_name.function_name].emplace(name, counter.value).first->second;
            kept = std::min(kept, counter.value);
        }
    }
}

std::optional<double> Table::least(const Figure& figure) const {
    const auto found = minima_.find(figure.name);
    if (found == minima_.end() || failures().contains(figure.name)) return {};
    return found->second.at(figure.counter);
}

std::string Table::line(const Row& row, double value) const {
    std::optional<double> ratio;
    std::string comparison;
    for (const Figure& figure : row.against) {
        const auto other = least(figure);
        if (!other || (ratio && value / *other <= *ratio)) continue;
        ratio = value / *other;
        comparison = row.target.kind == Target::Kind::faster_by ? number(1 / *ratio) + "x as fast as "
                                                                : number(*ratio) + "x the cost of ";
        comparison += figure.counter == kSecondsPerUnit ? figure.name : figure.counter;
    }
    const double shown = value * row.unit.scale;
    std::ostringstream text;
    text << "  " << std::left << std::setw(40) << row.label << std::right << std::setw(8) << number(shown) << ' '
         << std::left << std::setw(4) << row.unit.name << std::setw(46) << comparison << verdict(row, shown, ratio);
    const std::string padded = text.str();
    return padded.substr(0, padded.find_last_not_of(' ') + 1);
}

void Table::Finalize() {
    std::string section;
    for (const Row& row : rows()) {
        const auto value = least(row.figure);
        const auto base = row.less ? least(*row.less) : 0.0;
        if (!value || !base) continue;
        if (row.section != section) GetOutputStream() << '\n' << (section = row.section) << '\n';
        GetOutputStream() << line(row, *value - *base) << '\n';
    }
}

}  // namespace earful::bench
