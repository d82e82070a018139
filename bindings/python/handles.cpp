// Sound, Bus, Emitter and Swarm.
#include "handles.hpp"

#include <algorithm>

namespace earful::python {

namespace {

constexpr std::array kStateNames{"mixed", "virtual", "paused", "ended"};
constexpr std::array kReasonNames{"none",      "out_of_range", "blocked", "instance_limit",
                                  "outranked", "muted",        "paused",  "scheduled"};

template <class H>
py::class_<Owned<H>> handle_class(py::class_<Owned<H>> type) {
    type.def_property_readonly(
        "id", [](const Owned<H>& self) { return self.handle.id; }, "The handle as a 64-bit number.");
    type.def(
        "__eq__", [](const Owned<H>& a, const Owned<H>& b) { return a.handle == b.handle && &a.owner() == &b.owner(); },
        py::is_operator());
    type.def("__hash__", [](const Owned<H>& self) { return self.handle.id; });
    return type;
}

/// A method that passes its handle and its arguments on to a per-frame call.
template <class H, class... Arguments>
auto forward_to(bool (Scene::*method)(H, Arguments...) noexcept) {
    return [method](const Owned<H>& self, Arguments... arguments) {
        return checked(self, [&](Scene& scene) { return (scene.*method)(self.handle, arguments...); });
    };
}

std::string name_of(const PySound& sound) { return std::string(sound.scene()->name(sound.handle)); }

BusInfo bus_info(const PyBus& bus) { return bus.scene()->info(bus.handle).value_or(BusInfo{}); }

template <class T>
auto bus_field(T BusInfo::*field) {
    return [field](const PyBus& bus) { return bus_info(bus).*field; };
}

void bind_bus(py::module_& module) {
    auto type = handle_class(
        public_class<PyBus>(module, "Bus", py::is_final(), collected<PyBus>(),
                            "A group of sounds, from `Scene.add_bus`. It affects the buses below it too."));
    type.def_property_readonly("name", bus_field(&BusInfo::name), "Unique in its scene.");
    type.def_property_readonly(
        "parent",
        [](const PyBus& bus) {
            const Bus parent = bus_info(bus).parent;
            return parent ? std::optional(PyBus(bus, parent)) : std::nullopt;
        },
        "None for the master bus.");
    type.def_property("gain", bus_field(&BusInfo::gain), forward_to<Bus, float>(&Scene::set_gain), "Linear.");
    type.def_property("muted", bus_field(&BusInfo::muted), forward_to(&Scene::set_muted),
                      "A muted bus's emitters give up their voices and keep time.");
    type.def_property("cutoff_hz", bus_field(&BusInfo::cutoff_hz), forward_to<Bus, float>(&Scene::set_cutoff_hz),
                      "A low-pass, from 10 Hz up. 20 kHz or more is no filter.");
    type.def_property_readonly("paused", bus_field(&BusInfo::paused), "Whether this bus itself is paused.");
    type.def_property_readonly("duck_gain", bus_field(&BusInfo::duck_gain), "What ducking does to it now; linear.");
    type.def(
        "pause", [](const PyBus& bus) { forward_to<Bus> (&Scene::pause)(bus); }, "Holds its emitters where they are.");
    type.def(
        "resume", [](const PyBus& bus) { forward_to<Bus> (&Scene::resume)(bus); }, "Undoes `pause`.");
    bind_bus_controls(type);
    type.def("__repr__", [](const PyBus& bus) {
        if (!bus.scene()->info(bus.handle)) return py::str("<Bus: removed>");
        const BusInfo info = bus_info(bus);
        return py::str("<Bus {!r}: gain {:.3g}{}{}>")
            .format(info.name, info.gain, info.muted ? ", muted" : "", info.paused ? ", paused" : "");
    });
}

template <class T>
auto setting(T EmitterSettings::*field) {
    return [field](const PyEmitter& emitter) { return settings_of(emitter).*field; };
}

void bind_emitter_settings(py::class_<PyEmitter>& type) {
    type.def_property_readonly(
        "sound",
        [](const PyEmitter& self) {
            const Sound sound = settings_of(self).sound;
            return sound ? std::optional(PySound(self, sound)) : std::nullopt;
        },
        "What it plays; None once it has ended.");
    type.def_property(
        "position", [](const PyEmitter& self) { return from_point(settings_of(self).position); },
        [](const PyEmitter& self, const AnyPoint& value) {
            forward_to (&Scene::set_position)(self, to_position(value, "position"));
        },
        "In metres. None if it is not spatial; setting one makes it so.");
    type.def_property(
        "velocity", [](const PyEmitter& self) { return from_point(settings_of(self).velocity); },
        [](const PyEmitter& self, const AnyPoint& value) {
            forward_to (&Scene::set_velocity)(self, to_vector(value, "velocity"));
        },
        "In metres a second. It sets the Doppler shift, and does not move the emitter.");
    type.def_property(
        "direction", [](const PyEmitter& self) { return from_point(settings_of(self).direction); },
        [](const PyEmitter& self, const AnyPoint& value) {
            forward_to (&Scene::set_direction)(self, to_optional_vector(value, "direction"));
        },
        "Where its sound's cone points. None turns the cone off.");
    type.def_property("gain", setting(&EmitterSettings::gain), forward_to<Emitter, float>(&Scene::set_gain),
                      "Linear. During a fade it reads as the target, and setting it cancels the fade.");
    type.def_property("pitch", setting(&EmitterSettings::pitch), forward_to<Emitter, float>(&Scene::set_pitch),
                      "Speed of playback, 1/16 to 16.");
    type.def_property("blocked", setting(&EmitterSettings::blocked), forward_to(&Scene::set_blocked),
                      "The occlusion that it seeks, 0 (clear) to 1. `info().blocked` is the smoothed value.");
    type.def_property(
        "path",
        [](const PyEmitter& self) -> py::object {
            const std::optional<SoundPath> path = settings_of(self).path;
            if (!path) return py::none();
            return record_type("SoundPath")(from_point(path->apparent_position), path->length);
        },
        [](const PyEmitter& self, const py::object& value) {
            forward_to (&Scene::set_path)(self, to_sound_path(value));
        },
        "A SoundPath round the walls, or None.");
}

py::object emitter_info(const PyEmitter& emitter) {
    const EmitterInfo info = emitter.scene()->info(emitter.handle);
    return record_type("EmitterInfo")(from_enum(kStateNames, info.state), from_enum(kReasonNames, info.reason),
                                      info.distance, info.blocked, info.gain, info.sound_gain, info.emitter_gain,
                                      info.bus_gain, info.distance_gain, info.cone_gain, info.occlusion_gain,
                                      info.doppler, info.cutoff_hz, info.cursor_frames, info.clip_index);
}

py::str emitter_repr(const PyEmitter& emitter) {
    const EmitterInfo info = emitter.scene()->info(emitter.handle);
    py::str text = py::str("{:#x}: {}").format(emitter.handle.id, from_enum(kStateNames, info.state));
    if (info.state == State::virtual_ && info.reason != Reason::none) {
        text = py::str("{} ({})").format(text, from_enum(kReasonNames, info.reason));
    }
    if (const auto at = settings_of(emitter).position) {
        text = py::str("{} at ({:g}, {:g}, {:g})").format(text, at->x, at->y, at->z);
    }
    return text;
}

void bind_emitter(py::module_& module) {
    auto type = handle_class(public_class<PyEmitter>(module, "Emitter", collected<PyEmitter>(),
                                                     R"(One playback of a sound, from `Scene.play`.

Changes are heard after the next `Scene.update`. It is safe to keep for ever: once it has ended, setting a property does
nothing, methods return False, and its gain reads 0. Dropping it does not stop the sound.

>>> scene = earful.Engine().scene
>>> hum = scene.play(scene.add_sound(earful.Clip([0.5], 48000), loop=True), (4, 0, 0))
>>> scene.update(1 / 60)
>>> hum.info().state, hum.info().distance_gain
('mixed', 0.25))"));
    bind_emitter_settings(type);
    bind_emitter_controls(type);
    type.def("pause", forward_to<Emitter>(&Scene::pause), "Holds it where it is, and frees its voice.");
    type.def("resume", forward_to<Emitter>(&Scene::resume), "Undoes `pause`.");
    type.def(
        "seek",
        [](const PyEmitter& self, std::int64_t frames) {
            return forward_to(&Scene::seek)(self, to_uint64(frames, "frames"));
        },
        "frames"_a, "Jumps to a frame of its clip. Past the end, a one-shot ends and a loop wraps.");
    type.def("leave_loop", forward_to(&Scene::leave_loop), "Finishes this pass of the loop, plays the tail, and ends.");
    type.def(
        "set_parameter",
        [](const PyEmitter& self, const std::string& name, float value) {
            return checked(self, [&](Scene& scene) {
                const Sound blend = settings_of(self).sound;
                return scene.contains(blend) && scene.set_parameter(self.handle, scene.parameter(blend, name), value);
            });
        },
        "name"_a, "value"_a, "Sets a parameter of a blend. An unknown name raises ValueError, listing the known ones.");
    type.def("info", &emitter_info, "An EmitterInfo: its state, why it is not heard, and every factor of its gain.");
    type.def("__repr__", [](const PyEmitter& self) { return py::str("<Emitter {}>").format(emitter_repr(self)); });
}

bool set_swarm_points(const PySwarm& swarm, const py::object& positions, const py::object& weights,
                      const AnyPoint& origin) {
    const Position offset = to_position(origin, "origin");
    const auto set = [&](auto points, std::span<const float> point_weights) {
        return checked(swarm, [&](Scene& scene) {
            return scene.reserve_points(swarm.handle, std::max<std::size_t>(points.size(), 1)) &&
                   scene.set_points(swarm.handle, points, point_weights, offset);
        });
    };
    if (py::isinstance<SwarmGrid>(positions)) {
        if (!weights.is_none()) throw py::value_error("weights must be None with a SwarmGrid, which has its own");
        const LockedScene held = swarm.scene();  // waiting for it later could let another thread change the grid
        const auto& grid = positions.cast<const SwarmGrid&>();
        return set(grid.positions(), grid.weights());
    }
    return with_points(positions, [&](auto points) {
        if (weights.is_none()) return set(points, {});
        const auto values = to_array<float>(weights, "weights");
        if (values.ndim() != 1 || elements(values).size() != points.size()) {
            throw py::value_error(
                py::str("weights must have shape ({},), not {}").format(points.size(), shape_text(values)));
        }
        return set(points, elements(values));
    });
}

void bind_swarm(py::module_& module) {
    auto type = public_class<PySwarm, PyEmitter>(module, "Swarm", py::is_final(), collected<PySwarm>(),
                                                 "Thousands of events heard as one emitter, from `Scene.play_swarm`.");
    type.def("set_points", &set_swarm_points, "positions"_a, "weights"_a = py::none(), py::kw_only(),
             "origin"_a = py::make_tuple(0, 0, 0),
             "Replaces its points with a SwarmGrid's, or with (n, 3) metres from `origin`. No weights means 1 each.");
    type.def(
        "swarm_info",
        [](const PySwarm& swarm) -> py::object {
            const std::optional<SwarmInfo> info = swarm.scene()->swarm_info(swarm.handle);
            if (!info) return py::none();
            return record_type("SwarmInfo")(from_point(info->centre), info->intensity, info->envelopment, info->points);
        },
        "A SwarmInfo: its centre, intensity and envelopment at the last update. None once it has ended.");
    type.def("__repr__", [](const PySwarm& self) { return py::str("<Swarm {}>").format(emitter_repr(self)); });
}

}  // namespace

EmitterSettings settings_of(const PyEmitter& emitter) {
    return emitter.scene()->settings(emitter.handle).value_or(EmitterSettings{.gain = 0});
}

void raise_refusal(const Scene& scene, std::uint64_t before) {
    if (scene.stats().refused == before) return;
    const Refusal refusal = scene.last_refusal();
    if (refusal.kind == Refusal::Kind::bad_value) throw py::value_error(refusal.message);
    if (refusal.kind == Refusal::Kind::reentry) throw std::runtime_error(refusal.message);
}

py::object from_voice(const EngineRef& engine, const Voice& voice) {
    return record_type("Voice")(PyEmitter(engine, voice.emitter), PySound(engine, voice.sound), voice.gain, voice.pan,
                                voice.pitch, voice.cutoff_hz, voice.high_pass_hz, from_point(voice.direction));
}

void bind_handles(py::module_& module) {
    handle_class(public_class<PySound>(module, "Sound", py::is_final(), collected<PySound>(),
                                       "How a clip, a stream or a blend plays, from `Scene.add_sound` or `add_blend`."))
        .def_property_readonly("name", &name_of, "What `Scene.sound` finds it by; empty if it has none.")
        .def("__repr__", [](const PySound& sound) {
            if (const std::string name = name_of(sound); !name.empty()) return py::str("<Sound {!r}>").format(name);
            return py::str("<Sound {:#x}{}>")
                .format(sound.handle.id, sound.scene()->contains(sound.handle) ? "" : ": removed");
        });
    bind_bus(module);
    bind_emitter(module);
    bind_swarm(module);
}

}  // namespace earful::python
