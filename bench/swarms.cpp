// A swarm whose points are all replaced each frame.
#include <array>

#include "workload.hpp"

namespace earful::bench {
namespace {

enum class Timed : std::uint8_t { both, set_points, update };

class Swarm final : public Contestant {
public:
    Swarm(std::uint32_t points, std::uint32_t listeners, Timed timed)
        : walkers_({.emitters = points}), weights_(points, 0.5f), timed_(timed) {
        for (std::uint32_t i = 1; i < listeners; ++i) scene().set_listener({.position = {20.0 * i, 0, 0}}, i);
        const Sound sound = scene().add_sound({.clip = Clip(clip_samples({}, 0)), .loop = true});
        swarm_ = scene().play_swarm(sound, {.saturation = kSaturation, .max_points = points});
    }

    [[nodiscard]] bool prepares() const override { return true; }
    void prepare() override {
        if (timed_ == Timed::set_points) scene().update(kUpdateSeconds);
        engine_.mixer().render(output_);
        walkers_.move();
        if (timed_ == Timed::update) set_points();
    }
    void step() override {
        if (timed_ != Timed::update) set_points();
        if (timed_ != Timed::set_points) scene().update(kUpdateSeconds);
    }

    void check() override {
        for (int i = 0; i < 2; ++i) {
            scene().update(kUpdateSeconds);
            engine_.mixer().render(output_);
        }
        const SwarmInfo info = scene().swarm_info(swarm_).value_or(SwarmInfo{});
        require(info.points == weights_.size(), "the swarm did not take its points");
        require(info.intensity > 0 && info.intensity < 1, "the swarm is silent or saturated");
        require(output_ != decltype(output_){}, "the output is silent");
    }

private:
    static constexpr float kSaturation = 1'000;

    Scene& scene() { return engine_.scene(); }
    void set_points() { scene().set_points(swarm_, walkers_.positions(), weights_); }

    Walkers walkers_;
    std::vector<float> weights_;
    Timed timed_;
    Engine engine_;
    Emitter swarm_;
    std::array<float, std::size_t{2} * kUpdateFrames> output_{};
};

}  // namespace

void add_swarm_cases() {
    for (const std::uint32_t points : {100'000U, 1'000'000U}) {
        const auto add = [points](const std::string& name, const std::string& label, std::uint32_t listeners,
                                  Timed timed) {
            const std::string count = std::to_string(points);
            const std::string stem = "swarm/" + name + "/";
            add_case(stem + count, static_cast<double>(points) * listeners, factory<Swarm>(points, listeners, timed));
            Row row{"Swarms: a point and listener", label + ", " + count, {stem + count}};
            if (points != 100'000) {
                row.against = {{stem + "100000"}};
            } else if (timed == Timed::both) {
                row.target = at_most(3);
            }
            add_row(row);
        };
        add("both", "set_points and update", 1, Timed::both);
        add("set_points", "  set_points alone", 1, Timed::set_points);
        add("update", "  update alone", 1, Timed::update);
        add("four_listeners", "both, with four listeners", 4, Timed::both);
    }
}

}  // namespace earful::bench
