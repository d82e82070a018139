// Whole-engine workloads: moves, update and render together, beside the peers and beside each other.
#include <algorithm>

#include "game.hpp"
#include "peers.hpp"
#include "race.hpp"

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

bool is_crowd(const Workload& workload) { return workload.emitters > workload.voices; }
Unit unit_of(const Workload& workload) { return is_crowd(workload) ? kMicroseconds : kNanoseconds; }

Figure add_workload(const std::string& name, const Workload& workload, Factory make) {
    add_case(name, is_crowd(workload) ? kUpdatesPerStep : workload.voice_frames_per_step(), std::move(make));
    return {name};
}

Figure add_earful(const std::string& name, const Workload& workload) {
    return add_workload(name, workload, factory<Mixing>(workload));
}

constexpr const char* kRaces =
    "Beside the fastest peer: a voice-frame, or with virtual voices an update and 768 frames";
constexpr ClipStorage kInt16 = ClipStorage::int16;

std::vector<Figure> add_peers(const Race& race) {
    const Workload& workload = race.workload;
    std::vector<Figure> figures;
    for (const Peer& peer : peers()) {
        if (!peer.make || !peer.enters(workload)) continue;
        figures.push_back(add_workload("mix/" + race.name + "/" + peer.name, workload,
                                       [make = peer.make, workload] { return make(workload); }));
        add_row({kRaces, std::string("  ") + peer.title + ", " + race.name, figures.back(), unit_of(workload)});
    }
    return figures;
}

void add_races() {
    add_race({"game", kGame, 4});
    add_race({"sinc16", {.storage = kInt16}, 5.3});
    add_race({"low_rate", {.clip_rate = 22'050, .storage = kInt16}, 4});
    add_race({"unity", {.resampler = Resampler::linear, .clip_rate = kRate, .min_pitch = 1, .max_pitch = 1}, 4.5});
    add_race({"linear", {.resampler = Resampler::linear}, 3.3});
    add_race({"cubic", {.resampler = Resampler::cubic}, 4});
    add_race({"occluded", {.resampler = Resampler::cubic, .filter_every = 1}, 6});
    add_race({"sinc", {.resampler = Resampler::sinc}, 3});
    add_race({"crowd", {.resampler = Resampler::linear, .emitters = 10'000, .voices = 64}, 4.3});
    add_row({kRaces,
             "earful's sinc16 beside their linear",
             {"mix/sinc16/earful"},
             kNanoseconds,
             {{"mix/linear/openal"}, {"mix/linear/openal_newest"}, {"mix/linear/faudio"}, {"mix/linear/miniaudio"}}});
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
    add("linear16", "linear16", {.resampler = Resampler::linear, .storage = kInt16}, "linear", ratio_at_most(1.25));
    add("cubic16", "cubic16", {.resampler = kCubic, .storage = kInt16}, "cubic", ratio_at_most(1.25));
    add("unity16", "unity, with 16-bit clips", {.clip_rate = kRate, .min_pitch = 1, .max_pitch = 1, .storage = kInt16},
        "unity");
    add("pitch_2_int16", "pitch 2, 16-bit clips", {.min_pitch = 2, .max_pitch = 2, .storage = kInt16}, "sinc16");
    add("stereo_clips_int16", "stereo 16-bit clips", {.storage = kInt16, .clip_channels = 2}, "sinc16");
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

void add_race(const Race& race) {
    const std::string name = "mix/" + race.name + "/earful";
    const Unit unit = unit_of(race.workload);
    const std::vector<Figure> rivals = add_peers(race);
    add_row({kRaces, "earful, " + race.name, add_earful(name, race.workload), unit, rivals, faster_by(race.target)});
    const auto isas = available_isas();
    if (isas.back() == Isa::sse2 || std::ranges::count(isas, Isa::sse2) == 0) return;
    Workload narrow = race.workload;
    narrow.isa = Isa::sse2;
    add_row({kRaces, "earful on SSE2, " + race.name, add_earful(name + "_sse2", narrow), unit, rivals, faster_by(1.5)});
}

void add_mixing_cases() {
    add_races();
    add_cliffs();
    add_voice_counts();
}

}  // namespace earful::bench
