// A seeded game that edits its bus graph, and changes all that can change in it each frame.
#pragma once

#include <array>
#include <limits>
#include <random>
#include <string>

#include "earful/effects.hpp"
#include "earful/engine.hpp"
#include "support.hpp"

namespace earful::test {

class BusyGraph {
public:
    explicit BusyGraph(const EngineConfig& config, std::uint32_t seed = 1) : engine(config), random_(seed) {
        for (std::size_t i = 0; i < buses_.size(); ++i) add_bus(i);
        reverb_ = std::make_shared<Reverb>(ReverbDef{.decay = 0.3f});
        hall_ = scene_.add_bus("hall", {}, {reverb_});
        scene_.set_metered(hall_, true);
        scene_.add_send(buses_[0], hall_, 0.5f);
        scene_.set_effects({}, {std::make_shared<Compressor>(CompressorDef{.sidechain = hall_})});
        snapshot_ = scene_.add_snapshot("under water", {.buses = {{.bus = hall_, .gain = 0.5f, .cutoff_hz = 500},
                                                                  {.bus = buses_[1], .sends = {{hall_, 1}}}},
                                                        .parameters = {{reverb_, "decay", 1}}});
        const Clip clip(noise(3'000), {.channels = 2, .memory = config.memory});
        sound_ = scene_.add_sound({.clip = clip, .sends = {{hall_, 0.3f}}});
    }

    /// Per-frame calls, some of them bad or stale, and an update.
    void frame() noexcept {
        PlayDef play{.pitch = 1 + number(), .bus = any_bus()};
        if (below(4) > 0) play.position = any_position();
        any_emitter() = scene_.play(sound_, play);
        scene_.set_send(any_emitter(), any_bus(), number());
        scene_.set_send(any_emitter(), hall_, number());
        scene_.set_send(any_bus(), hall_, number());
        scene_.set_gain(any_bus(), number());
        scene_.set_placement(below(2) == 0 ? hall_ : any_bus(),
                             below(3) > 0 ? std::optional(any_position()) : std::nullopt, number());
        reverb_->set(Reverb::kWet, number());
        if (below(20) == 0) reverb_->set_bypass(below(3) == 0);
        if (below(20) == 0) reverb_->reset();
        if (below(10) == 0) scene_.fade_to(snapshot_, number(), 0.05);
        hall_peak = std::max(hall_peak, scene_.read_meters(hall_).value_or(BusMeters{}).peak[0]);
        scene_.update(0.004);
    }

    /// One set-up call. A cycle, or the removal of a side chain, is refused and counted.
    void edit() {
        const std::size_t index = below(buses_.size());
        const Bus bus = buses_[index];
        try {
            switch (below(8)) {
                case 0:
                    scene_.set_effects(bus, {std::make_shared<Echo>(EchoDef{.delay = 0.01f, .max_delay = 0.02f})});
                    break;
                case 1:
                    scene_.set_effects(bus, {std::make_shared<Compressor>(CompressorDef{.sidechain = any_bus()})});
                    break;
                case 2:
                    move_effects(bus, any_bus());
                    break;
                case 3:
                    scene_.add_send(bus, any_bus(), 0.2f);
                    break;
                case 4:
                    for (const Send& send : scene_.sends(bus)) scene_.remove_send(bus, send.bus);
                    break;
                case 5:
                    scene_.set_metered(bus, below(2) == 0);
                    break;
                case 6:
                    scene_.remove_bus(bus);
                    for (std::size_t i = index; i < buses_.size(); ++i) {
                        if (!scene_.info(buses_[i])) add_bus(i);
                    }
                    break;
                default:
                    scene_.release_removed();
            }
        } catch (const std::invalid_argument&) {
            ++refused_edits;
        }
    }

    Engine engine;
    float hall_peak = 0;
    int refused_edits = 0;

private:
    void add_bus(std::size_t index) {
        buses_[index] = scene_.add_bus(std::to_string(index), index > 1 ? buses_[index / 2 - 1] : Bus{});
    }
    void move_effects(Bus from, Bus to) {
        const Effects effects = scene_.effects(from);
        scene_.set_effects(from, {});
        scene_.set_effects(to, effects);
    }

    std::size_t below(std::size_t bound) noexcept { return random_() % bound; }
    /// From 0 to 1, often 0, and now and then NaN.
    float number() noexcept {
        const std::size_t draw = below(100);
        return draw == 0 ? std::numeric_limits<float>::quiet_NaN() : draw < 20 ? 0 : float(draw) / 100;
    }
    Position any_position() noexcept { return {8 * number() - 4, 0, 8 * number() - 4}; }
    Bus any_bus() noexcept { return buses_[below(buses_.size())]; }
    Emitter& any_emitter() noexcept { return emitters_[below(emitters_.size())]; }

    Scene& scene_ = engine.scene();
    std::minstd_rand random_;
    std::array<Bus, 6> buses_{};
    std::array<Emitter, 8> emitters_{};
    Bus hall_;
    Sound sound_;
    Snapshot snapshot_;
    std::shared_ptr<Reverb> reverb_;
};

}  // namespace earful::test
