// Emitters, swarms and occlusion.
#include "binding.hpp"

namespace earful::web {
namespace {

/// An emitter that has ended has the defaults, and no gain.
EmitterSettings settings_of(const Call& call) {
    return call.scene().settings(call.emitter()).value_or(EmitterSettings{.gain = 0});
}

template <auto Field, class T, bool (Scene::*Set)(Emitter, T) noexcept>
void bind_setting(const Class& type, const char* name) {
    type.property(
        name, [](const Call& call) { return settings_of(call).*Field; },
        [](const Call& call, Value value) { assign(call, Set, as<std::remove_cvref_t<T>>(value)); });
}

void bind_settings(const Class& type) {
    using S = EmitterSettings;
    bind_setting<&S::position, const Position&, &Scene::set_position>(type, "position");
    bind_setting<&S::velocity, const Vector&, &Scene::set_velocity>(type, "velocity");
    bind_setting<&S::direction, const std::optional<Vector>&, &Scene::set_direction>(type, "direction");
    bind_setting<&S::gain, float, &Scene::set_gain>(type, "gain");
    bind_setting<&S::pitch, float, &Scene::set_pitch>(type, "pitch");
    bind_setting<&S::blocked, float, &Scene::set_blocked>(type, "blocked");
    bind_setting<&S::relative, bool, &Scene::set_relative>(type, "relative");
    bind_setting<&S::pan, std::optional<float>, &Scene::set_pan>(type, "pan");
    bind_setting<&S::spread, std::optional<float>, &Scene::set_spread>(type, "spread");
    bind_setting<&S::distance_scale, float, &Scene::set_distance_scale>(type, "distance_scale");
    bind_setting<&S::cutoff_hz, float, &Scene::set_cutoff_hz>(type, "cutoff_hz");
    bind_setting<&S::high_pass_hz, float, &Scene::set_high_pass_hz>(type, "high_pass_hz");
    bind_setting<&S::trim, float, &Scene::set_trim>(type, "trim");
    bind_setting<&S::user_data, std::uint64_t, &Scene::set_user_data>(type, "user_data");
    type.property(
        "bus", [](const Call& call) { return settings_of(call).bus; },
        [](const Call& call, Value value) { assign(call, &Scene::set_bus, as(value, Bus{})); });
    type.property(
        "path",
        [](const Call& call) {
            const std::optional<SoundPath> path = settings_of(call).path;
            return path ? record({{"apparent_position", path->apparent_position}, {"length", path->length}})
                        : Value{kNull};
        },
        [](const Call& call, Value value) { assign(call, &Scene::set_path, as<std::optional<SoundPath>>(value)); });
    type.property("id", [](const Call& call) { return Value{js::make_id(call.id)}; });
    type.property("sound", [](const Call& call) { return settings_of(call).sound; });
    type.property("sends", [](const Call& call) { return map_of(call.scene().sends(call.emitter())); });
}

Value info_to_js(const EmitterInfo& info) {
    return record({{"state", info.state},
                   {"reason", info.reason},
                   {"distance", info.distance},
                   {"blocked", info.blocked},
                   {"gain", info.gain},
                   {"sound_gain", info.sound_gain},
                   {"emitter_gain", info.emitter_gain},
                   {"bus_gain", info.bus_gain},
                   {"distance_gain", info.distance_gain},
                   {"cone_gain", info.cone_gain},
                   {"occlusion_gain", info.occlusion_gain},
                   {"doppler", info.doppler},
                   {"cutoff_hz", info.cutoff_hz},
                   {"cursor_frames", info.cursor_frames},
                   {"clip_index", info.clip_index}});
}

void bind_playback(const Class& type) {
    type.method("stop(fade, shape, *, at_frame)", [](const Call& call) {
        StopDef def;
        read(call["fade"], def.fade);
        read(call["at_frame"], def.at_frame);
        read(call["shape"], def.shape);
        return checked(call, [&](Scene& scene) { return scene.stop(call.emitter(), def); });
    });
    type.method("cancel_stop(fade)", [](const Call& call) {
        return checked(call, [&](Scene& scene) { return scene.cancel_stop(call.emitter(), as(call["fade"], 0.0)); });
    });
    type.method("pause()", [](const Call& call) {
        return checked(call, [&](Scene& scene) { return scene.pause(call.emitter()); });
    });
    type.method("resume()", [](const Call& call) {
        return checked(call, [&](Scene& scene) { return scene.resume(call.emitter()); });
    });
    type.method("seek(frames)", [](const Call& call) {
        return checked(call,
                       [&](Scene& scene) { return scene.seek(call.emitter(), as<std::uint64_t>(call["frames"])); });
    });
    type.method("leave_loop()", [](const Call& call) {
        return checked(call, [&](Scene& scene) { return scene.leave_loop(call.emitter()); });
    });
    type.method("fade_to(gain, seconds, shape, at_frame)", [](const Call& call) {
        FadeDef def;
        read(call["shape"], def.shape);
        read(call["at_frame"], def.at_frame);
        return checked(call, [&](Scene& scene) {
            return scene.fade_to(call.emitter(), as<float>(call["gain"]), as<double>(call["seconds"]), def);
        });
    });
    type.method("set_parameter(name, value)", [](const Call& call) {
        const std::string name = read_text(call["name"]);
        const auto value = as<float>(call["value"]);
        const Sound blend = settings_of(call).sound;
        return checked(call, [&](Scene& scene) {
            return scene.contains(blend) && scene.set_parameter(call.emitter(), scene.parameter(blend, name), value);
        });
    });
    type.method("set_send(target, gain)", [](const Call& call) {
        const auto target = as<Bus>(call["target"]);
        const auto gain = as<float>(call["gain"]);
        return checked(call, [&](Scene& scene) {
            const std::optional<BusInfo> info = scene.info(target);
            if (info && !info->buffered && gain > 0) scene.reserve_buffer(target);
            return scene.set_send(call.emitter(), target, gain);
        });
    });
    type.method("info()", [](const Call& call) { return info_to_js(call.scene().info(call.emitter())); });
}

bool set_points(const Call& call) {
    const Position origin = as(call["origin"], Position{});
    const auto set = [&](std::span<const Position> points, std::span<const float> weights) {
        return checked(call, [&](Scene& scene) {
            return scene.reserve_points(call.emitter(), std::max<std::size_t>(points.size(), 1)) &&
                   scene.set_points(call.emitter(), points, weights, origin);
        });
    };
    if (call["positions"].is("SwarmGrid")) {
        if (!call["weights"].none()) throw std::invalid_argument("weights: a SwarmGrid has its own");
        const auto& grid = unbox<SwarmGrid>(call["positions"], "SwarmGrid");
        return set(grid.positions(), grid.weights());
    }
    const auto points = read_numbers<Position, double>(call["positions"]);
    if (call["weights"].none()) return set(points, {});
    const auto weights = read_numbers<float>(call["weights"]);
    if (weights.size() != points.size()) {
        throw std::invalid_argument("there are " + std::to_string(points.size()) + " positions but " +
                                    std::to_string(weights.size()) + " weights");
    }
    return set(points, weights);
}

/// Providers are kept with the engine's object, so that one which refers to its engine can still be collected.
Value engine_notes() { return {js::notes(kUndefined)}; }

float ask_provider(const Position& source, const Position& listener) {
    return float(js::call_back(engine_notes()["provider"].ref, to_js(source).ref, to_js(listener).ref));
}

void ask_batch_provider(std::span<const OcclusionQuery> queries) {
    const Value list = list_of(queries, [](const OcclusionQuery& query) {
        return record({{"emitter", query.emitter},
                       {"source", query.source},
                       {"listener", query.listener},
                       {"ticket", query.ticket}});
    });
    js::call_back(engine_notes()["batch_provider"].ref, list.ref, kUndefined);
}

/// Each kind replaces the other.
void set_provider(const Call& call, Value function, bool batch) {
    if (!function.none() && !function.is("function")) {
        throw WrongType(std::string(function.name) + " must be a function, or null");
    }
    Occlusion& occlusion = call.scene().occlusion();
    if (function.none()) {
        occlusion.set_provider(nullptr);
    } else if (batch) {
        occlusion.set_batch_provider(ask_batch_provider);
    } else {
        occlusion.set_provider(ask_provider);
    }
    js::put(engine_notes().ref, "provider", batch ? kNull : function.ref);
    js::put(engine_notes().ref, "batch_provider", batch ? function.ref : kNull);
}

Value or_null(Value value) { return value.given() ? value : Value{kNull}; }

}  // namespace

Value emitter_to_js(const Scene& scene, Emitter emitter) {
    return {js::make_handle(scene.swarm_info(emitter) ? "Swarm" : "Emitter", emitter.id)};
}

void bind_emitters() {
    const Class emitter("Emitter");
    bind_settings(emitter);
    bind_playback(emitter);

    const Class swarm("Swarm", "Emitter");
    swarm.method("set_points(positions, weights, *, origin)", [](const Call& call) { return set_points(call); });
    swarm.method("swarm_info()", [](const Call& call) {
        const std::optional<SwarmInfo> info = call.scene().swarm_info(call.emitter());
        if (!info) return Value{kNull};
        return record({{"centre", info->centre},
                       {"intensity", info->intensity},
                       {"envelopment", info->envelopment},
                       {"points", info->points}});
    });
}

void bind_occlusion() {
    const Class type("Occlusion");
    type.property(
        "provider", [](const Call& /*call*/) { return or_null(engine_notes()["provider"]); },
        [](const Call& call, Value value) { set_provider(call, value, false); });
    type.property(
        "batch_provider", [](const Call& /*call*/) { return or_null(engine_notes()["batch_provider"]); },
        [](const Call& call, Value value) { set_provider(call, value, true); });
    type.property(
        "budget", [](const Call& call) { return call.scene().occlusion().budget(); },
        [](const Call& call, Value value) { call.scene().occlusion().set_budget(as<std::uint32_t>(value)); });
    type.property(
        "seek_seconds", [](const Call& call) { return call.scene().occlusion().seek_seconds(); },
        [](const Call& call, Value value) { call.scene().occlusion().set_seek_seconds(as<double>(value)); });
    type.property("queries", [](const Call& call) { return call.scene().occlusion().queries(); });
    type.method("reset()", [](const Call& call) { call.scene().occlusion().reset(); });
    type.method("answer(query{}, blocked, path{})", [](const Call& call) {
        const Value query = call["query"].with_keys("emitter, source, listener, ticket");
        return call.scene().occlusion().answer(
            {as<Emitter>(query["emitter"]), as<Position>(query["source"]), as<Position>(query["listener"]),
             as<std::uint32_t>(query["ticket"])},
            {as<float>(call["blocked"]), as<std::optional<SoundPath>>(call["path"])});
    });
}

}  // namespace earful::web
