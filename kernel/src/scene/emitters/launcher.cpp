#include "scene/emitters/launcher.hpp"

#include <algorithm>
#include <cmath>

#include "base/checks.hpp"

namespace earful::detail {
namespace {

constexpr const char* kPoolFull = "the pool of max_emitters is full";

}  // namespace

Launcher::Launcher(const SceneContext& context, Clock& clock, Refusals& refusals, EmitterPool& pool, SoundTable& sounds,
                   GroupTable& groups, Overrides& overrides, Variations& variations, Timelines& timelines,
                   const Buses& buses, BusControl& bus_control, Cooldowns& cooldowns, Expiry& expiry, Streams& streams,
                   Layers& layers, OcclusionAnswers& occlusion)
    : context_(context),
      clock_(clock),
      refusals_(refusals),
      pool_(pool),
      sounds_(sounds),
      groups_(groups),
      overrides_(overrides),
      variations_(variations),
      timelines_(timelines),
      buses_(buses),
      bus_control_(bus_control),
      cooldowns_(cooldowns),
      expiry_(expiry),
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
    if (sounds_[sound].scatter && def.offset_frames != 0) return "offset_frames: a scatter has no frames";
    if (sounds_[sound].scatter && def.pan) return kPanOnScatter;
    return def.offset_frames != 0 && !streams_.can_seek(sound) ? "offset_frames: this stream cannot seek" : nullptr;
}

EmitterOverrides Launcher::overrides_of(const PlayDef& def) const noexcept {
    return {.bus = def.bus ? buses_.find(def.bus) : kNone,
            .pan = def.pan,
            .spread = def.spread,
            .distance_scale = def.distance_scale,
            .cutoff_hz = def.cutoff_hz,
            .high_pass_hz = def.high_pass_hz};
}

Cooldowns::Start Launcher::start_of(const PlayDef& def) const noexcept {
    return {def.at_frame.value_or(clock_.now()) + context_.format.pace.frames(def.delay),
            def.relative ? std::nullopt : def.position};
}

Row Launcher::add_row(std::uint32_t sound, const PlayDef& def, std::uint32_t kind, std::uint16_t tag,
                      std::uint16_t draw) noexcept {
    const std::uint8_t clip =
        sounds_.history(sound).pick_clip(sounds_[sound].pick, sounds_[sound].clips.size(), variations_.clip_bits(draw));
    const Row row =
        pool_.add(sound, kind | (def.position ? 0U : kNoPosition) | (def.relative ? kRelative : 0U), tag, clip);
    if (def.position) pool_.set_position(row, *def.position);
    pool_.set_velocity(row, def.velocity);
    pool_.set_direction(row, def.direction);
    occlusion_.start(row, def.blocked);
    return row;
}

std::uint64_t Launcher::random_offset(Row row) const noexcept {
    const CompiledSound& sound = sounds_[pool_.sound_of(row)];
    const Clip* const clip = timelines_.clip(row);
    const LoopRegion whole{0, clip != nullptr ? clip->frames() : sound.streamed_file->frames().value_or(0)};
    const std::optional<LoopRegion> loop = clip != nullptr ? clip->loop_region() : sound.streamed_file->loop_region();
    const LoopRegion region = sound.loop ? loop.value_or(whole) : whole;
    const double frame = std::lerp(double(region.start), double(region.end), variations_.start_share(row));
    // A layer's offset counts the frames of its group's first.
    return std::uint64_t(
        pool_.has(row, kLayer) ? frame * groups_.of(row).clip_rate / timelines_.clip(row)->sample_rate() : frame);
}

std::uint64_t Launcher::start_row(Row row, const PlayDef& def) noexcept {
    const Pace& pace = context_.format.pace;
    const Variation variation = variations_.of(row);
    const bool swarm = pool_.has(row, kSwarmVoice);
    const bool layer = pool_.has(row, kLayer);
    if (layer) {
        overrides_.share_with(row);
    } else {
        overrides_.set(row, overrides_of(def));
    }
    pool_.set_user_data(row, def.user_data);
    const bool random = def.offset_frames == 0 && sounds_[pool_.sound_of(row)].random_start;
    const std::uint64_t offset = random ? random_offset(row) : def.offset_frames;
    timelines_.start(row, {.at_frame = def.at_frame,
                           .delay_frames = std::uint32_t(pace.frames(def.delay)),
                           .offset_frames = offset,
                           .fade_in_frames = layer ? 0 : std::uint32_t(pace.frames(def.fade_in)),
                           .fade_shape = def.fade_shape,
                           .gain = def.gain * variation.gain,
                           .pitch = def.pitch * variation.pitch,
                           .looping = swarm || sounds_[pool_.sound_of(row)].loop,
                           .has_attack = !swarm && !random});
    bus_control_.follow_bus(row);
    cooldowns_.add(pool_.sound_of(row), start_of(def));
    expiry_.start(row);
    return offset;
}

Emitter Launcher::start_group(std::uint32_t sound, const PlayDef& def, std::uint32_t swarm) noexcept {
    const auto& blend_layers = sounds_[sound].layers;
    const auto count = std::max(std::uint32_t(blend_layers.size()), 1U);
    std::array<std::uint32_t, limits::kLayers> layer_sounds{sound};  // kNone for one that has been removed
    for (std::size_t i = 0; i < blend_layers.size(); ++i) layer_sounds[i] = sounds_.find(blend_layers[i].sound);
    const auto rows = count - std::uint32_t(std::count(layer_sounds.begin(), layer_sounds.end(), kNone));
    if (rows == 0) return refuse(Refusal::Kind::removed, "sound: all of this blend's layers have been removed");
    if (groups_.full()) return refuse(Refusal::Kind::no_room, "max_blends are already playing");
    if (pool_.room() <= rows) return refuse(Refusal::Kind::no_room, kPoolFull);

    const std::uint16_t draw = variations_.next_draw(sound);
    const GroupIndex group = groups_.open(sounds_.handle(sound), count, swarm, draw);
    const Row owner = add_row(kGroupSound, def, kGroup, group, draw);
    groups_.attach(owner);
    start_row(owner, def);
    layers_.start(group, def.parameters);
    if (sounds_[sound].is_blend()) cooldowns_.add(sound, start_of(def));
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
    if (cooldowns_.holds_up(sound, start_of(def)))
        return refuse(Refusal::Kind::cooldown, "the sound's cooldown has not passed");
    if (overrides_.full() && overrides_of(def) != EmitterOverrides{})
        return refuse(Refusal::Kind::no_room, Overrides::kFull);
    if (sounds_[sound].is_blend() || swarm != kNone) return start_group(sound, def, swarm);
    if (pool_.room() == 0) return refuse(Refusal::Kind::no_room, kPoolFull);
    if (const char* shortage = streams_.shortage(sound)) return refuse(Refusal::Kind::no_room, shortage);

    const std::uint16_t draw = variations_.next_draw(sound);
    const Row row = add_row(sound, def, 0, draw, draw);
    streams_.start(row, start_row(row, def));
    return pool_.handle(row);
}

}  // namespace earful::detail
