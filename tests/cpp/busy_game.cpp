#include "busy_game.hpp"

#include <algorithm>
#include <cmath>

#include "support.hpp"

namespace earful::test {

class BusyGame::Source final : public Stream {
public:
    Source(const StreamDef& def, bool can_seek) : Stream(def), can_seek_(can_seek) {}

    void feed() noexcept {
        if (can_seek_) phase_ = take_seek().value_or(phase_);
        std::array<float, 1'024> chunk{};
        for (float& sample : chunk) sample = static_cast<float>(phase_++ % 100) / 200;
        write(std::span(chunk).first(std::min(chunk.size(), writable_frames() * channels())));
        if (++feeds_ % 97 == 0 && !looping()) finish();
    }

private:
    [[nodiscard]] bool seekable() const noexcept override { return can_seek_; }

    bool can_seek_;
    std::uint64_t phase_ = 0, feeds_ = 0;
};

BusyGame::BusyGame(const EngineConfig& config, std::uint32_t seed, Provider provider)
    : engine(config),
      scene_(engine.scene()),
      random_(seed),
      grid_({.chunk_size = 8, .max_chunks = 16, .memory = config.memory}) {
    buses_[0] = scene_.master_bus();
    buses_[1] = scene_.add_bus("the world, with a name too long for a small string");
    buses_[2] = scene_.add_bus("effects", buses_[1]);
    buses_[3] = scene_.add_bus("music");
    buses_[4] = scene_.add_bus("level", buses_[1]);
    scene_.duck(buses_[3], {.by = buses_[2]});

    for (std::size_t kind = 0; kind < kClipSounds; ++kind) sounds_[kind] = scene_.add_sound(definition(kind));
    const std::pmr::polymorphic_allocator<> allocator(config.memory ? config.memory : std::pmr::get_default_resource());
    for (std::uint32_t i = 0; i < streams_.size(); ++i) {
        const StreamDef def{i == 0 ? 48'000u : 32'000u, i + 1, 4'096, config.memory};
        streams_[i] = std::allocate_shared<Source>(allocator, def, i == 1);
        sounds_[kClipSounds + i] =
            scene_.add_sound({.stream = streams_[i], .loop = i == 1, .priority = 1, .bus = buses_[3]});
    }
    add_blends_and_swarms();
    set_provider(provider);
}

BusyGame::~BusyGame() = default;

Clip BusyGame::clip(std::size_t frames, ClipDef def) {
    def.memory = engine.config().memory;
    def.storage = frames % 3 == 0 ? ClipStorage::int16 : ClipStorage::float32;
    return Clip(noise(frames * def.channels, below(1'000)), def);
}

SoundDef BusyGame::definition(std::size_t kind) {
    switch (kind) {
        case 0:
            return {.clip = clip(3'000), .bus = buses_[2], .pan_radius = 4, .max_wait = 0.03, .high_pass_hz = 200};
        case 1:
            return {.clip = clip(2'000, {.sample_rate = 44'100, .loop_region = LoopRegion{500, 1'500}}),
                    .loop = true,
                    .rolloff = Rolloff::exponential({.factor = 0.5f, .silent_at = 25}),
                    .bus = buses_[1]};
        case 2:
            return {.clip = clip(1'500, {.sample_rate = 22'050, .channels = 2}),
                    .loop = true,
                    .rolloff = Rolloff::linear(),
                    .max_instances = 2,
                    .steal = Steal::oldest};
        case 3:
            return {.clips = {clip(48), clip(700), clip(5'000)},
                    .max_instances = 3,
                    .cooldown = 0.02,
                    .pitch_variation_semitones = 5,
                    .gain_variation_db = 3,
                    .cooldown_radius = 10};
        case 4:
            return {.clip = clip(3),
                    .loop = true,
                    .rolloff = Rolloff::custom({{0, 1}, {10, 0.2f}, {30, 0}}),
                    .cone = Cone(60, 180, 0.1f),
                    .spread = 0.5f};
        case 5:
            return {.clip = clip(4'000),
                    .loop = true,
                    .occlusion_gain = Curve{{0, 1}, {1, 0}},
                    .occlusion_cutoff_hz = Curve{{0, 20'000}, {1, 200}},
                    .distance_cutoff_hz = Curve{{1, 18'000}, {30, 1'000}}};
        case 6:
            return {.clip = clip(900, {.sample_rate = 96'000, .channels = 6}),
                    .priority = -1,
                    .pan = false,
                    .when_virtual = WhenVirtual::end};
        default:
            return {.clip = clip(1),
                    .rolloff = Rolloff::none(),
                    .max_instances = 1,
                    .attenuate = false,
                    .steal = Steal::newest};
    }
}

void BusyGame::add_blends_and_swarms() {
    const Sound layer = scene_.add_sound({.clip = clip(6'000), .loop = true});
    const Sound motor = scene_.add_blend(
        {.layers = {{.sound = layer, .parameter = "revs", .pitch = Curve{{0, 0.5f}, {1, 2}}, .fade_out = Crossfade{}},
                    {.sound = layer,
                     .parameter = "revs",
                     .cutoff_hz = Curve{{0, 9'000}, {30, 500}},
                     .fade_in = Crossfade{},
                     .cutoff_parameter = "distance"},
                    {.sound = sounds_[1], .parameter = "speed", .gain = Curve{{0, 0}, {20, 1}}}},
         .seek_seconds = 0.1,
         .name = "a motor, with a name too long for a small string",
         .max_instances = 2,
         .cooldown = 0.01});
    const Sound fire =
        scene_.add_blend({.layers = {{.sound = layer, .parameter = "intensity", .gain = Curve{{0, 0.5f}, {1, 1}}}}});
    revs_ = scene_.parameter(motor, "revs");
    sounds_[kClipSounds + 2] = motor;
    sounds_[kClipSounds + 3] = fire;
    sounds_[kClipSounds + 4] = layer;
    swarms_ = {scene_.play_swarm(layer, {.max_points = 8}),
               scene_.play_swarm(fire, {.saturation = 2, .max_points = 32})};
    scene_.reserve_points(swarms_[0], 32);
}

void BusyGame::set_provider(Provider provider) {
    Occlusion& occlusion = scene_.occlusion();
    occlusion.set_budget(4);
    if (provider == Provider::single) {
        occlusion.set_provider([this](const Position&, const Position&) { return between(-0.5f, 1.5f); });
        return;
    }
    occlusion.set_batch_provider([this](std::span<const OcclusionQuery> queries) {
        for (const OcclusionQuery& query : queries) {
            OcclusionQuery& late = unanswered_[below(unanswered_.size())];
            scene_.occlusion().answer(late, {between(0, 1), SoundPath{any_position(), between(0, 40)}});
            late = query;
        }
        scene_.stop(recent_[0]);  // refused from in here
    });
}

float BusyGame::between(float low, float high) noexcept {
    const std::uint32_t draw = below(1'000);
    return draw < 3 ? NAN : std::lerp(low, high, static_cast<float>(draw) / 1'000);
}

std::span<const Emitter> BusyGame::frame() noexcept {
    started_count_ = 0;
    for (std::size_t call = 0; call < kCallsAFrame; ++call) {
        const std::uint32_t choice = below(8);
        if (choice < 2) {
            play();
        } else if (choice < 5) {
            change_an_emitter();
        } else if (choice < 7) {
            control_an_emitter();
        } else {
            change_the_world();
        }
        validate();
    }
    move_swarms();
    validate();
    scene_.update(below(30) / 1e3);
    validate();
    ask_questions();
    return std::span(started_).first(started_count_);
}

void BusyGame::validate() noexcept {
    if (validating_ && broken_ == nullptr) broken_ = detail::broken_invariant(scene_);
}

void BusyGame::play() noexcept {
    const Sound sound = sounds_[below(sounds_.size())];
    const std::array parameters{ParameterValue{revs_, between(0, 1)}};
    PlayDef def{.gain = between(0, 1), .velocity = any_vector(), .relative = below(8) == 0};
    if (below(5) != 0) def.position = any_position();
    if (below(2) == 0) def.pitch = std::exp2(between(-4, 4));
    if (below(3) == 0) def.blocked = between(0, 1);
    if (below(3) == 0) def.direction = any_vector();
    if (below(5) == 0) def.offset_frames = below(3'000);
    if (below(5) == 0) def.at_frame = std::max<std::uint64_t>(scene_.clock() + below(3'000), 500) - 500;
    if (below(5) == 0) def.fade_in = between(0, 0.05f);
    if (below(5) == 0) def.delay = between(0, 0.2f);
    if (below(5) == 0) def.bus = buses_[below(buses_.size())];
    if (below(5) == 0) def.high_pass_hz = between(10, 5'000);
    def.fade_shape = any_shape();
    def.user_data = below(3);
    if (sound == sounds_[kClipSounds + 2]) def.parameters = parameters;
    if (const Emitter emitter = scene_.play(sound, def)) {
        started_[started_count_++] = emitter;
        Emitter& oldest = recent_[below(recent_.size())];
        scene_.stop(oldest, {.fade = 0.01});  // or forgotten loops would fill the pool
        oldest = emitter;
    }
}

void BusyGame::change_an_emitter() noexcept {
    const Emitter emitter = recent_[below(recent_.size())];
    // clang-format off
    switch (below(18)) {
        case 0: scene_.stop(emitter); break;
        case 1: scene_.stop(emitter, {between(0, 0.05f), scene_.clock() + below(2'000)}); break;
        case 2: scene_.pause(emitter); break;
        case 3: scene_.seek(emitter, below(6'000)); break;
        case 4: scene_.leave_loop(emitter); break;
        case 5: scene_.fade_to(emitter, between(0, 1), between(0, 0.1f)); break;
        case 6: scene_.set_position(emitter, any_position()); break;
        case 7: scene_.set_velocity(emitter, any_vector()); break;
        case 8: scene_.set_direction(emitter, any_vector()); break;
        case 9: scene_.set_gain(emitter, between(0, 1)); break;
        case 10: scene_.set_pitch(emitter, std::exp2(between(-4, 4))); break;
        case 11: scene_.set_blocked(emitter, between(0, 1)); break;
        case 12: scene_.set_path(emitter, SoundPath{any_position(), between(0, 40)}); break;
        case 13: scene_.set_parameter(emitter, revs_, between(0, 1)); break;
        case 14: scene_.set_positions(std::span(recent_).first(2), std::array{any_position(), any_position()}); break;
        case 15: scene_.set_positions(std::span(recent_).last(2), std::array{any_vector(), any_vector()}, any_position()); break;
        default: scene_.resume(emitter);
    }
    // clang-format on
}

void BusyGame::control_an_emitter() noexcept {
    const Emitter emitter = recent_[below(recent_.size())];
    // clang-format off
    switch (below(13)) {
        case 0: scene_.stop(emitter, {.fade = between(0, 0.2f), .shape = any_shape()}); break;
        case 1: scene_.cancel_stop(emitter, between(0, 0.02f)); break;
        case 2: scene_.fade_to(emitter, 0.5f, 0.05, {any_shape(), scene_.clock() + below(9'000)}); break;
        case 3: scene_.set_bus(emitter, below(3) == 0 ? Bus{} : buses_[below(buses_.size())]); break;
        case 4: scene_.set_pan(emitter, between(-1, 1)); break;
        case 5: scene_.set_spread(emitter, between(0, 1)); break;
        case 6: scene_.set_distance_scale(emitter, between(0.1f, 10)); break;
        case 7: scene_.set_cutoff_hz(emitter, between(10, 40'000)); break;
        case 8: scene_.set_high_pass_hz(emitter, below(2) == 0 ? 0 : between(10, 5'000)); break;
        case 9: scene_.set_trim(emitter, between(0, 1)); break;
        case 10: scene_.set_relative(emitter, below(2) == 0); break;
        case 11: scene_.set_user_data(emitter, below(3)); break;
        default: scene_.cancel_stop(emitter);
    }
    // clang-format on
}

void BusyGame::change_the_world() noexcept {
    const Bus bus = buses_[below(buses_.size())];
    // clang-format off
    switch (below(20)) {
        case 0: scene_.set_listener({any_position(), any_vector(), any_vector(), {}, any_vector()}, below(9)); break;
        case 1: scene_.set_listener({.position = any_position(), .yaw = between(-180, 180)}); break;
        case 2: scene_.remove_listener(below(8)); break;
        case 3: scene_.set_gain(bus, between(0.2f, 1)); break;
        case 4: scene_.set_muted(bus, below(6) == 0); break;
        case 5: scene_.set_cutoff_hz(bus, between(10, 60'000)); break;
        case 6: scene_.pause(bus); break;
        case 7: scene_.occlusion().reset(); break;
        case 8: scene_.set_pitch(bus, between(0.25f, 2)); break;
        case 9: scene_.fade_to(bus, between(0.2f, 1), 0.1); break;
        case 10: scene_.stop(buses_[2 + below(3)], 0.01 * below(2)); break;
        case 11: scene_.set_speed_of_sound(between(100, 1'000)); break;
        case 12: case 13: case 14: scene_.set_muted(bus, false); break;  // or a whole run may be silent
        default: scene_.resume(bus);
    }
    // clang-format on
}

void BusyGame::move_swarms() noexcept {
    const std::array positions{any_position(), any_position(), any_position()};
    if (below(2) == 0) {
        scene_.set_points(swarms_[0], std::span(positions).first(below(4)));
    } else {
        scene_.set_points(swarms_[0], std::array{any_vector(), any_vector()}, std::array{1.0f, between(0, 9)},
                          positions[0]);
    }
    if (below(10) == 0) grid_.clear();
    for (const Position& position : positions) grid_.add(position, between(0, 2));
    scene_.set_points(swarms_[1], grid_);
}

void BusyGame::ask_questions() noexcept {
    const Stats stats = scene_.stats();
    filled_voices_ |= scene_.voices().size() + 1 >= engine.config().max_voices;  // a swarm's pair may be listed once
    had_virtual_ |= stats.virtual_ > 0;
    had_ends_ |= !scene_.ended().empty();

    const Emitter emitter = recent_[below(recent_.size())];
    (void)scene_.info(emitter);
    (void)scene_.settings(emitter);
    (void)scene_.swarm_info(swarms_[below(2)]);
    (void)scene_.info(buses_[below(buses_.size())]);
    (void)scene_.listener(below(8));
    (void)scene_.contains(sounds_[0]);
    (void)scene_.backend_failures();
    (void)scene_.name(scene_.find_sound("a motor, with a name too long for a small string"));
    (void)scene_.find_bus("music");
    std::array<Emitter, 4> listed{};
    (void)scene_.emitters(listed, {.bus = buses_[1]});
    for (const Ending ending : scene_.endings()) (void)ending;
    (void)scene_.last_refusal();
    (void)streams_[0]->starvations();
}

bool BusyGame::was_busy() const noexcept {
    return filled_voices_ && had_virtual_ && had_ends_ && scene_.stats().refused > 0 &&
           scene_.occlusion().queries() > 0;
}

void BusyGame::open_the_master() noexcept {
    scene_.resume(buses_[0]);
    scene_.set_muted(buses_[0], false);
    scene_.update(0);
}

void BusyGame::feed_streams() noexcept {
    for (const auto& stream : streams_) stream->feed();
}

void BusyGame::replace_a_sound() {
    const std::size_t kind = below(kClipSounds);
    scene_.remove_sound(sounds_[kind]);
    validate();
    sounds_[kind] = scene_.add_sound(definition(kind));
    validate();

    const Sound edited = sounds_[below(kClipSounds)];
    SoundDef def = definition(below(kClipSounds));
    if (below(4) == 0) def.bus = buses_[4];
    scene_.update_sound(edited, def);
    validate();

    if (below(3) != 0) return;
    scene_.remove_bus(buses_[4]);
    validate();
    buses_[4] = scene_.add_bus("level", buses_[1]);
    scene_.duck(buses_[3], {.by = buses_[4]});
}

void BusyGame::clear() {
    for (const Sound sound : sounds_) scene_.remove_sound(sound);
}

}  // namespace earful::test
