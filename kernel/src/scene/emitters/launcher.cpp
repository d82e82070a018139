#include "scene/emitters/launcher.hpp"

#include <algorithm>

#include "base/checks.hpp"

namespace earful::detail {
namespace {

constexpr const char* kPoolFull = "the pool of max_emitters is full";

}  // namespace

Launcher::Launcher(const SceneContext& context, Clock& clock, Refusals& refusals, EmitterPool& pool, SoundTable& sounds,
                   GroupTable& groups, Variations& variations, Timelines& timelines, Routing& routing, Streams& streams,
                   Layers& layers, OcclusionAnswers& occlusion)
    : context_(context),
      clock_(clock),
      refusals_(refusals),
      pool_(pool),
      sounds_(sounds),
      groups_(groups),
      variations_(variations),
      timelines_(timelines),
      routing_(routing),
      streams_(streams),
      layers_(layers),
      occlusion_(occlusion) {}

Emitter Launcher::refuse(Refusal::Kind kind, const char* message) noexcept {
    refusals_.refuse(kind, message);
    return {};
}

/// Null if there is none.
const char* Launcher::problem_with(const PlayDef& def, std::uint32_t sound) const noexcept {
    for (const ParameterValue& given : def.parameters) {
        if (sounds_[sound].parameter_index(given.parameter) == kNone)
            return "parameters: one is not a parameter of this sound";
        if (!valid(given.value)) return "parameters must be finite, and within 1e15";
    }
    return def.offset_frames != 0 && !streams_.can_seek(sound) ? "offset_frames: this stream cannot seek" : nullptr;
}

Row Launcher::add_row(std::uint32_t sound, const PlayDef& def, std::uint32_t kind, std::uint16_t tag,
                      std::uint16_t draw) noexcept {
    const std::uint8_t clip =
        sounds_.history(sound).pick_clip(sounds_[sound].clips.size(), variations_.clip_bits(draw));
    const Row row =
        pool_.add(sound, kind | (def.position ? 0U : kNoPosition) | (def.relative ? kRelative : 0U), tag, clip);
    if (def.position) pool_.set_position(row, *def.position);
    pool_.set_velocity(row, def.velocity);
    pool_.set_direction(row, def.direction);
    occlusion_.start(row, def.blocked);
    return row;
}

void Launcher::start_row(Row row, const PlayDef& def) noexcept {
    const Variation variation = variations_.of(row);
    const bool swarm = pool_.has(row, kSwarmVoice), layer = pool_.has(row, kLayer);
    const bool paused = !pool_.has(row, kGroup) && routing_.bus(row).paused;
    timelines_.start(row, {.at_frame = def.at_frame,
                           .offset_frames = def.offset_frames,
                           .fade_in_frames = layer ? 0 : std::uint32_t(context_.format.pace.frames(def.fade_in)),
                           .gain = def.gain * variation.gain,
                           .pitch = def.pitch * variation.pitch,
                           .looping = swarm || sounds_[pool_.sound_of(row)].loop,
                           .paused_by_bus = paused,
                           .has_attack = !swarm});
    if (paused && layer) routing_.recheck_pauses();
}

Emitter Launcher::start_group(std::uint32_t sound, const PlayDef& def, std::uint32_t swarm) noexcept {
    const auto& blend_layers = sounds_[sound].layers;
    const auto count = std::max(std::uint32_t(blend_layers.size()), 1U);
    std::array<std::uint32_t, limits::kLayers> layer_sounds{sound};  // kNone for one that has been removed
    for (std::size_t i = 0; i < blend_layers.size(); ++i) layer_sounds[i] = sounds_.find(blend_layers[i].sound);
    const auto rows = count - std::uint32_t(std::count(layer_sounds.begin(), layer_sounds.end(), kNone));
    if (rows == 0) return {};
    if (groups_.full()) return refuse(Refusal::Kind::no_room, "max_blends are already playing");
    if (pool_.room() <= rows) return refuse(Refusal::Kind::no_room, kPoolFull);

    const std::uint16_t draw = variations_.next_draw();
    const GroupIndex group = groups_.open(sounds_.handle(sound), count, swarm, draw);
    const Row owner = add_row(kGroupSound, def, kGroup, group, draw);
    groups_.attach(owner);
    start_row(owner, def);
    layers_.start(group, def.parameters);
    for (std::uint32_t layer = 0; layer < count; ++layer) {
        if (layer_sounds[layer] == kNone) continue;
        const Row row = add_row(layer_sounds[layer], def, kLayer | (swarm != kNone ? kSwarmVoice : 0U), group, draw);
        groups_.attach_layer(row, layer, timelines_.clip(row)->sample_rate());
        start_row(row, def);
    }
    return pool_.handle(owner);
}

Emitter Launcher::start(std::uint32_t sound, const PlayDef& def, std::uint32_t swarm) noexcept {
    if (const char* problem = problem_with(def, sound)) return refuse(Refusal::Kind::bad_value, problem);
    const Clock::Freeze freeze(clock_);
    if (sounds_.history(sound).cooling_down(def.at_frame.value_or(clock_.now()), sounds_[sound].cooldown_frames))
        return refuse(Refusal::Kind::cooldown, "the sound's cooldown has not passed");
    if (sounds_[sound].is_blend() || swarm != kNone) return start_group(sound, def, swarm);
    if (pool_.room() == 0) return refuse(Refusal::Kind::no_room, kPoolFull);
    if (streams_.busy(sound)) return refuse(Refusal::Kind::no_room, "a stream plays one emitter at a time");

    const std::uint16_t draw = variations_.next_draw();
    const Row row = add_row(sound, def, 0, draw, draw);
    start_row(row, def);
    streams_.start(row, def.offset_frames);
    return pool_.handle(row);
}

}  // namespace earful::detail
