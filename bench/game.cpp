#include "game.hpp"

#include <algorithm>

namespace earful::bench {
namespace {

EngineConfig config_for(const Workload& workload, CountingMemory& memory) {
    return {.sample_rate = kRate,
            .layout = workload.layout,
            .max_emitters = workload.emitters + workload.voices,  // a stopped emitter keeps its place until the update
            .max_voices = workload.voices,
            .block_frames = workload.block_frames,
            .resampler = workload.resampler,
            .isa = workload.isa,
            .memory = &memory,
            .max_overrides = 4'096,  // a pool of its own, which must not be taken for the cost of more emitters
            .headphones = workload.headphones};
}

void define_idle_features(Scene& scene, const Clip& clip) {
    const Curve falling{{0, 1}, {50, 0}};
    const Bus music = scene.add_bus("music");
    const Bus speech = scene.add_bus("speech");
    scene.duck(music, {.by = speech});
    for (int i = 0; i < 16; ++i) {
        const Sound sound = scene.add_sound({.clip = clip,
                                             .loop = true,
                                             .rolloff = i % 2 == 0 ? Rolloff::custom(falling) : Rolloff::exponential(),
                                             .priority = i,
                                             .max_instances = 2,
                                             .cone = Cone(60, 180, 0.2f),
                                             .spread = 0.5f,
                                             .bus = i % 2 == 0 ? music : speech,
                                             .occlusion_gain = Curve{{0, 1}, {1, 0}},
                                             .distance_cutoff_hz = Curve{{0, 20'000}, {100, 2'000}}});
        scene.add_blend({.layers = {{.sound = sound, .parameter = "rpm", .gain = falling}}});
    }
}

}  // namespace

Game::Game(const Workload& workload, SoundDef model)
    : workload_(workload),
      walkers_(workload),
      engine_(config_for(workload, memory_)),
      emitters_(workload.emitters),
      output_(std::size_t{kUpdateFrames} * engine_.channels()) {
    // Blocked voices keep their level, as the peers' do.
    if (workload.filter_every != 0) model.occlusion_gain = Curve{{0, 1}, {1, 1}};
    if (workload.reverb) model.sends = {{scene().add_bus("hall", {}, {std::make_shared<Reverb>()}), 0.3f}};
    if (workload.compressor) {
        compressor_ = std::make_shared<Compressor>(CompressorDef{.threshold_db = -24, .ratio = 2});
        scene().set_effects(scene().master_bus(), {compressor_});
    }
    for (std::uint32_t i = 0; i < workload.clips; ++i) {
        const ClipDef def{
            .sample_rate = workload.clip_rate, .channels = workload.clip_channels, .storage = workload.storage};
        model.clip = workload.storage == ClipStorage::int16 ? Clip::from_pcm16(clip_pcm16(workload, i), def)
                                                            : Clip(clip_samples(workload, i), def);
        sounds_.push_back(scene().add_sound(model));
    }
    if (workload.idle_features) define_idle_features(scene(), model.clip);
    for (std::uint32_t i = 0; i < workload.emitters; ++i) restart(i, walkers_.sources()[i].offset_frames);
}

void Game::move() {
    walkers_.move();
    scene().set_positions(emitters_, walkers_.positions());
}

void Game::render_block(std::uint32_t index) {
    const std::size_t samples = output_.size() / blocks_per_update();
    engine_.mixer().render(std::span(output_).subspan(index * samples, samples));
}

void Game::render() {
    for (std::uint32_t block = 0; block < blocks_per_update(); ++block) render_block(block);
}

void Game::restart(std::uint32_t source, std::uint32_t offset_frames) {
    const Source& what = walkers_.sources()[source];
    const Vector& where = walkers_.positions()[source];
    scene().stop(emitters_[source]);
    emitters_[source] = scene().play(sounds_[what.clip], {.position = Position{where.x, where.y, where.z},
                                                          .pitch = what.pitch,
                                                          .blocked = what.filtered ? 1.0f : 0.0f,
                                                          .offset_frames = offset_frames});
}

std::vector<std::uint32_t> Game::voiced_sources() {
    std::vector<std::uint32_t> sources;
    for (const Voice& voice : scene().voices()) {
        sources.push_back(static_cast<std::uint32_t>(std::ranges::find(emitters_, voice.emitter) - emitters_.begin()));
    }
    return sources;
}

void Game::check_voices(std::uint32_t count) {
    const Stats stats = scene().stats();
    require(stats.refused == 0, scene().last_refusal().message);
    require(stats.voices == count, std::to_string(stats.voices) + " voices are mixed, not " + std::to_string(count));
}

void Game::check_mix() {
    check_voices(workload_.voices);
    require(scene().stats().emitters >= workload_.emitters, "an emitter has ended");
    const auto filtered =
        std::ranges::count_if(scene().voices(), [](const Voice& v) { return v.cutoff_hz < 2 * kCutoffHz; });
    // Where only the nearest have voices, chance decides how many of those are filtered.
    const std::uint32_t expected = workload_.filter_every == 0 ? 0 : workload_.voices / workload_.filter_every;
    const std::uint32_t leeway = workload_.emitters > workload_.voices ? expected / 3 : 0;
    require(filtered + leeway >= expected && filtered <= expected + leeway,
            std::to_string(filtered) + " voices are filtered");
    require(!compressor_ || compressor_->reduction_db() > 0, "the compressor is idle");
    walkers_.check_level(output_);
}

}  // namespace earful::bench
