#include "bridge.hpp"

using namespace earful;
using namespace earful::c;

namespace {

template <class Point>
earful_status set_positions(earful_engine* engine, const earful_emitter* emitters, const Point* positions,
                            std::size_t count, const earful_position* origin) noexcept {
    if (count != 0 && (emitters == nullptr || positions == nullptr))
        return refuse(engine, "emitters or positions is null");
    return on_scene(engine, [&](Scene& scene) {
        scene.set_positions(span_of(emitters, count), span_of(positions, count),
                            optional_of(origin).value_or(Position{}));
        return true;
    });
}

template <class Point>
earful_status set_points(earful_engine* engine, earful_emitter swarm, const Point* positions, const float* weights,
                         std::size_t count, const earful_position* origin) noexcept {
    if (count != 0 && positions == nullptr) return refuse(engine, "positions is null");
    return on_scene(engine, [&](Scene& scene) {
        return scene.set_points(to_cpp(swarm), span_of(positions, count), span_of(weights, count),
                                optional_of(origin).value_or(Position{}));
    });
}

}  // namespace

earful_status earful::c::refusal_status(const earful_engine& engine) noexcept {
    const Refusal refusal = engine.engine.scene().last_refusal();
    engine.refusal = refusal.message;
    switch (refusal.kind) {
        case Refusal::Kind::no_room:
            return EARFUL_NO_ROOM;
        case Refusal::Kind::cooldown:
            return EARFUL_COOLDOWN;
        case Refusal::Kind::orientation:
            return EARFUL_BAD_ORIENTATION;
        case Refusal::Kind::reentry:
            return EARFUL_BAD_STATE;
        case Refusal::Kind::removed:
            return EARFUL_STALE;
        default:
            return EARFUL_BAD_VALUE;
    }
}

const char* earful_last_refusal(const earful_engine* engine) {
    return engine != nullptr ? engine->refusal : "engine is null";
}

earful_status earful_update(earful_engine* engine, double dt) {
    if (engine == nullptr) return EARFUL_BAD_VALUE;
    // What a provider gets refused during the update is no failure of the update.
    return engine->engine.scene().update(dt) ? EARFUL_OK : refusal_status(*engine);
}

void earful_listener_init(earful_listener* listener, size_t size) {
    const Listener d;
    write_struct(listener, size, {0, {}, to_c<earful_vector>(d.forward), to_c<earful_vector>(d.up), nullptr, {}});
}

earful_status earful_set_listener(earful_engine* engine, const earful_listener* listener, uint32_t index) {
    const auto l = try_read(listener, earful_listener_init);
    if (!l) return refuse(engine, kBadStruct);
    const Listener whole{to_cpp(l->position), to_cpp(l->forward), to_cpp(l->up), optional_of(l->yaw),
                         to_cpp(l->velocity)};
    return on_scene(engine, [&](Scene& scene) { return scene.set_listener(whole, index); });
}

earful_status earful_remove_listener(earful_engine* engine, uint32_t index) {
    return on_scene(engine, [&](Scene& scene) { return scene.remove_listener(index); });
}

void earful_play_def_init(earful_play_def* def, size_t size) {
    const PlayDef d;
    earful_play_def whole{};
    whole.gain = d.gain;
    whole.pitch = d.pitch;
    write_struct(def, size, whole);
}

void earful_stop_def_init(earful_stop_def* def, size_t size) { write_struct(def, size, {}); }

earful_status earful_play(earful_engine* engine, earful_sound sound, const earful_play_def* def,
                          earful_emitter* emitter) {
    if (emitter != nullptr) *emitter = {};
    const auto d = try_read(def, earful_play_def_init);
    if (!d) return refuse(engine, kBadStruct);
    if (d->parameter_count != 0 && d->parameters == nullptr) return refuse(engine, "parameters is null");
    const auto shape = fade_shape_of(d->fade_shape);
    if (!shape) return refuse(engine, "fade_shape is none of EARFUL_FADE_*");
    const PlayDef whole{.position = optional_of(d->position),
                        .gain = d->gain,
                        .pitch = d->pitch,
                        .blocked = d->blocked,
                        .velocity = to_cpp(d->velocity),
                        .direction = optional_of(d->direction),
                        .offset_frames = d->offset_frames,
                        .at_frame = optional_of(d->at_frame),
                        .fade_in = d->fade_in,
                        .parameters = span_of(d->parameters, d->parameter_count),
                        .relative = d->relative,
                        .delay = d->delay,
                        .fade_shape = *shape,
                        .user_data = d->user_data,
                        .bus = to_cpp(d->bus),
                        .pan = optional_of(d->pan),
                        .spread = optional_of(d->spread),
                        .distance_scale = d->distance_scale != 0 ? d->distance_scale : 1,
                        .cutoff_hz = d->cutoff_hz != 0 ? d->cutoff_hz : kInfinity,
                        .high_pass_hz = d->high_pass_hz};
    return on_scene(engine, [&](Scene& scene) {
        const Emitter started = scene.play(to_cpp(sound), whole);
        if (emitter != nullptr) emitter->id = started.id;
        return static_cast<bool>(started);
    });
}

earful_status earful_stop(earful_engine* engine, earful_emitter emitter, const earful_stop_def* def) {
    const auto d = try_read(def, earful_stop_def_init);
    if (!d) return refuse(engine, kBadStruct);
    const auto shape = fade_shape_of(d->shape);
    if (!shape) return refuse(engine, "shape is none of EARFUL_FADE_*");
    return on_scene(engine, [&](Scene& scene) {
        return scene.stop(to_cpp(emitter), {d->fade, optional_of(d->at_frame), *shape});
    });
}

