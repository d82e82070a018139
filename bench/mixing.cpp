// Whole-engine workloads: moves, update and render together, beside the peers and beside each other.
#include <algorithm>
#include <array>

#include "game.hpp"
#include "peers.hpp"

namespace earful::bench {
namespace {

class Mixing final : public Contestant {
public:
    explicit Mixing(const Workload& workload) : game_(workload) {}

    void step() override {
        for (std::uint32_t update = 0; update < kUpdatesPerStep; ++update) {
            game_.move();
            game_.update();
            game_.render();
        }
    }
    void check() override { game_.check_mix(); }

private:
    Game game_;
};

struct Race {
    std::string name;
    Workload workload;
    double target = 0;
};

bool is_crowd(const Workload& workload) { return workload.emitters > workload.voices; }
Unit unit_of(const Workload& workload) { return is_crowd(workload) ? kMicroseconds : kNanoseconds; }

Figure add_workload(const std::string& name, const Workload& workload, Factory make) {
    add_case(name, is_crowd(workload) ? kUpdatesPerStep : workload.voice_frames_per_step(), std::move(make));
    return {name};
}

Figure add_earful(const std::string& name, const Workload& workload) {
    return add_workload(name, workload, factory<Mixing>(workload));
}

/// A peer with only linear interpolation stays out of the races that are about the resampler. It runs the filtered one
/// with its own, cheaper, resampler, so that can only raise the bar.
std::vector<Figure> add_peers(const Race& race, const std::string& section) {
    const Workload& workload = race.workload;
    std::vector<Figure> figures;
    for (const Peer& peer : peers()) {
        if (peer.make == nullptr) continue;
        if (peer.only_linear && workload.resampler != Resampler::linear && workload.filter_every == 0) continue;
        figures.push_back(add_workload("mix/" + race.name + "/" + peer.name, workload,
                                       [make = peer.make, workload] { return make(workload); }));
        add_row({section, std::string("  ") + peer.title + ", " + race.name, figures.back(), unit_of(workload)});
    }
    return figures;
}

void add_races() {
    const std::array<Race, 6> races{{
        {"unity", {.resampler = Resampler::linear, .clip_rate = kRate, .min_pitch = 1, .max_pitch = 1}, 4.5},
        {"linear", {.resampler = Resampler::linear}, 3.3},
        {"cubic", {.resampler = Resampler::cubic}, 4},
        {"occluded", {.resampler = Resampler::cubic, .filter_every = 1}, 6},
        {"sinc", {.resampler = Resampler::sinc}, 3},
        {"crowd", {.resampler = Resampler::linear, .emitters = 10'000, .voices = 64}, 2},
    }};
    const std::string section = "Beside the faster peer: a voice-frame, or for the crowd an update and 768 frames";
    const auto isas = available_isas();
    const bool also_sse2 = isas.back() != Isa::sse2 && std::ranges::count(isas, Isa::sse2) > 0;
    for (const Race& race : races) {
        const std::string name = "mix/" + race.name + "/earful";
        const Unit unit = unit_of(race.workload);
        const std::vector<Figure> rivals = add_peers(race, section);
        add_row(
            {section, "earful, " + race.name, add_earful(name, race.workload), unit, rivals, faster_by(race.target)});
        if (!also_sse2) continue;
        Workload narrow = race.workload;
        narrow.isa = Isa::sse2;
        add_row({section, "earful on SSE2, " + race.name, add_earful(name + "_sse2", narrow), unit, rivals,
                 faster_by(1.5)});
    }
    add_row({section,
             "earful's sinc beside their linear",
             {"mix/sinc/earful"},
             kNanoseconds,
             {{"mix/linear/openal"}, {"mix/linear/faudio"}}});
}

void add_cliffs() {
    const auto add = [](const std::string& name, const std::string& label, const Workload& workload,
                        const std::string& base = "sinc", Target target = {}) {
        add_row({"Other scenes, in the same units",
                 label,
                 add_earful("cliff/" + name, workload),
                 unit_of(workload),
                 {{"mix/" + base + "/earful"}},
                 target});
    };
    constexpr Resampler kCubic = Resampler::cubic;
    add("pitch_quarter", "pitch 1/4", {.min_pitch = 0.25f, .max_pitch = 0.25f});
    add("pitch_half", "pitch 1/2", {.min_pitch = 0.5f, .max_pitch = 0.5f});
    add("pitch_2", "pitch 2", {.min_pitch = 2, .max_pitch = 2});
    add("pitch_4", "pitch 4", {.min_pitch = 4, .max_pitch = 4});
    add("pitch_any", "pitches from 1/4 to 4", {.min_pitch = 0.25f, .max_pitch = 4});
    add("pitch_any_cubic", "pitches from 1/4 to 4, cubic", {.resampler = kCubic, .min_pitch = 0.25f, .max_pitch = 4},
        "cubic");
    add("short_loops", "64-frame loops", {.clip_frames = 64});
    add("short_loops_cubic", "64-frame loops, cubic", {.resampler = kCubic, .clip_frames = 64}, "cubic");
    add("stereo_clips", "stereo clips", {.clip_channels = 2});
    add("block_128", "128-frame blocks", {.block_frames = 128});
    add("block_128_cubic", "128-frame blocks, cubic", {.resampler = kCubic, .block_frames = 128}, "cubic");
    add("half_filtered", "every other voice filtered", {.resampler = kCubic, .filter_every = 2}, "occluded");
    add("silent_tail", "filters ringing into silence", {.resampler = kCubic, .filter_every = 1, .silent_tail = true},
        "occluded");
    add("surround_71", "7.1", {.resampler = kCubic, .layout = Layout::surround_71}, "cubic", ratio_at_most(2));
    add("idle_features", "unused features, cubic", {.resampler = kCubic, .idle_features = true}, "cubic");
    add("idle_features_crowd", "unused features, crowd",
        {.resampler = Resampler::linear, .emitters = 10'000, .voices = 64, .idle_features = true}, "crowd");
}

void add_voice_counts() {
    for (const std::uint32_t voices : {64U, 256U, 1'024U, 4'096U}) {
        const std::string count = std::to_string(voices);
        add_row({"More voices: a voice-frame of sinc",
                 count + " voices",
                 add_earful("voices/" + count, {.emitters = voices, .voices = voices}),
                 kNanoseconds,
                 {{"voices/64"}}});
    }
}

}  // namespace

void add_mixing_cases() {
    add_races();
    add_cliffs();
    add_voice_counts();
}

}  // namespace earful::bench
