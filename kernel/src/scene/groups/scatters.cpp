#include "scene/groups/scatters.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace earful::detail {
namespace {

void require_range(std::string_view name, const Range& range, double low, double high) {
    require_within(name, range.min, low, high);
    require_within(name, range.max, low, high);
    if (range.min > range.max) reject(name, "its first value must not be above its second");
}

}  // namespace

Scatters::Scatters(const SceneContext& context, const Clock& clock, Refusals& refusals, const EmitterPool& pool,
                   SoundTable& sounds, const GroupTable& groups, const Overrides& overrides, const Buses& buses,
                   const Listeners& listeners, const Variations& variations, Timelines& timelines,
                   BusControl& bus_control, Launcher& launcher)
    : context_(context),
      clock_(clock),
      refusals_(refusals),
      pool_(pool),
      sounds_(sounds),
      groups_(groups),
      overrides_(overrides),
      buses_(buses),
      listeners_(listeners),
      variations_(variations),
      timelines_(timelines),
      bus_control_(bus_control),
      launcher_(launcher),
      playing_(context.config.memory) {}

/// A blend's is that of its first layer.
std::uint32_t Scatters::bus_of(std::uint32_t sound) const noexcept {
    if (sounds_[sound].is_blend()) sound = sounds_.find(sounds_[sound].layers[0].sound);
    return sound != kNone ? sounds_.ranks()[sound].bus : 0;
}

/// A scatter is on the bus of the sound that it spawns.
void Scatters::take_bus(std::uint32_t scatter) noexcept {
    const std::uint32_t sound = sounds_.find(sounds_[scatter].scatter->sound);
    if (sound != kNone) sounds_.set_bus(scatter, bus_of(sound));
}

void Scatters::follow_buses() noexcept {
    for (const Playing& playing : playing_) {
        if (const Row row = pool_.find(playing.emitter); row != kNone) take_bus(pool_.sound_of(row));
    }
}

std::shared_ptr<const CompiledSound> Scatters::compile(const ScatterDef& def) {
    const std::uint32_t spawned = sounds_.find(def.sound);
    if (spawned == kNone) reject("sound", "not a sound of this scene");
    const CompiledSound& sound = sounds_[spawned];
    if (sound.scatter) reject("sound", "a scatter cannot spawn scatters");
    if (sound.stream) reject("sound", "a Stream plays one emitter at a time, so it cannot be scattered");
    const auto loops = [&](const CompiledLayer& layer) {
        return sounds_.find(layer.sound) != kNone && sounds_[sounds_.find(layer.sound)].loop;
    };
    if (sound.loop || std::any_of(sound.layers.begin(), sound.layers.end(), loops))
        reject("sound", "a scatter spawns one-shots, and this one loops");
    require_range("interval", def.interval, 0.001, limits::kFadeSeconds);
    require_range("radius", def.radius, 0, limits::kCoordinate);

    const std::shared_ptr<CompiledSound> compiled = new_compiled_sound(context_.config.memory);
    compile_name(def.name, *compiled);
    compiled->scatter = {def.sound, def.interval, def.radius};
    compiled->loop = true;
    compiled->rank.bus = std::uint16_t(bus_of(spawned));
    // Its rows are measured with the rest, and with a gain of 0 they never win a voice.
    compiled->occlusion_gain.assign("occlusion_gain", std::array{Curve::Point{0, 1}}, 0, 1);
    compiled->falloff.occlusion_gain = compiled->occlusion_gain.view();
    playing_.reserve(limits::kScatters);
    return compiled;
}

double Scatters::draw(Playing& playing, const Range& range) noexcept {
    return std::lerp(range.min, range.max, unit_interval(scramble(playing.random++)));
}

Emitter Scatters::start(std::uint32_t sound, const PlayDef& def) noexcept {
    if (playing_.size() == limits::kScatters) {
        refusals_.refuse(Refusal::Kind::no_room, "1024 scatters are already playing");
        return {};
    }
    take_bus(sound);
    const Emitter emitter = launcher_.start(sound, def);
    if (!emitter) return {};
    const Row row = pool_.find(emitter);
    Playing& playing = playing_.push(
        {.emitter = emitter, .random = variations_.clip_bits(pool_.tag[row]), .last_frame = clock_.now()});
    playing.wait = draw(playing, scatter_of(row).interval) * context_.config.sample_rate;
    return emitter;
}

template <class Visit>
void Scatters::for_each_spawn(const Playing& playing, Visit visit) const {
    for (const Emitter emitter : playing.spawns) {
        if (const Row row = pool_.find(emitter); row != kNone) visit(row);
    }
}

