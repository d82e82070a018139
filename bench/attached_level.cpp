// A listener walks among pillars that are all in range. The figure is the slowest update of the walk.
#include <algorithm>
#include <cmath>
#include <random>

#include "earful/engine.hpp"
#include "earful/hearing.hpp"
#include "harness.hpp"

namespace earful::bench {
namespace {

class PillarWalk final : public Contestant {
public:
    /// Walled-in sounds have no way round, which takes the longest to find out.
    PillarWalk(int pillars, bool walled_in) {
        constexpr double kSide = 50;
        const auto columns = static_cast<int>(std::ceil(std::sqrt(pillars)));
        const double step = kSide / columns;
        for (int i = 0; i < pillars; ++i) {
            const std::div_t place = std::div(i, columns);
            const hearing::Point corner{(place.rem + uniform(0.2, 0.5)) * step - kSide / 2,
                                        (place.quot + uniform(0.2, 0.5)) * step - kSide / 2};
            level_.add_rectangle(corner, {corner.x + 0.3 * step, corner.y + 0.3 * step});
        }
        lane_ = std::floor(columns / 2.0) * step - kSide / 2;
        if (walled_in) level_.add_rectangle({-kSide, lane_ + 5}, {kSide, lane_ + 5.1});

        Scene& scene = engine_.scene();
        level_.attach(scene, 40);
        const Sound hum = scene.add_sound({.clip = Clip(std::vector<float>(256, 1)), .loop = true});
        for (int i = 0; i < 64; ++i)
            emitters_.push_back(scene.play(hum, {.position = Position{uniform(-20, 20), 0, uniform(-20, 20)}}));
        slowest_.fill(1);
    }

    void step() override {
        for (std::size_t frame = 0; frame < slowest_.size(); ++frame) {
            engine_.scene().set_listener({.position = {0.05 * static_cast<double>(frame), 0, lane_}});
            const double before = thread_seconds();
            engine_.scene().update(1.0 / 60);
            slowest_[frame] = std::min(slowest_[frame], thread_seconds() - before);
        }
    }

    void check() override {
        const auto bends = [&](Emitter emitter) {
            const auto settings = engine_.scene().settings(emitter);
            return settings->path && settings->blocked == 0;
        };
        require(std::ranges::count_if(emitters_, bends) > 10, "too few sounds come round the pillars");
    }

    /// Each frame counts at its quickest, which leaves out the machine's own stalls.
    [[nodiscard]] Counters counters() const override { return {{"slowest", std::ranges::max(slowest_)}}; }

private:
    double uniform(double low, double high) { return low + (high - low) * static_cast<double>(random_()) / 0x1p32; }

    std::mt19937 random_{1};
    hearing::Level level_;
    Engine engine_;
    std::vector<Emitter> emitters_;
    double lane_ = 0;
    std::array<double, 32> slowest_{};
};

}  // namespace

void add_attached_level_cases() {
    for (const bool walled_in : {false, true}) {
        for (const int pillars : {500, 1'000, 2'000}) {
            const std::string count = std::to_string(pillars);
            const std::string name = "attached_level/" + count + (walled_in ? "/wall" : "");
            add_case(name, 32, factory<PillarWalk>(pillars, walled_in));
            add_row({"Hearing: the slowest update with an attached level",
                     count + " pillars in range" + (walled_in ? ", and a wall with no way round" : ""),
                     {name, "slowest"},
                     kMilliseconds,
                     {},
                     at_most(2)});
        }
    }
}

}  // namespace earful::bench
