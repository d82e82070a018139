#include "earful/engine.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "base/checks.hpp"
#include "mixer/mixer_state.hpp"
#include "scene/scene_state.hpp"
#include "stem_taps.hpp"

namespace earful {
namespace {

using namespace detail;

EngineConfig checked(EngineConfig config) {
    require_within("sample_rate", config.sample_rate, limits::kMinEngineRate, limits::kMaxEngineRate);
    require_within("max_emitters", config.max_emitters, 1, limits::kEmitters);
    require_within("max_voices", config.max_voices, 1, limits::kVoices);
    if (!within(config.block_frames, 64, 512) || !std::has_single_bit(config.block_frames)) {
        reject("block_frames", "must be 64, 128, 256 or 512", config.block_frames);
    }
    if (config.resampler > Resampler::sinc) reject("resampler", "must be linear, cubic or sinc");
    require_within("limiter_ceiling", config.limiter_ceiling, 0.001, 1);
    require_within("max_streams", config.max_streams, 0, limits::kStreams);
    require_within("max_blends", config.max_blends, 0, limits::kBlends);
    require_within("max_overrides", config.max_overrides, 0, limits::kEmitters);
    if (config.start_frame >> 60 != 0) reject("start_frame", "must be below 2^60", double(config.start_frame));
    if (config.headphones && !config.hrtf) config.hrtf = Hrtf::builtin();
    const char* const asked_by = config.headphones ? "headphones" : "hrtf";
    if (config.hrtf && config.layout != Layout::stereo) reject(asked_by, "the layout must be stereo");
    if (config.hrtf && config.backend) reject(asked_by, "a backend does its own mixing; give it Voice::direction");
    config.isa = kernels_for(config.isa).isa;
    config.memory = or_default(config.memory);
    return config;
}

class Claim {
public:
    explicit Claim(Mixer& mixer) : mixer_(mixer) {
        if (!mixer.try_claim())
            throw std::logic_error("the engine is already being rendered, by open speakers or by another call");
    }
    ~Claim() { mixer_.release_claim(); }
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

private:
    Mixer& mixer_;
};

void require_whole_frames(std::size_t samples, std::uint32_t channels) {
    if (samples % channels != 0) reject("interleaved", "its length must be a multiple of the channels");
}

void require_as_long(std::span<const std::span<float>> stems, std::span<float> mix) {
    for (const std::span<float> stem : stems) {
        if (stem.size() != mix.size()) reject("stems", "each must be as long as the mix");
    }
}

}  // namespace

struct Engine::Parts {
    explicit Parts(const EngineConfig& checked_config)
        : config(checked_config),
          speakers(config.layout),
          format{{config.sample_rate, config.block_frames},
                 config.max_voices,
                 config.max_streams,
                 speakers.channels,
                 config.start_frame,
                 config.hrtf.has_value()},
          handover(config.memory, format),
          scene_state(config, format, kernels_for(config.isa), speakers, handover),
          mixer_state(config, format, kernels_for(config.isa), speakers, handover),
          scene(scene_state),
          mixer(mixer_state) {}

    const EngineConfig config;
    const SpeakerMap speakers;
    const Format format;
    Handover handover;
    SceneState scene_state;
    MixerState mixer_state;
    Scene scene;
    Mixer mixer;
};

Engine::Engine(const EngineConfig& config)
    : parts_(std::pmr::polymorphic_allocator<>(or_default(config.memory)).new_object<Parts>(checked(config))) {}

Engine::~Engine() { std::pmr::polymorphic_allocator<>(parts_->config.memory).delete_object(parts_); }

Scene& Engine::scene() noexcept { return parts_->scene; }
const Scene& Engine::scene() const noexcept { return parts_->scene; }
Mixer& Engine::mixer() noexcept { return parts_->mixer; }
const EngineConfig& Engine::config() const noexcept { return parts_->config; }
std::uint32_t Engine::sample_rate() const noexcept { return parts_->config.sample_rate; }
std::uint32_t Engine::channels() const noexcept { return parts_->speakers.channels; }
Isa Engine::isa() const noexcept { return parts_->scene_state.context.kernels.isa; }
std::uint32_t Engine::latency_frames() const noexcept { return parts_->mixer_state.latency_frames(); }

void Engine::render(std::span<float> interleaved) {
    require_whole_frames(interleaved.size(), channels());
    const Claim claim(mixer());
    parts_->mixer_state.render(interleaved, true);
}

void Engine::run(std::span<float> interleaved, const std::function<void(double)>& on_frame, double update_rate) {
    run_stems(interleaved, {}, on_frame, update_rate);
}

void Engine::run_stems(std::span<float> interleaved, std::span<const Stem> stems,
                       const std::function<void(double)>& on_frame, double update_rate) {
    require_whole_frames(interleaved.size(), channels());
    require_within("update_rate", update_rate, 0.001, sample_rate());
    parts_->scene_state.refusals.require_idle();
    const Claim claim(mixer());
    std::vector<Bus> buses;
    std::vector<std::span<float>> outputs;
    for (const Stem& stem : stems) {
        buses.push_back(stem.bus);
        outputs.push_back(stem.interleaved);
    }
    require_as_long(outputs, interleaved);
    StemTaps taps(parts_->scene_state, parts_->mixer_state, buses);
    const std::size_t frames = interleaved.size() / channels();
    for (std::size_t done = 0, update = 0; done < frames; ++update) {
        if (on_frame) on_frame(double(update) / update_rate);
        scene().update(1 / update_rate);
        const std::size_t end =
            std::min(frames, std::size_t(std::llround(double(update + 1) * sample_rate() / update_rate)));
        taps.render(interleaved.subspan(done * channels(), (end - done) * channels()), outputs, done * channels());
        done = end;
    }
}

struct StemRecorder::Parts {
    Engine& engine;
    StemTaps taps;
};

StemRecorder::StemRecorder(Engine& engine, std::span<const Bus> buses)
    : parts_(new Parts{engine, {engine.parts_->scene_state, engine.parts_->mixer_state, buses}}) {}

StemRecorder::~StemRecorder() = default;

void StemRecorder::render(std::span<float> interleaved, std::span<const std::span<float>> stems) {
    require_whole_frames(interleaved.size(), parts_->engine.channels());
    if (stems.size() != parts_->taps.size()) reject("stems", "there must be one for each bus");
    require_as_long(stems, interleaved);
    const Claim claim(parts_->engine.mixer());
    parts_->taps.render(interleaved, stems, 0);
}

}  // namespace earful
