// One reverb beside the peers', and each of earful's effects alone. All are stereo, on steady noise.
#include "earful/effects.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/denormals.hpp"
#include "dsp/effect_runner.hpp"
#include "earful/engine.hpp"
#include "workload.hpp"

#ifdef EARFUL_BENCH_OPENAL
#include "openal.hpp"
#endif
#ifdef EARFUL_BENCH_FAUDIO
#include <FAPO.h>
#include <FAudioFX.h>
#endif

namespace earful::bench {
namespace {

constexpr std::uint32_t kEffectBlock = 256;
constexpr std::uint32_t kEffectStep = 32 * kEffectBlock;  // frames; longer than any reverb here takes to answer
constexpr ReverbDef kThreeBands{.decay = 1.8f, .low_ratio = 1.3f, .high_ratio = 0.5f};

using StereoBlock = std::array<float, std::size_t{2} * kEffectBlock>;

std::vector<float> effect_noise() { return clip_samples({.clip_frames = 2 * kEffectStep}, 0); }

void require_sound(const StereoBlock& output) {
    const double energy = std::inner_product(output.begin(), output.end(), output.begin(), 0.0);
    require(std::isfinite(energy) && energy > 1e-6, "the effect is silent, or not finite");
}

/// As a bus runs it. With a `moving` parameter, that swings by a tenth all the time.
class EffectAlone final : public Contestant {
public:
    EffectAlone(const std::function<std::shared_ptr<Effect>()>& make, std::optional<Isa> isa, std::string_view moving)
        : runner_(make(), {.sample_rate = kRate, .block_frames = kEffectBlock, .isa = isa}),
          controls_(runner_.controls()),
          moving_(runner_.effect()->find(moving)) {}

    void step() override {
        const detail::DenormalGuard guard;
        const std::array rows{block_.data(), block_.data() + kEffectBlock};
        for (std::size_t block = 0; block < kEffectStep / kEffectBlock; ++block) {
            if (moving_ && block % 4 == 0) {
                controls_.values[*moving_] = runner_.effect()->get(*moving_) * (block % 8 == 0 ? 1.1f : 1);
            }
            std::copy_n(&noise_[block * block_.size()], block_.size(), block_.begin());
            runner_.run(controls_, {.channels = rows.data()});
        }
    }

    void check() override { require_sound(block_); }

private:
    detail::EffectRunner runner_;
    detail::EffectControls controls_;
    std::optional<std::uint32_t> moving_;
    std::vector<float> noise_ = effect_noise();
    alignas(64) StereoBlock block_{};
};

/// A whole engine with one voice, as OpenAL Soft's reverb has to be timed.
class ReverbInAnEngine final : public Contestant {
public:
    ReverbInAnEngine() {
        Scene& scene = engine_.scene();
        const Bus hall = scene.add_bus("hall", {}, {std::make_shared<Reverb>(kThreeBands)});
        scene.play(scene.add_sound({.clip = Clip(effect_noise()), .loop = true, .bus = hall}));
        scene.update(0);
    }

    void step() override {
        for (std::uint32_t done = 0; done < kEffectStep; done += kEffectBlock) engine_.mixer().render(block_);
    }

    void check() override {
        require_sound(block_);
        require(block_[0] != block_[1], "the voice has missed the reverb");
    }

private:
    Engine engine_{{.sample_rate = kRate, .block_frames = kEffectBlock}};
    StereoBlock block_{};
};

#ifdef EARFUL_BENCH_OPENAL
/// Its EAX reverb cannot run alone, so it has one voice, at the device's rate, whose direct path is shut.
class OpenAlReverb final : public Contestant {
public:
    explicit OpenAlReverb(const OpenAlLibrary* library) : al_(*library), loopback_(al_, {.sends = 1}) {
        const std::vector<float> noise = effect_noise();
        al_.alGenBuffers(1, &buffer_);
        al_.alBufferData(buffer_, AL_FORMAT_MONO_FLOAT32, noise.data(), ALsizei(noise.size() * sizeof(float)), kRate);
        al_.alGenEffects(1, &effect_);
        al_.alEffecti(effect_, AL_EFFECT_TYPE, AL_EFFECT_EAXREVERB);
        al_.alEffectf(effect_, AL_EAXREVERB_DECAY_TIME, kThreeBands.decay);
        al_.alEffectf(effect_, AL_EAXREVERB_DECAY_LFRATIO, kThreeBands.low_ratio);
        al_.alEffectf(effect_, AL_EAXREVERB_DECAY_HFRATIO, kThreeBands.high_ratio);
        al_.alGenAuxiliaryEffectSlots(1, &slot_);
        al_.alAuxiliaryEffectSloti(slot_, AL_EFFECTSLOT_EFFECT, ALint(effect_));
        al_.alGenFilters(1, &shut_);
        al_.alFilteri(shut_, AL_FILTER_TYPE, AL_FILTER_LOWPASS);
        al_.alFilterf(shut_, AL_LOWPASS_GAIN, 0);
        al_.alGenSources(1, &voice_);
        al_.alSourcei(voice_, AL_BUFFER, ALint(buffer_));
        al_.alSourcei(voice_, AL_LOOPING, AL_TRUE);
        al_.alSourcei(voice_, AL_DIRECT_FILTER, ALint(shut_));
        al_.alSource3i(voice_, AL_AUXILIARY_SEND_FILTER, ALint(slot_), 0, AL_FILTER_NULL);
        al_.alSourcePlay(voice_);
    }

