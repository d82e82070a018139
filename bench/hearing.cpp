// Footsteps among scattered walls. The level grows, but about 40 walls are in range of each step.
#include "earful/hearing.hpp"

#include <array>
#include <cmath>
#include <numbers>
#include <random>

#include "harness.hpp"

#ifdef EARFUL_BENCH_CLIPPER
#include <polyclipping/clipper.hpp>
#endif

namespace earful::bench {
namespace {

using hearing::Mode;
using hearing::Point;

constexpr double kRadius = 10;
constexpr std::size_t kWallsInRange = 40;
constexpr std::size_t kGuards = 16;
constexpr std::size_t kFootsteps = 64;  // in one timed step: too many for a branch predictor to learn
constexpr double kCell = 3;             // holds one wall, which may overlap its neighbours
constexpr double kCircleArea = std::numbers::pi * kRadius * kRadius;

struct Rectangle {
    Point low, high;

    [[nodiscard]] double distance(Point p) const {
        return std::hypot(std::max({low.x - p.x, 0.0, p.x - high.x}), std::max({low.y - p.y, 0.0, p.y - high.y}));
    }
};

struct Footstep {
    Point origin{};
    std::vector<Rectangle> walls{};  // in range
    std::array<Point, kGuards> guards{};
};

// Every size of level has the same footsteps among the same walls, so that only its size differs.
class Town {
public:
    explicit Town(int wall_count) {
        const auto add_wall = [&](int column, int row) {
            const Point middle{(column + uniform(0, 1)) * kCell, (row + uniform(0, 1)) * kCell};
            Point half{uniform(0.4, 1.5), uniform(0.1, 0.3)};
            if (uniform(0, 1) < 0.5) std::swap(half.x, half.y);
            walls.push_back({{middle.x - half.x, middle.y - half.y}, {middle.x + half.x, middle.y + half.y}});
        };
        const auto grow_to = [&](int count) {
            for (auto i = static_cast<int>(walls.size()); i < count; ++i) {
                const auto shell = static_cast<int>(std::sqrt(i));  // each adds a row and a column to a square
                const int place = i - shell * shell;
                add_wall(std::min(place, shell), std::min(shell, 2 * shell - place));
            }
        };
        grow_to(1'000);
        while (footsteps.size() < kFootsteps) try_footstep();
        grow_to(wall_count);
    }

    std::vector<Rectangle> walls;
    std::vector<Footstep> footsteps;

private:
    double uniform(double low, double high) { return low + (high - low) * static_cast<double>(random_()) / 0x1p32; }

    void try_footstep() {
        Footstep step{.origin = {uniform(15, 75), uniform(15, 75)}};
        for (const Rectangle& wall : walls) {
            if (wall.distance(step.origin) < 0.1) return;
            if (wall.distance(step.origin) < kRadius) step.walls.push_back(wall);
        }
        if (step.walls.size() != kWallsInRange) return;
        for (Point& guard : step.guards) {
            const double distance = kRadius * std::sqrt(uniform(0, 1));
            const double angle = uniform(0, 2 * std::numbers::pi);
            guard = {step.origin.x + distance * std::cos(angle), step.origin.y + distance * std::sin(angle)};
        }
        footsteps.push_back(step);
    }

    std::mt19937 random_{
        1};  // NOLINT(cert-msc32-c,cert-msc51-cpp,bugprone-random-generator-seed): the same town each run
};

enum class Work : std::uint8_t { guards, triangles };

class Ripples final : public Contestant {
public:
    Ripples(int wall_count, Mode mode, Work work) : mode_(mode), work_(work) {
        Town town(wall_count);
        for (const Rectangle& wall : town.walls) level_.add_rectangle(wall.low, wall.high);
        footsteps_ = std::move(town.footsteps);
    }

