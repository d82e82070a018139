// What one emitter or bus can be told beyond its gain, and finding what a scene holds.
#include <stdexcept>
#include <vector>

#include "handles.hpp"

namespace earful::python {

namespace {

constexpr std::array kEndReasonNames{"finished", "stopped", "no_voice", "expired", "removed", "failed"};

/// A property's setter has no result, so whatever the scene refuses must raise, a full pool too.
template <class T>
void set_or_raise(const PyEmitter& emitter, bool (Scene::*method)(Emitter, T) noexcept, const T& value) {
    const LockedScene scene = emitter.scene();
    const std::uint64_t before = scene->stats().refused;
    if (((*scene).*method)(emitter.handle, value) || scene->stats().refused == before) return;
    const Refusal refusal = scene->last_refusal();
    if (refusal.kind == Refusal::Kind::bad_value || refusal.kind == Refusal::Kind::removed) {
        throw py::value_error(refusal.message);
    }
    throw std::runtime_error(refusal.message);
}

template <class T>
void bind_control(py::class_<PyEmitter>& type, const char* name, T EmitterSettings::*field,
                  bool (Scene::*method)(Emitter, T) noexcept, const char* doc) {
    type.def_property(
        name, [field](const PyEmitter& self) { return settings_of(self).*field; },
        [method](const PyEmitter& self, T value) { set_or_raise(self, method, value); }, doc);
}

template <class H>
py::list owned_list(const PyScene& scene, const std::vector<H>& handles) {
    py::list list;
    for (const H handle : handles) list.append(Owned<H>(scene, handle));
    return list;
}

template <class H>
auto finder(H (Scene::*find)(std::string_view) const) {
    return [find](const PyScene& self, const std::string& name) {
        try {
            return Owned<H>(self, ((*self.scene()).*find)(name));
        } catch (const std::out_of_range& error) {
            throw py::key_error(error.what());
        }
    };
}

py::list list_emitters(const PyScene& self, const std::optional<PySound>& sound, const std::optional<PyBus>& bus) {
    const EmitterFilter filter{sound ? sound->in(self, "sound") : Sound{}, bus ? bus->in(self, "bus") : Bus{}};
    const std::vector<Emitter> emitters = self.scene()->emitters(filter);
    py::list list;
    for (const Emitter emitter : emitters) {
        const bool is_swarm = self.scene()->swarm_info(emitter).has_value();
        list.append(is_swarm ? py::cast(PySwarm(self, emitter)) : py::cast(PyEmitter(self, emitter)));
    }
    return list;
}

py::list list_endings(const PyScene& self) {
    // Copied first: making Python objects can run code that updates the scene.
    const std::vector<Ending> endings = [&] {
        const LockedScene scene = self.scene();
        return std::vector<Ending>(scene->endings().begin(), scene->endings().end());
    }();
    const py::object record = record_type("Ending");
    py::list list;
    for (const Ending& ending : endings) {
        list.append(record(PyEmitter(self, ending.emitter), from_enum(kEndReasonNames, ending.why), ending.user_data));
    }
    return list;
}

}  // namespace

std::uint64_t to_user_data(py::handle value) {
    if (PyIndex_Check(value.ptr()) == 0) {
        throw py::type_error(py::str("user_data must be an int, such as a key to your own objects, not {}")
                                 .format(py::type::handle_of(value).attr("__name__")));
    }
    py::detail::make_caster<std::uint64_t> number;
    if (!number.load(value, true)) throw py::value_error("user_data must be from 0 to 2**64 - 1");
    return number;
}

void bind_emitter_controls(py::class_<PyEmitter>& type) {
    bind_control(type, "relative", &EmitterSettings::relative, &Scene::set_relative,
                 "Whether it is placed in the listener's frame.");
    bind_control(type, "pan", &EmitterSettings::pan, &Scene::set_pan,
                 "-1 (left) to 1, or None, for when it has no position. For a stereo clip it is a balance.");
    bind_control(type, "spread", &EmitterSettings::spread, &Scene::set_spread,
                 "0 (a point) to 1 (everywhere). None is its sound's.");
    bind_control(type, "distance_scale", &EmitterSettings::distance_scale, &Scene::set_distance_scale,
                 "Stretches its sound's distances: with 2 it carries twice as far.");
    bind_control(type, "cutoff_hz", &EmitterSettings::cutoff_hz, &Scene::set_cutoff_hz,
                 "A low-pass of its own, from 10 Hz up; infinity is none. The lowest cutoff on a voice counts.");
    bind_control(type, "high_pass_hz", &EmitterSettings::high_pass_hz, &Scene::set_high_pass_hz,
                 "A high-pass of its own; 0 is none. The higher of this and its sound's counts.");
    bind_control(type, "trim", &EmitterSettings::trim, &Scene::set_trim,
                 "A second linear gain, which never cancels a fade.");
    type.def_property(
        "user_data", [](const PyEmitter& self) { return settings_of(self).user_data; },
        [](const PyEmitter& self, const py::object& value) {
            set_or_raise(self, &Scene::set_user_data, to_user_data(value));
        },
        "A 64-bit number of your own, which comes back in `Scene.endings`.");
    type.def_property(
        "bus",
        [](const PyEmitter& self) {
            const Bus bus = settings_of(self).bus;
            return bus ? std::optional(PyBus(self, bus)) : std::nullopt;
        },
        [](const PyEmitter& self, const std::optional<PyBus>& bus) {
            set_or_raise(self, &Scene::set_bus, bus ? bus->in(self, "bus") : Bus{});
        },
        "The bus that it plays on in place of its sound's, or None.");

    type.def(
        "stop",
        [](const PyEmitter& self, double fade, const std::string& shape, std::optional<std::int64_t> at_frame) {
            StopDef def{.fade = fade, .shape = to_enum<FadeShape>(kFadeShapeNames, shape, "shape")};
            if (at_frame) def.at_frame = to_uint64(*at_frame, "at_frame");
            return checked(self, [&](Scene& scene) { return scene.stop(self.handle, def); });
        },
        "fade"_a = 0, "shape"_a = "linear", py::kw_only(), "at_frame"_a = py::none(),
        "Fades out over `fade` seconds, from `at_frame` of `Scene.clock` or from now. A plain stop does not click.");
    type.def(
        "cancel_stop",
        [](const PyEmitter& self, double fade) {
            return checked(self, [&](Scene& scene) { return scene.cancel_stop(self.handle, fade); });
        },
        "fade"_a = 0, "Calls off a stop that is scheduled or still fading, and rises again over `fade` seconds.");
    type.def(
        "fade_to",
        [](const PyEmitter& self, float gain, double seconds, const std::string& shape,
           std::optional<std::int64_t> at_frame) {
            FadeDef def{.shape = to_enum<FadeShape>(kFadeShapeNames, shape, "shape")};
            if (at_frame) def.at_frame = to_uint64(*at_frame, "at_frame");
            return checked(self, [&](Scene& scene) { return scene.fade_to(self.handle, gain, seconds, def); });
        },
        "gain"_a, "seconds"_a, "shape"_a = "linear", "at_frame"_a = py::none(),
        R"(Moves its linear gain, exact to the sample, from `at_frame` of `Scene.clock` or from now.

`shape` is "linear", or "equal_power", with which a fade-out over a fade-in keeps the power constant.)");
}

void bind_bus_controls(py::class_<PyBus>& type) {
    type.def_property(
        "pitch", [](const PyBus& self) { return self.scene()->info(self.handle).value_or(BusInfo{}).pitch; },
        [](const PyBus& self, float pitch) {
            checked(self, [&](Scene& scene) { return scene.set_pitch(self.handle, pitch); });
        },
        "Multiplies the speed of all that plays on it and below it, for slow motion; 1/16 to 16.");
    type.def(
        "fade_to",
        [](const PyBus& self, float gain, double seconds) {
            return checked(self, [&](Scene& scene) { return scene.fade_to(self.handle, gain, seconds); });
        },
        "gain"_a, "seconds"_a, "Moves its gain in a straight line, by the updates' `dt`. Setting `gain` cancels this.");
    type.def(
        "stop",
        [](const PyBus& self, double fade) {
            return checked(self, [&](Scene& scene) { return scene.stop(self.handle, fade); });
        },
        "fade"_a = 0, "Stops every emitter on it and below it, over `fade` seconds.");
}

void bind_scene_controls(py::class_<PyScene>& type) {
    const py::none none;
    type.def(
        "remove_duck",
        [](const PyScene& self, const PyBus& target, const PyBus& by) {
            return self.scene()->remove_duck(target.in(self, "target"), by.in(self, "by"));
        },
        "target"_a, "by"_a, "Undoes `duck`. False if there was none.");
    type.def(
        "remove_bus",
        [](const PyScene& self, const PyBus& bus) { return self.scene()->remove_bus(bus.in(self, "bus")); }, "bus"_a,
        R"(Removes a bus and those below it, with their ducks, and ends their emitters.

Their sounds move to its parent. False if it was already removed.)");
    type.def("sound", finder(&Scene::sound), "name"_a,
             "The sound or blend of this name. Raises KeyError, with the nearest names.");
    type.def("bus", finder(&Scene::bus), "name"_a, "The bus of this name. Raises KeyError, with the nearest names.");
    type.def(
        "sounds",
        [](const PyScene& self) {
            const std::vector<Sound> sounds = self.scene()->sounds();
            return owned_list(self, sounds);
        },
        "Every sound and blend.");
    type.def(
        "buses",
        [](const PyScene& self) {
            const std::vector<Bus> buses = self.scene()->buses();
            return owned_list(self, buses);
        },
        "Every bus: the master first, and a parent before its children.");
    type.def("emitters", &list_emitters, "sound"_a = none, "bus"_a = none,
             "The emitters that are alive: all, or those of a sound, or those on a bus and below it.");
    type.def("endings", &list_endings, "An Ending for each of `ended()`: why it ended, and its user data.");
    type.def_property(
        "speed_of_sound", [](const PyScene& self) { return self.scene()->speed_of_sound(); },
        [](const PyScene& self, float speed) {
            checked(self, [&](Scene& scene) { return scene.set_speed_of_sound(speed); });
        },
        "For Doppler, in the scene's units a second; 343.3 at first.");
}

}  // namespace earful::python
