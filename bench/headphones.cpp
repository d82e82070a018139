// Binaural voices, beside OpenAL Soft with its HRTF on, which by default filters every voice ("full" mode).
#include <cmath>

#include "game.hpp"
#include "race.hpp"

namespace earful::bench {
namespace {

/// As `unity`, so that the resampler is no part of it.
Workload on_headphones(std::uint32_t voices) {
    return {.resampler = Resampler::linear,
            .emitters = voices,
            .voices = voices,
            .clip_rate = kRate,
            .min_pitch = 1,
            .max_pitch = 1,
            .headphones = true};
}

/// The listener turns, so that every voice moves as fast as that.
class TurningHead final : public Contestant {
public:
    TurningHead(const Workload& workload, float turns_a_second)
        : game_(workload), degrees_a_move_(360 * turns_a_second * float(kUpdateSeconds)) {}

    void step() override {
        for (std::uint32_t update = 0; update < kUpdatesPerStep; ++update) {
            yaw_ = std::fmod(yaw_ + degrees_a_move_, 360.0f);
            game_.scene().set_listener({.yaw = yaw_});
            game_.move();
            game_.update();
            game_.render();
        }
    }
    void check() override { game_.check_mix(); }

private:
    Game game_;
    float degrees_a_move_;
    float yaw_ = 0;
};

void add_turning(const std::string& name, const std::string& label, const Workload& workload, float turns_a_second) {
    add_case("headphones/" + name, workload.voice_frames_per_step(), factory<TurningHead>(workload, turns_a_second));
    add_row({"Other scenes on headphones: a voice-frame",
             label,
             {"headphones/" + name},
             kNanoseconds,
             {{"mix/headphones64/earful"}}});
}

}  // namespace

void add_headphones_cases() {
    for (const std::uint32_t voices : {16U, 64U, 256U})
        add_race({"headphones" + std::to_string(voices), on_headphones(voices), 4});
    Workload workload = on_headphones(64);
    add_turning("turning", "the head turns once a second", workload, 1);
    add_turning("spinning", "four times a second", workload, 4);
    workload.block_frames = 128;
    add_turning("block_128", "128-frame blocks", workload, 0);
}

}  // namespace earful::bench