void Scatters::follow(Playing& playing, Row row) noexcept {
    const float level = timelines_.level_now(row) * overrides_.of(row).trim;
    if (std::exchange(playing.level, level) != level)
        for_each_spawn(playing, [&](Row spawn) { timelines_.fade_to(spawn, level * variations_.of(spawn).gain, 0); });
    const bool paused = pool_.timeline[row].paused_by_game;
    if (std::exchange(playing.paused, paused) == paused) return;
    for_each_spawn(playing, [&](Row spawn) {
        groups_.for_each_part(spawn, [&](Row part) { timelines_.set_paused(part, paused); });
    });
}

void Scatters::spawn(Playing& playing, Row row, std::uint32_t sound) noexcept {
    const double angle = draw(playing, {0, 2 * std::numbers::pi});
    const double radius = draw(playing, scatter_of(row).radius);
    const bool relative = pool_.has(row, kRelative);
    const Position centre = pool_.has(row, kNoPosition) && !relative ? listeners_.position(0) : pool_.position(row);
    const EmitterOverrides& own = overrides_.of(row);
    const PlayDef def{
        .position = Position{centre.x + radius * std::sin(angle), centre.y, centre.z + radius * std::cos(angle)},
        .gain = playing.level,
        .pitch = pool_.pitch[row],
        .blocked = pool_.blocked_target[row],
        .velocity = pool_.velocity[row],
        .relative = relative,
        .delay = std::max(playing.wait, 0.0) / playing.speed / context_.config.sample_rate,
        .user_data = pool_.user_data(row),
        .bus = own.bus != kNone ? buses_.handle(own.bus) : Bus{},
        .spread = own.spread,
        .distance_scale = own.distance_scale,
        .cutoff_hz = own.cutoff_hz,
        .high_pass_hz = own.high_pass_hz};
    const Emitter emitter = launcher_.start(sound, def);
    if (!emitter) return;
    playing.spawns[playing.spawned++ % kFollowed] = emitter;
    // An edit may have made its sound a loop, and spawns that never ended would fill the pool.
    groups_.for_each_part(pool_.find(emitter), [&](Row part) {
        if (timelines_.looping(part)) timelines_.leave_loop(part);
    });
}

/// False once it has ended.
bool Scatters::update(Playing& playing, double dt) noexcept {
    const Row row = pool_.find(playing.emitter);
    if (row == kNone) {
        for_each_spawn(playing, [&](Row spawn) {
            groups_.for_each_part(spawn, [&](Row part) { timelines_.stop(part, EndReason::stopped); });
        });
        return false;
    }
    const std::uint32_t sound = sounds_.find(scatter_of(row).sound);
    if (sound == kNone) {
        timelines_.stop(row, EndReason::removed);
        return false;
    }
    take_bus(pool_.sound_of(row));
    bus_control_.follow_bus(row);
    follow(playing, row);

    const std::uint64_t now = clock_.now();
    const std::uint64_t since = std::max(std::exchange(playing.last_frame, now), timelines_.start_frame(row));
    if (timelines_.life(row) != Life::paused && since < now) playing.wait -= double(now - since) * playing.speed;
    const std::uint32_t own_bus = overrides_.of(row).bus;
    playing.speed = buses_.effective()[own_bus != kNone ? own_bus : bus_of(sound)].pitch;
    if (!timelines_.looping(row)) {
        if (latest_spawn(row) == kNone) timelines_.stop(row, EndReason::finished);
        return true;
    }
    if (timelines_.pause_wanted(row) || timelines_.scheduled(row)) return true;
    // Those that fall before the next update start now, each with its delay.
    const double rate = context_.config.sample_rate;
    const double horizon = (std::min(dt, 1.0) * rate + context_.config.block_frames) * playing.speed;
    while (playing.wait < horizon) {
        spawn(playing, row, sound);
        playing.wait = std::max(playing.wait, 0.0) + draw(playing, scatter_of(row).interval) * rate;
    }
    return true;
}

void Scatters::update(double dt) noexcept {
    std::size_t kept = 0;
    for (Playing& playing : playing_) {
        if (!update(playing, dt)) continue;
        if (&playing != &playing_[kept]) playing_[kept] = playing;
        ++kept;
    }
    playing_.resize(kept);
}

Row Scatters::latest_spawn(Row row) const noexcept {
    const auto found = std::find_if(playing_.begin(), playing_.end(),
                                    [&](const Playing& playing) { return playing.emitter == pool_.handle(row); });
    for (std::uint32_t age = 1; found != playing_.end() && age <= kFollowed; ++age) {
        if (const Row spawn = pool_.find(found->spawns[(found->spawned - age) % kFollowed]); spawn != kNone)
            return spawn;
    }
    return kNone;
}

}  // namespace earful::detail