    ~OpenAlReverb() override {
        loopback_.select();
        al_.alDeleteSources(1, &voice_);
        al_.alDeleteFilters(1, &shut_);
        al_.alDeleteAuxiliaryEffectSlots(1, &slot_);
        al_.alDeleteEffects(1, &effect_);
        al_.alDeleteBuffers(1, &buffer_);
    }

    void step() override {
        loopback_.select();
        for (std::uint32_t done = 0; done < kEffectStep; done += kEffectBlock)
            loopback_.render(block_.data(), kEffectBlock);
    }

    void check() override {
        require(al_.alGetError() == AL_NO_ERROR, "OpenAL Soft refused a call");
        require_sound(block_);
    }

private:
    const OpenAlLibrary& al_;
    Loopback loopback_;
    ALuint buffer_ = 0, effect_ = 0, slot_ = 0, shut_ = 0, voice_ = 0;
    StereoBlock block_{};
};
#endif

#ifdef EARFUL_BENCH_FAUDIO
/// Its effect object alone, with no engine round it.
class FaudioReverb final : public Contestant {
public:
    FaudioReverb() {
        FAPO* made = nullptr;
        require(FAudioCreateReverb(&made, 0) == 0, "FAudio has no reverb");
        reverb_.reset(made);
        const FAudioWaveFormatEx format{FAUDIO_FORMAT_IEEE_FLOAT, 2, kRate, kRate * 8, 8, 32, 0};
        const FAPOLockForProcessBufferParameters buffers{&format, kEffectBlock};
        require(made->LockForProcess(made, 1, &buffers, 1, &buffers) == 0, "FAudio's reverb refused the format");
        const FAudioFXReverbI3DL2Parameters hall = FAUDIOFX_I3DL2_PRESET_MEDIUMHALL;
        FAudioFXReverbParameters parameters{};
        ReverbConvertI3DL2ToNative(&hall, &parameters);
        made->SetParameters(made, &parameters, sizeof parameters);
    }

    void step() override {
        const detail::DenormalGuard guard;
        for (std::size_t block = 0; block < kEffectStep / kEffectBlock; ++block) {
            const FAPOProcessBufferParameters in{&noise_[block * block_.size()], FAPO_BUFFER_VALID, kEffectBlock};
            FAPOProcessBufferParameters out{block_.data(), FAPO_BUFFER_VALID, kEffectBlock};
            reverb_->Process(reverb_.get(), 1, &in, 1, &out, 1);
        }
    }

    void check() override { require_sound(block_); }

private:
    static void release(FAPO* reverb) { reverb->Release(reverb); }

    std::unique_ptr<FAPO, decltype(&release)> reverb_{nullptr, release};
    std::vector<float> noise_ = effect_noise();
    StereoBlock block_{};
};
#endif

constexpr const char* kEffectSection = "Effects: a stereo frame";

Figure add_effect_case(const std::string& name, Factory make) {
    add_case(name, kEffectStep, std::move(make));
    return {name};
}

template <class T, class Def>
Figure add_alone(const std::string& name, Def def, std::string_view moving = {}, std::optional<Isa> isa = {}) {
    const std::function<std::shared_ptr<Effect>()> make = [def] { return std::make_shared<T>(def); };
    return add_effect_case(name, factory<EffectAlone>(make, isa, moving));
}

std::vector<Figure> add_peer_reverbs() {
    std::vector<Figure> figures;
    [[maybe_unused]] const auto add = [&](const std::string& name, const std::string& title, Factory make) {
        figures.push_back(add_effect_case("reverb/" + name, std::move(make)));
        add_row({kEffectSection, "reverb, " + title, figures.back()});
    };
#ifdef EARFUL_BENCH_OPENAL
    for (const OpenAlLibrary& library : openal_libraries())
        add(library.name, library.title, factory<OpenAlReverb>(&library));
#endif
#ifdef EARFUL_BENCH_FAUDIO
    add("faudio", "FAudio", factory<FaudioReverb>());
#endif
    return figures;
}

}  // namespace

void add_effect_cases() {
    const std::vector<Figure> peers = add_peer_reverbs();
    add_row(
        {kEffectSection, "reverb", add_alone<Reverb>("reverb/earful", kThreeBands), kNanoseconds, peers, faster_by(6)});
    add_row({kEffectSection, "reverb, with an engine and a voice",
             add_effect_case("reverb/engine", factory<ReverbInAnEngine>()), kNanoseconds, peers, faster_by(6)});
    const auto add = [](const char* label, Figure figure) { add_row({kEffectSection, label, std::move(figure)}); };
    if (available_isas().back() == Isa::avx2)
        add("reverb, SSE2", add_alone<Reverb>("reverb/sse2", kThreeBands, {}, Isa::sse2));
    add("reverb, with a low_ratio of 1", add_alone<Reverb>("reverb/two_bands", ReverbDef{}));
    add("reverb, while its decay moves", add_alone<Reverb>("reverb/moving", kThreeBands, "decay"));
    const std::vector<Band> bands{
        {Band::Kind::low_shelf, 200, 3}, {Band::Kind::peak, 1'000, -4}, {Band::Kind::low_pass, 8'000}};
    add("equalizer of three bands", add_alone<Equalizer>("effect/equalizer", bands));
    add("compressor", add_alone<Compressor>("effect/compressor", CompressorDef{.threshold_db = -40}));
    add("echo", add_alone<Echo>("effect/echo", EchoDef{}));
    add("echo with a low-pass", add_alone<Echo>("effect/echo_filtered", EchoDef{.cutoff_hz = 3'000}));
}

}  // namespace earful::bench
