// Set-up calls, whose cost for each must not grow with their number or with the emitter pool, and a crowd of one-shots.
#include <array>
#include <cmath>
#include <optional>

#include "earful/engine.hpp"
#include "harness.hpp"

namespace earful::bench {
namespace {

/// Each step starts from a new engine, and makes `count` calls of one kind.
class Edits : public Contestant {
public:
    explicit Edits(std::uint32_t count, std::uint32_t max_emitters = 4'096)
        : count_(count), max_emitters_(max_emitters) {}
    [[nodiscard]] bool prepares() const override { return true; }
    void prepare() override {
        engine_.emplace(EngineConfig{.max_emitters = max_emitters_, .resampler = Resampler::linear});
    }
    void rest() override { engine_.reset(); }

protected:
    Scene& scene() { return engine_->scene(); }

    const std::uint32_t count_;
    const SoundDef sound_{.clip = Clip(std::vector<float>(64, 1))};

private:
    std::uint32_t max_emitters_;
    std::optional<Engine> engine_;
};

class AddReservedSounds final : public Edits {
public:
    explicit AddReservedSounds(std::uint32_t max_emitters) : Edits(kSounds, max_emitters) {}
    void prepare() override {
        Edits::prepare();
        scene().reserve_sounds(count_);
    }
    void step() override {
        for (std::uint32_t i = 0; i < count_; ++i) scene().add_sound(sound_);
    }
    void check() override { require(scene().sounds().size() == count_, "not all were added"); }

    static constexpr std::uint32_t kSounds = 2'000;
};

/// Nothing renders meanwhile, so every one of them waits to be released.
class RemoveSounds final : public Edits {
public:
    using Edits::Edits;
    void prepare() override {
        Edits::prepare();
        sounds_.clear();
        for (std::uint32_t i = 0; i < count_; ++i) sounds_.push_back(scene().add_sound(sound_));
        scene().update(0);
    }
    void step() override {
        for (const Sound sound : sounds_) scene().remove_sound(sound);
    }
    void check() override { require(scene().sounds().empty(), "not all were removed"); }

private:
    std::vector<Sound> sounds_;
};

class AddDucks final : public Edits {
public:
    using Edits::Edits;
    void prepare() override {
        Edits::prepare();
        for (std::size_t i = 0; i < buses_.size(); ++i) buses_[i] = scene().add_bus(std::to_string(i));
    }
    void step() override {
        for (std::uint32_t i = 0; i < count_; ++i) scene().duck(buses_[i % kSide], {.by = buses_[kSide + i / kSide]});
    }
    void check() override {
        scene().play(
            scene().add_sound({.clip = sound_.clip, .loop = true, .bus = buses_[kSide + (count_ - 1) / kSide]}));
        for (int update = 0; update < 3; ++update) scene().update(0.05);
        require(scene().info(buses_[(count_ - 1) % kSide])->duck_gain < 1, "the last duck does nothing");
    }

private:
    static constexpr std::size_t kSide = 200;
    std::array<Bus, 2 * kSide> buses_{};
};

class AddParameterNames final : public Edits {
public:
    using Edits::Edits;
    void prepare() override {
        Edits::prepare();
        blend_.layers = {{.sound = scene().add_sound(sound_), .gain = Curve{{0, 0}, {1, 1}}}};
    }
    void step() override {
        for (std::uint32_t i = 0; i < count_; ++i) {
            blend_.layers[0].parameter = "parameter " + std::to_string(i);
            scene().add_blend(blend_);
        }
    }
    void check() override { require(scene().sounds().size() == count_ + 1, "not all were added"); }

private:
    BlendDef blend_;
};

/// An update of a crowd that is spread over its clip's time. The clip is steady, or dies away by 60 dB.
class OneShotCrowd final : public Contestant {
public:
    explicit OneShotCrowd(bool decays) {
        std::vector<float> samples(kFrames, 0.5f);
        for (std::size_t i = 0; decays && i < kFrames; ++i) samples[i] *= std::pow(1e-3f, float(i) / kFrames);
        sound_ = engine_.scene().add_sound({.clip = Clip(samples)});
        for (std::uint32_t i = 0; i < kEmitters; ++i) play(std::uint64_t{i} * 7'919 % kFrames);
        engine_.scene().update(kSeconds);
    }
    [[nodiscard]] bool prepares() const override { return true; }
    void prepare() override {
        engine_.mixer().render(output_);
        while (engine_.scene().stats().emitters < kEmitters) play(0);
    }
    void step() override { engine_.scene().update(kSeconds); }
    void check() override { require(engine_.scene().stats().voices == kVoices, "the voices are not all in use"); }

    static constexpr std::uint32_t kEmitters = 100'000;

private:
    static constexpr std::uint32_t kVoices = 64;
    static constexpr std::size_t kFrames = 96'000;
    static constexpr std::size_t kFramesAnUpdate = 768;
    static constexpr double kSeconds = kFramesAnUpdate / 48'000.0;

    /// Evenly over a disc of 300 m.
    void play(std::uint64_t offset_frames) {
        ++plays_;
        const double distance = 300 * std::sqrt(std::fmod(plays_ * 0.754877666, 1));
        const Position position{distance * std::cos(plays_), 0, distance * std::sin(plays_)};
        const Emitter emitter = engine_.scene().play(sound_, {.position = position, .offset_frames = offset_frames});
        require(bool(emitter), "a play was refused");
    }

    Engine engine_{{.max_emitters = kEmitters, .max_voices = kVoices, .resampler = Resampler::linear}};
    Sound sound_;
    double plays_ = 0;
    std::array<float, 2 * kFramesAnUpdate> output_{};
};

template <class T>
void add_growth(const std::string& name, const std::string& label, std::uint32_t small, std::uint32_t large,
                std::uint32_t calls = 0) {
    const auto case_of = [&](std::uint32_t size) { return "edit/" + name + "/" + std::to_string(size); };
    for (const std::uint32_t size : {small, large}) {
        add_case(case_of(size), calls != 0 ? calls : size, factory<T>(size));
        Row row{"Set-up: for each call", label + ", " + std::to_string(size), {case_of(size)}};
        if (size == large) {
            row.against = {{case_of(small)}};
            row.target = ratio_at_most(3);
        }
        add_row(row);
    }
}

}  // namespace

void add_editing_cases() {
    add_growth<AddReservedSounds>("add_sound", "add_sound after reserve_sounds, by max_emitters", 4'096, 1'000'000,
                                  AddReservedSounds::kSounds);
    add_growth<RemoveSounds>("remove_sound", "remove_sound", 2'000, 20'000);
    add_growth<AddDucks>("duck", "duck", 2'000, 20'000);
    add_growth<AddParameterNames>("parameter_names", "a blend with a new parameter name", 2'000, 20'000);

    const std::string section = "A crowd of 100000 one-shots of 2 s: an update, for each of them";
    add_case("one_shots/steady", OneShotCrowd::kEmitters, factory<OneShotCrowd>(false));
    add_case("one_shots/decaying", OneShotCrowd::kEmitters, factory<OneShotCrowd>(true));
    add_row({section, "a steady clip", {"one_shots/steady"}});
    add_row({section, "a clip that dies away", {"one_shots/decaying"}, kNanoseconds, {{"one_shots/steady"}}});
}

}  // namespace earful::bench
