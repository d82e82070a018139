#include "bridge.hpp"
#include "hrtf_handle.hpp"

using namespace earful;
using namespace earful::c;

static_assert(EARFUL_LAYOUT_71 == static_cast<int>(Layout::surround_71));
static_assert(EARFUL_RESAMPLER_SINC == static_cast<int>(Resampler::sinc));
static_assert(EARFUL_ISA_WASM == static_cast<int>(Isa::wasm));
static_assert(sizeof(earful_meters::peak) == sizeof(Meters::peak));

namespace {

class CallbackBackend final : public Backend {
public:
    explicit CallbackBackend(const earful_backend& calls) : calls_(calls) {}

    int start(std::uint64_t id, const Voice& voice, const VoiceStart& start) noexcept override {
        if (calls_.start == nullptr) return 0;
        const earful_voice flat = voice_to_c(voice);
        const earful_clip clip{start.clip != nullptr ? *start.clip : Clip{}};
        return calls_.start(calls_.user, id, &flat, clip.clip ? &clip : nullptr, start.offset_frames, start.loop);
    }

    void update(std::uint64_t id, const Voice& voice) noexcept override {
        const earful_voice flat = voice_to_c(voice);
        if (calls_.update != nullptr) calls_.update(calls_.user, id, &flat);
    }

    void stop(std::uint64_t id) noexcept override {
        if (calls_.stop != nullptr) calls_.stop(calls_.user, id);
    }

private:
    earful_backend calls_;
};

EngineConfig config_of(const earful_engine_config& c) {
    EngineConfig config{.sample_rate = c.sample_rate,
                        .layout = enum_of(c.layout, Layout::surround_71, "layout"),
                        .max_emitters = c.max_emitters,
                        .max_voices = c.max_voices,
                        .block_frames = c.block_frames,
                        .resampler = enum_of(c.resampler, Resampler::sinc, "resampler"),
                        .output_limiter = c.output_limiter,
                        .seed = c.seed,
                        .limiter_ceiling = c.limiter_ceiling,
                        .max_streams = c.max_streams,
                        .max_blends = c.max_blends,
                        .start_frame = c.start_frame,
                        .memory = resource_of(c.memory),
                        .true_peak = c.true_peak,
                        .max_overrides = c.max_overrides != 0 ? c.max_overrides : EngineConfig{}.max_overrides};
    if (c.isa != EARFUL_ISA_FASTEST) config.isa = enum_of(c.isa, Isa::wasm, "isa");
    if (c.backend != nullptr) config.backend = std::make_shared<CallbackBackend>(read(c.backend, earful_backend_init));
    config.headphones = c.headphones;
    if (c.hrtf != nullptr) config.hrtf = c.hrtf->hrtf;
    return config;
}

}  // namespace

void earful_backend_init(earful_backend* backend, size_t size) { write_struct(backend, size, {}); }

void earful_engine_config_init(earful_engine_config* config, size_t size) {
    const EngineConfig d;
    write_struct(config, size,
                 {0,
                  d.sample_rate,
                  static_cast<int32_t>(d.layout),
                  d.max_emitters,
                  d.max_voices,
                  d.block_frames,
                  static_cast<int32_t>(d.resampler),
                  d.output_limiter,
                  EARFUL_ISA_FASTEST,
                  d.seed,
                  d.limiter_ceiling,
                  d.max_streams,
                  d.max_blends,
                  d.start_frame,
                  nullptr,
                  nullptr,
                  d.true_peak,
                  0,
                  nullptr,
                  d.headphones});
}

earful_status earful_engine_create(const earful_engine_config* config, earful_engine** engine) {
    return guarded([&] {
        auto& made = result(engine, "engine");
        made = new earful_engine{Engine(config_of(read(config, earful_engine_config_init)))};
    });
}

void earful_engine_destroy(earful_engine* engine) { delete engine; }

uint32_t earful_engine_sample_rate(const earful_engine* engine) {
    return engine != nullptr ? engine->engine.sample_rate() : 0;
}

uint32_t earful_engine_channels(const earful_engine* engine) {
    return engine != nullptr ? engine->engine.channels() : 0;
}

int32_t earful_engine_isa(const earful_engine* engine) {
    return static_cast<int32_t>(engine != nullptr ? engine->engine.isa() : Isa::scalar);
}

uint32_t earful_engine_latency_frames(const earful_engine* engine) {
    return engine != nullptr ? engine->engine.latency_frames() : 0;
}

earful_status earful_engine_render(earful_engine* engine, float* interleaved, size_t frames) {
    return guarded([&] {
        Engine& own = required(engine, "engine")->engine;
        own.render(samples_of(interleaved, frames, own.channels()));
    });
}

void earful_mixer_render(earful_engine* engine, float* interleaved, size_t frames) {
    if (engine == nullptr || interleaved == nullptr) return;
    engine->engine.mixer().render({interleaved, frames * engine->engine.channels()});
}

earful_status earful_mixer_read_meters(earful_engine* engine, earful_meters* meters) {
    // Reading resets them, so the struct is checked first.
    if (engine == nullptr || !fill(meters, {})) return EARFUL_BAD_VALUE;
    const Meters m = engine->engine.mixer().read_meters();
    earful_meters whole{0, {}, {}, m.frames, m.render_seconds, m.longest_render_seconds, m.load};
    std::copy(m.peak.begin(), m.peak.end(), whole.peak);
    std::copy(m.rms.begin(), m.rms.end(), whole.rms);
    fill(meters, whole);
    return EARFUL_OK;
}