    void step() override {
        share_ = 0;
        for (const Footstep& footstep : footsteps_) {
            const hearing::Ripple ripple = level_.ripple(footstep.origin, kRadius, mode_);
            if (work_ == Work::guards) {
                for (const Point guard : footstep.guards) share_ += ripple.arrival(guard).heard ? 1.0 / kGuards : 0;
            } else {
                for (const auto& [a, b, c] : ripple.triangles()) {
                    share_ += ((b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x)) / 2 / kCircleArea;
                }
            }
        }
    }

    void check() override {
        require(share_ > 0.5 * kFootsteps && share_ < 0.97 * kFootsteps, "too little or too much of the circle hears");
    }

private:
    Mode mode_;
    Work work_;
    hearing::Level level_;
    std::vector<Footstep> footsteps_;
    double share_ = 0;
};

#ifdef EARFUL_BENCH_CLIPPER
// Only the subtraction is timed: it is handed the walls in range, and neither picks a piece nor answers a guard.
class ClipperCircles final : public Contestant {
public:
    ClipperCircles() {
        for (const Footstep& footstep : Town(1'000).footsteps) {
            auto& [circle, walls] = problems_.emplace_back();
            for (int i = 0; i < kChords; ++i) {
                const double angle = 2 * std::numbers::pi * i / kChords;
                circle.push_back(scaled(footstep.origin.x + kRadius * std::cos(angle),
                                        footstep.origin.y + kRadius * std::sin(angle)));
            }
            for (const auto& [low, high] : footstep.walls) {
                walls.push_back(
                    {scaled(low.x, low.y), scaled(high.x, low.y), scaled(high.x, high.y), scaled(low.x, high.y)});
            }
        }
    }

    void step() override {
        for (const auto& [circle, walls] : problems_) {
            ClipperLib::Clipper clipper;
            clipper.AddPath(circle, ClipperLib::ptSubject, true);
            clipper.AddPaths(walls, ClipperLib::ptClip, true);
            clipper.Execute(ClipperLib::ctDifference, rings_, ClipperLib::pftNonZero, ClipperLib::pftNonZero);
        }
    }

    void check() override {
        double share = 0;
        for (const ClipperLib::Path& ring : rings_) share += ClipperLib::Area(ring) / (kScale * kScale * kCircleArea);
        require(share > 0.5 && share < 0.97, "too little or too much of the circle is left");
    }

private:
    static constexpr int kChords = 64;
    static constexpr double kScale = 1'000;

    static ClipperLib::IntPoint scaled(double x, double y) {
        return {std::llround(x * kScale), std::llround(y * kScale)};
    }

    std::vector<std::pair<ClipperLib::Path, ClipperLib::Paths>> problems_;
    ClipperLib::Paths rings_;
};
#endif

void add_mode(const std::string& name, Mode mode) {
    const std::string section = "Hearing: 40 walls in range";
    const std::string stem = "hearing/" + name + "/";
    for (const int walls : {1'000, 10'000, 100'000}) {
        const std::string count = std::to_string(walls);
        add_case(stem + count, kFootsteps, factory<Ripples>(walls, mode, Work::guards));
        if (walls == 1'000) {
            add_row({section,
                     name + " and 16 guards, 1000 walls",
                     {stem + count},
                     kMicroseconds,
                     {{"hearing/clipper"}},
                     faster_by(1)});
        } else {
            add_row({section,
                     "  " + count + " walls",
                     {stem + count},
                     kMicroseconds,
                     {{stem + "1000"}},
                     ratio_at_most(1.25)});
        }
    }
    add_case(stem + "triangles", kFootsteps, factory<Ripples>(1'000, mode, Work::triangles));
    add_row({section, name + " and its triangles", {stem + "triangles"}, kMilliseconds, {}, at_most(2)});
}

}  // namespace

void add_hearing_cases() {
#ifdef EARFUL_BENCH_CLIPPER
    add_case("hearing/clipper", kFootsteps, factory<ClipperCircles>());
#endif
    add_mode("path", Mode::path);
    add_mode("connected", Mode::connected);
}

}  // namespace earful::bench
