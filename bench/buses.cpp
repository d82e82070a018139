// What buses that carry audio add to a voice, without their effects.
#include "game.hpp"

namespace earful::bench {
namespace {

enum class Routing : std::uint8_t { one_send, eight_nodes };

class Routed final : public Contestant {
public:
    Routed(const Workload& workload, Routing routing) : game_(workload) {
        Scene& scene = game_.scene();
        for (int i = 0; i < (routing == Routing::one_send ? 1 : 8); ++i) {
            buses_.push_back(scene.add_bus(std::to_string(i)));
            scene.reserve_buffer(buses_.back());
        }
        std::size_t next = 0;
        for (const Sound sound : scene.sounds()) {
            SoundDef def = scene.definition(sound).value_or(SoundDef{});
            if (routing == Routing::one_send) def.sends = {{buses_[0], kQuietSend}};
            if (routing == Routing::eight_nodes) def.bus = buses_[next++ % buses_.size()];
            scene.update_sound(sound, def);
        }
    }

    void step() override {
        for (std::uint32_t update = 0; update < kUpdatesPerStep; ++update) {
            game_.move();
            game_.update();
            game_.render();
        }
    }

    void check() override {
        game_.check_mix();
        Scene& scene = game_.scene();
        scene.set_metered(buses_.back(), true);
        step();
        require(scene.read_meters(buses_.back()).value_or(BusMeters{}).peak[0] > 0, "nothing reaches the bus");
        scene.set_metered(buses_.back(), false);
    }

private:
    static constexpr float kQuietSend = 1e-3f;  // so that the mix has the level that `check_mix` expects

    Game game_;
    std::vector<Bus> buses_;
};

}  // namespace

void add_bus_cases() {
    const auto add = [](const std::string& base, const Workload& workload) {
        const auto add_routing = [&](const std::string& name, const std::string& label, Routing routing,
                                     Target target) {
            add_case(name, workload.voice_frames_per_step(), factory<Routed>(workload, routing));
            add_row({.section = "Buses that carry audio: what they add to a voice-frame",
                     .label = label + ", " + base,
                     .figure = {name},
                     .target = target,
                     .less = Figure{"mix/" + base + "/earful"}});
        };
        add_routing("buses/send/" + base, "a send on every voice", Routing::one_send, at_most(0.08));
        add_routing("buses/nodes/" + base, "voices on 8 buffers", Routing::eight_nodes, {});
    };
    add("unity", {.resampler = Resampler::linear, .clip_rate = kRate, .min_pitch = 1, .max_pitch = 1});
    add("cubic", {.resampler = Resampler::cubic});
}

}  // namespace earful::bench
