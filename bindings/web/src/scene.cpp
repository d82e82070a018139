// The scene's per-frame calls and its questions.
#include "binding.hpp"

namespace earful::web {
namespace {

std::vector<ParameterValue> read_parameters(const Scene& scene, Sound sound, Value parameters) {
    std::vector<ParameterValue> values;
    if (parameters.none() || !scene.contains(sound)) return values;
    const Value pairs = parameters.entries();
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        values.push_back({scene.parameter(sound, read_text(pairs.at(i).at(0))), as<float>(pairs.at(i).at(1))});
    }
    return values;
}

Value play(const Call& call) {
    const auto sound = as<Sound>(call["sound"]);
    const std::vector<ParameterValue> parameters = read_parameters(call.scene(), sound, call["parameters"]);
    PlayDef def{.parameters = parameters};
    read(call["position"], def.position);
    read(call["gain"], def.gain);
    read(call["pitch"], def.pitch);
    read(call["blocked"], def.blocked);
    read(call["velocity"], def.velocity);
    read(call["direction"], def.direction);
    read(call["offset_frames"], def.offset_frames);
    read(call["at_frame"], def.at_frame);
    read(call["fade_in"], def.fade_in);
    read(call["relative"], def.relative);
    read(call["delay"], def.delay);
    read(call["fade_shape"], def.fade_shape);
    read(call["user_data"], def.user_data);
    read(call["bus"], def.bus);
    read(call["pan"], def.pan);
    read(call["spread"], def.spread);
    read(call["distance_scale"], def.distance_scale);
    read(call["cutoff_hz"], def.cutoff_hz);
    read(call["high_pass_hz"], def.high_pass_hz);
    return {js::make_handle("Emitter", checked(call, [&](Scene& scene) { return scene.play(sound, def); }).id)};
}

Value play_swarm(const Call& call) {
    const auto sound = as<Sound>(call["sound"]);
    SwarmDef def;
    read(call["saturation"], def.saturation);
    read(call["gain"], def.gain);
    read(call["pitch"], def.pitch);
    read(call["max_points"], def.max_points);
    return {js::make_handle("Swarm", checked(call, [&](Scene& scene) { return scene.play_swarm(sound, def); }).id)};
}

void set_listener(const Call& call) {
    Listener listener{.position = as<Position>(call["position"])};
    read(call["forward"], listener.forward);
    read(call["up"], listener.up);
    read(call["yaw"], listener.yaw);
    read(call["velocity"], listener.velocity);
    checked(call, [&](Scene& scene) { return scene.set_listener(listener, as(call["index"], 0U)); });
}

std::size_t set_positions(const Call& call) {
    const Value ids = call["ids"];
    std::vector<Emitter> emitters(ids.size());
    if (ids.is("ids")) {
        js::copy_numbers(ids.ref, 0, emitters.size(), emitters.data(), sizeof(Emitter));
    } else {
        for (std::size_t i = 0; i < emitters.size(); ++i) emitters[i] = as<Emitter>(ids.at(i).named("each of ids"));
    }
    const auto positions = read_numbers<Position, double>(call["positions"]);
    if (positions.size() != emitters.size()) {
        throw std::invalid_argument("there are " + std::to_string(emitters.size()) + " ids but " +
                                    std::to_string(positions.size()) + " positions");
    }
    const Position origin = as(call["origin"], Position{});
    return checked(call, [&](Scene& scene) { return scene.set_positions(emitters, positions, origin); });
}

void update_scene(const Call& call) {
    if (!checked(call, [&](Scene& scene) { return scene.update(as<double>(call["dt"])); })) return;
    if (call.relay() != nullptr) call.relay()->after_update();
    call.scene().release_removed();
}

void bind_each_frame(const Class& type) {
    type.method(
        "play(sound, position, *, gain, pitch, blocked, velocity, direction, offset_frames, at_frame, fade_in, "
        "parameters, relative, delay, fade_shape, user_data, bus, pan, spread, distance_scale, cutoff_hz, "
        "high_pass_hz)",
        [](const Call& call) { return play(call); });
    type.method("play_swarm(sound, *, saturation, gain, pitch, max_points)",
                [](const Call& call) { return play_swarm(call); });
    type.method("set_listener(position, forward, up, *, yaw, velocity, index)",
                [](const Call& call) { set_listener(call); });
    type.method("remove_listener(index)", [](const Call& call) {
        return checked(call, [&](Scene& scene) { return scene.remove_listener(as<std::uint32_t>(call["index"])); });
    });
    type.method("set_positions(ids, positions, *, origin)", [](const Call& call) { return set_positions(call); });
    type.method("update(dt)", [](const Call& call) { update_scene(call); });
    type.property(
        "speed_of_sound", [](const Call& call) { return call.scene().speed_of_sound(); },
        [](const Call& call, Value value) {
            checked(call, [&](Scene& scene) { return scene.set_speed_of_sound(as<float>(value)); });
        });
    type.property(
        "headphones", [](const Call& call) { return call.scene().headphones(); },
        [](const Call& call, Value value) {
            checked(call, [&](Scene& scene) { return scene.set_headphones(as<bool>(value)); });
        });
}

Value voices_to_js(const Scene& scene) {
    return list_of(scene.voices(), [&](const Voice& voice) {
        return record({{"emitter", emitter_to_js(scene, voice.emitter)},
                       {"sound", voice.sound},
                       {"gain", voice.gain},
                       {"pan", voice.pan},
                       {"pitch", voice.pitch},
                       {"cutoff_hz", voice.cutoff_hz},
                       {"high_pass_hz", voice.high_pass_hz},
                       {"direction", voice.direction}});
    });
}

Value stats_to_js(const Stats& stats) {
    const Ref by_kind = js::make_record();
    for (std::size_t kind = 1; kind < kNames<Refusal::Kind>.size(); ++kind) {
        js::put(by_kind, kNames<Refusal::Kind>[kind], to_js(stats.refused_by_kind[kind]).ref);
    }
    return record({{"emitters", stats.emitters},
                   {"voices", stats.voices},
                   {"virtual", stats.virtual_},
                   {"refused", stats.refused},
                   {"refused_by_kind", Value{by_kind}}});
}

Value emitters_to_js(const Scene& scene, std::span<const Emitter> emitters) {
    return list_of(emitters, [&](Emitter emitter) { return emitter_to_js(scene, emitter); });
}

void bind_questions(const Class& type) {
    type.property("clock", [](const Call& call) { return call.scene().clock(); });
    type.property("occlusion", [](const Call& /*call*/) { return Value{js::make_handle("Occlusion", 1)}; });
    type.method("voices()", [](const Call& call) { return voices_to_js(call.scene()); });
    type.method("stats()", [](const Call& call) { return stats_to_js(call.scene().stats()); });
    type.method("ended()", [](const Call& call) { return emitters_to_js(call.scene(), call.scene().ended()); });
    type.method("emitters(sound, bus)", [](const Call& call) {
        const EmitterFilter filter{as(call["sound"], Sound{}), as(call["bus"], Bus{})};
        return emitters_to_js(call.scene(), call.scene().emitters(filter));
    });
    type.method("endings()", [](const Call& call) {
        return list_of(call.scene().endings(), [](const Ending& ending) {
            return record({{"emitter", ending.emitter}, {"why", ending.why}, {"user_data", ending.user_data}});
        });
    });
    type.method("last_refusal()", [](const Call& call) {
        const Refusal refusal = call.scene().last_refusal();
        return record({{"kind", refusal.kind}, {"message", refusal.message}});
    });
    type.method("listener(index)", [](const Call& call) {
        const std::optional<Listener> found = call.scene().listener(as(call["index"], 0U));
        if (!found) return Value{kNull};
        return record({{"position", found->position},
                       {"forward", found->forward},
                       {"up", found->up},
                       {"velocity", found->velocity}});
    });
}

}  // namespace

void bind_scene() {
    const Class type("Scene");
    bind_sounds(type);
    bind_buses(type);
    bind_each_frame(type);
    bind_questions(type);
}

}  // namespace earful::web