earful_status earful_pause(earful_engine* engine, earful_emitter emitter) {
    return on_scene(engine, [&](Scene& scene) { return scene.pause(to_cpp(emitter)); });
}

earful_status earful_resume(earful_engine* engine, earful_emitter emitter) {
    return on_scene(engine, [&](Scene& scene) { return scene.resume(to_cpp(emitter)); });
}

earful_status earful_seek(earful_engine* engine, earful_emitter emitter, uint64_t frames) {
    return on_scene(engine, [&](Scene& scene) { return scene.seek(to_cpp(emitter), frames); });
}

earful_status earful_leave_loop(earful_engine* engine, earful_emitter emitter) {
    return on_scene(engine, [&](Scene& scene) { return scene.leave_loop(to_cpp(emitter)); });
}

earful_status earful_fade_to(earful_engine* engine, earful_emitter emitter, float gain, double seconds) {
    return on_scene(engine, [&](Scene& scene) { return scene.fade_to(to_cpp(emitter), gain, seconds); });
}

earful_status earful_set_position(earful_engine* engine, earful_emitter emitter, earful_position position) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_position(to_cpp(emitter), to_cpp(position)); });
}

earful_status earful_set_velocity(earful_engine* engine, earful_emitter emitter, earful_vector velocity) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_velocity(to_cpp(emitter), to_cpp(velocity)); });
}

earful_status earful_set_direction(earful_engine* engine, earful_emitter emitter, const earful_vector* direction) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_direction(to_cpp(emitter), optional_of(direction)); });
}

earful_status earful_set_gain(earful_engine* engine, earful_emitter emitter, float gain) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_gain(to_cpp(emitter), gain); });
}

earful_status earful_set_pitch(earful_engine* engine, earful_emitter emitter, float pitch) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_pitch(to_cpp(emitter), pitch); });
}

earful_status earful_set_blocked(earful_engine* engine, earful_emitter emitter, float blocked) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_blocked(to_cpp(emitter), blocked); });
}

earful_status earful_set_path(earful_engine* engine, earful_emitter emitter, const earful_sound_path* path) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_path(to_cpp(emitter), optional_of(path)); });
}

earful_status earful_set_parameter(earful_engine* engine, earful_emitter emitter, earful_parameter parameter,
                                   float value) {
    return on_scene(engine,
                    [&](Scene& scene) { return scene.set_parameter(to_cpp(emitter), to_cpp(parameter), value); });
}

earful_status earful_bus_set_gain(earful_engine* engine, earful_bus bus, float gain) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_gain(to_cpp(bus), gain); });
}

earful_status earful_bus_set_muted(earful_engine* engine, earful_bus bus, bool muted) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_muted(to_cpp(bus), muted); });
}

earful_status earful_bus_set_cutoff_hz(earful_engine* engine, earful_bus bus, float cutoff_hz) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_cutoff_hz(to_cpp(bus), cutoff_hz); });
}

earful_status earful_bus_pause(earful_engine* engine, earful_bus bus) {
    return on_scene(engine, [&](Scene& scene) { return scene.pause(to_cpp(bus)); });
}

earful_status earful_bus_resume(earful_engine* engine, earful_bus bus) {
    return on_scene(engine, [&](Scene& scene) { return scene.resume(to_cpp(bus)); });
}

earful_status earful_set_positions(earful_engine* engine, const earful_emitter* emitters,
                                   const earful_position* positions, size_t count, const earful_position* origin) {
    return set_positions(engine, emitters, positions, count, origin);
}

earful_status earful_set_positions_f(earful_engine* engine, const earful_emitter* emitters,
                                     const earful_vector* positions, size_t count, const earful_position* origin) {
    return set_positions(engine, emitters, positions, count, origin);
}

earful_status earful_set_points(earful_engine* engine, earful_emitter swarm, const earful_position* positions,
                                const float* weights, size_t count, const earful_position* origin) {
    return set_points(engine, swarm, positions, weights, count, origin);
}

earful_status earful_set_points_f(earful_engine* engine, earful_emitter swarm, const earful_vector* positions,
                                  const float* weights, size_t count, const earful_position* origin) {
    return set_points(engine, swarm, positions, weights, count, origin);
}

earful_status earful_set_points_from_grid(earful_engine* engine, earful_emitter swarm, const earful_swarm_grid* grid) {
    if (grid == nullptr) return refuse(engine, "grid is null");
    return on_scene(engine, [&](Scene& scene) { return scene.set_points(to_cpp(swarm), grid->grid); });
}

bool earful_swarm_grid_add(earful_swarm_grid* grid, earful_position position, float weight) {
    return grid != nullptr && grid->grid.add(to_cpp(position), weight);
}

void earful_swarm_grid_clear(earful_swarm_grid* grid) {
    if (grid != nullptr) grid->grid.clear();
}

earful_status earful_occlusion_answer(earful_engine* engine, const earful_occlusion_query* query, float blocked,
                                      const earful_sound_path* path) {
    if (query == nullptr) return refuse(engine, "query is null");
    return on_scene(engine, [&](Scene& scene) {
        return scene.occlusion().answer(to_cpp(*query), {blocked, optional_of(path)});
    });
}

earful_status earful_occlusion_reset(earful_engine* engine) {
    return on_scene(engine, [](Scene& scene) {
        scene.occlusion().reset();
        return true;
    });
}
