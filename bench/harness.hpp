// Cases are what is timed; rows are how the table shows them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace earful::bench {

using Counters = std::map<std::string, double>;

/// Made when its case first runs and kept for all rounds, so that setting up is neither timed nor repeated.
class Contestant {
public:
    virtual ~Contestant() = default;

    /// The timed work. It should last 10 microseconds or more, to dwarf the reading of the clock.
    virtual void step() = 0;
    /// After each round. Throws if the work was not really done.
    virtual void check() = 0;
    /// Untimed work before each round, and also before each step if `prepares` says so.
    virtual void prepare() {}
    [[nodiscard]] virtual bool prepares() const { return false; }
    /// After each round, whether it failed or not: gives up what another contestant will need.
    virtual void rest() {}
    /// Figures other than the time of a step.
    [[nodiscard]] virtual Counters counters() const { return {}; }
};

using Factory = std::function<std::unique_ptr<Contestant>()>;

template <class T, class... Args>
Factory factory(Args... args) {
    return [=] { return std::make_unique<T>(args...); };
}

/// The counter that every case has: thread CPU seconds for each unit of work.
inline constexpr const char* kSecondsPerUnit = "seconds_per_unit";

void add_case(const std::string& name, double units_per_step, Factory make);

/// Throws std::runtime_error with the complaint.
void require(bool condition, const std::string& complaint);
[[nodiscard]] double thread_seconds();

/// The least value that a case's counter had in any round.
struct Figure {
    std::string name{};
    std::string counter = kSecondsPerUnit;
};

struct Unit {
    const char* name = "";
    double scale = 1;
};

inline constexpr Unit kNanoseconds{"ns", 1e9};
inline constexpr Unit kMicroseconds{"us", 1e6};
inline constexpr Unit kMilliseconds{"ms", 1e3};
inline constexpr Unit kBytes{"B", 1};
inline constexpr Unit kKilobytes{"kB", 1e-3};

struct Target {
    enum class Kind { none, faster_by, ratio_at_most, at_most };
    Kind kind = Kind::none;
    double bound = 0;
};

inline Target faster_by(double times) { return {Target::Kind::faster_by, times}; }
inline Target ratio_at_most(double times) { return {Target::Kind::ratio_at_most, times}; }
/// In the row's unit.
inline Target at_most(double value) { return {Target::Kind::at_most, value}; }

struct Row {
    std::string section{};
    std::string label{};
    Figure figure{};
    Unit unit = kNanoseconds;
    std::vector<Figure> against{};  ///< The ratio is to the least of those that ran.
    Target target{};
    std::optional<Figure> less{};  ///< Taken off `figure`, to show what something adds.
};

void add_row(Row row);

// Each is defined in the file of its name.
void add_mixing_cases();
void add_headphones_cases();
void add_effect_cases();
void add_bus_cases();
void add_worst_block_cases();
void add_scaling_cases();
void add_editing_cases();
void add_swarm_cases();
void add_streaming_cases();
void add_kernel_cases();
void add_hearing_cases();
void add_attached_level_cases();
void add_rooms_cases();
void add_bank_cases();

}  // namespace earful::bench
