// How render, update and memory grow with the number of emitters.
#include <array>

#include "game.hpp"

namespace earful::bench {
namespace {

constexpr std::array<std::uint32_t, 4> kCrowds{1'000, 10'000, 100'000, 1'000'000};
constexpr std::uint32_t kVoices = 64;
constexpr std::uint32_t kInstances = 8;
constexpr std::uint32_t kBaseEmitters = 4'096;  // the default

Workload crowd_of(std::uint32_t emitters) {
    return {.resampler = Resampler::linear, .emitters = emitters, .voices = kVoices};
}

/// One of a frame's three calls is timed, and the others are not.
class Stage : public Contestant {
public:
    explicit Stage(const Workload& workload, const SoundDef& model = {.loop = true}) : game_(workload, model) {}
    [[nodiscard]] bool prepares() const override { return true; }
    void check() override {
        game_.update();
        game_.render();
        game_.check_mix();
    }

protected:
    Game& game() { return game_; }
    [[nodiscard]] const Game& game() const { return game_; }

private:
    Game game_;
};

class Render final : public Stage {
public:
    using Stage::Stage;
    void prepare() override {
        game().move();
        game().update();
    }
    void step() override {
        for (std::uint32_t i = 0; i < kUpdatesPerStep; ++i) game().render();
    }
};

class Move final : public Stage {
public:
    using Stage::Stage;
    [[nodiscard]] bool prepares() const override { return false; }
    void step() override { game().move(); }
};

class Update : public Stage {
public:
    using Stage::Stage;
    void prepare() override {
        game().render_block(0);
        game().move();
    }
    void step() override { game().update(); }
};

/// Also weighs the engine, against a small one that has the same voices, sounds and blends.
class WeighedUpdate final : public Update {
public:
    explicit WeighedUpdate(Workload workload) : Update(workload) {
        const double further = workload.emitters - kBaseEmitters;
        workload.emitters = kBaseEmitters;
        const double base = Game(workload).engine_bytes();
        bytes_ = {{"base_bytes", base}, {"bytes_per_emitter", (game().engine_bytes() - base) / further}};
    }
    [[nodiscard]] Counters counters() const override { return bytes_; }

private:
    Counters bytes_;
};

class EquallyLoud final : public Update {
public:
    explicit EquallyLoud(const Workload& workload) : Update(workload, {.loop = true, .rolloff = Rolloff::none()}) {}
    void check() override { game().check_voices(kVoices); }
};

class OneLimitedSound final : public Update {
public:
    explicit OneLimitedSound(const Workload& workload)
        : Update(one_clip(workload), {.loop = true, .max_instances = kInstances}) {}
    void check() override { game().check_voices(kInstances); }

private:
    static Workload one_clip(Workload workload) {
        workload.clips = 1;
        return workload;
    }
};

/// Every jump replaces all the voices. Every other one lands outside the crowd, where the last cut-off passes nobody,
/// and the next lands back inside it, where that one's passes nearly all.
class Teleport final : public Update {
public:
    using Update::Update;
    void prepare() override {
        Update::prepare();
        outside_ = !outside_;
        game().scene().set_listener({.position = {outside_ ? 600.0 : 0.0, 0, 0}});
    }
    void check() override { game().check_voices(kVoices); }

private:
    bool outside_ = false;
};

class AllEnd final : public Update {
public:
    explicit AllEnd(const Workload& workload) : Update(short_clips(workload), {}) { play_out(); }
    void prepare() override {
        game().update();
        for (std::uint32_t i = 0; i < game().workload().emitters; ++i) game().restart(i, 0);
        play_out();
    }
    void check() override {
        game().check_voices(0);
        require(game().scene().ended().size() == game().workload().emitters, "they did not all end in one update");
    }

private:
    static Workload short_clips(Workload workload) {
        workload.clip_frames = kUpdateFrames;
        return workload;
    }
    void play_out() {
        game().update();
        game().render();
        game().render();
    }
};

/// Each size is set against the first.
template <class T>
void add_sizes(const std::string& name, const std::string& label, std::span<const std::uint32_t> sizes,
               Target at_100k = {}) {
    for (const std::uint32_t size : sizes) {
        const std::string count = std::to_string(size);
        const std::string stem = name + "/";
        add_case(stem + count, size, factory<T>(crowd_of(size)));
        Row row{"More emitters: for each of them", label, {stem + count}};
        row.label.append(", ").append(count);
        if (size != sizes.front()) row.against = {{stem + std::to_string(sizes.front())}};
        if (size == 100'000) row.target = at_100k;
        add_row(row);
    }
}

}  // namespace

void add_scaling_cases() {
    for (const std::uint32_t size : kCrowds) {
        const std::string count = std::to_string(size);
        const Workload workload{.emitters = size};
        add_case("render/" + count, workload.voice_frames_per_step(), factory<Render>(workload));
        add_row({"More emitters: a voice-frame of render alone, with 256 sinc voices",
                 count + " emitters",
                 {"render/" + count},
                 kNanoseconds,
                 {{"render/1000"}}});
    }

    const auto middling = std::span(kCrowds).subspan(1, 2);
    add_sizes<Update>("update/moving", "update", kCrowds, at_most(3));
    add_sizes<EquallyLoud>("update/equally_loud", "all equally loud", middling);
    add_sizes<OneLimitedSound>("update/one_limited_sound", "all of one limited sound", middling);
    add_sizes<Teleport>("update/teleport", "a listener who teleports", middling);
    add_sizes<AllEnd>("update/all_end", "all ending at once", middling);
    add_sizes<Move>("set_positions", "set_positions", middling);

    Workload featured = crowd_of(100'000);
    featured.idle_features = true;
    add_case("update/idle_features/100000", featured.emitters, factory<Update>(featured));
    add_row({"More emitters: for each of them",
             "update with unused features, 100000",
             {"update/idle_features/100000"},
             kNanoseconds,
             {{"update/moving/100000"}}});

    const auto add_memory = [](const std::string& label, const std::string& name, const Workload& workload) {
        add_case(name, workload.emitters, factory<WeighedUpdate>(workload));
        const std::string section = "Memory: an engine of 64 voices, without its clips";
        add_row({section, label, {name, "base_bytes"}, kKilobytes});
        add_row(
            {section, "  each further emitter, up to 100000", {name, "bytes_per_emitter"}, kBytes, {}, at_most(190)});
    };
    add_memory("32 sounds and 4096 emitters", "memory/plain", crowd_of(100'000));
    add_memory("the same with every feature defined", "memory/idle_features", featured);
}

}  // namespace earful::bench
