// Buses that carry audio: their effects, sends, places and meters, and snapshots.
// Python's calls may allocate, so each gives a bus the buffer or the send that it needs.
#include "graph.hpp"

#include "earful/effects.hpp"
#include "effects.hpp"

namespace earful::python {

namespace {

using PySnapshot = Owned<Snapshot>;

template <class T>
py::class_<T> bound_class() {
    return py::reinterpret_borrow<py::class_<T>>(py::type::of<T>());
}

py::object type_name_of(py::handle value) { return py::type::handle_of(value).attr("__name__"); }

py::dict to_mapping(py::handle value, const char* name, const char* shape) {
    if (!py::isinstance(value, py::module_::import("collections.abc").attr("Mapping")))
        throw py::type_error(py::str("{} must be a dict of {}, not {}").format(name, shape, type_name_of(value)));
    return {py::reinterpret_borrow<py::object>(value)};
}

float to_level(py::handle value, const std::string& name) {
    py::detail::make_caster<float> caster;
    if (!caster.load(value, true))
        throw py::type_error(py::str("{} must be a number, not {}").format(name, type_name_of(value)));
    return caster;
}

py::dict from_sends(const std::vector<Send>& sends, const EngineRef& engine) {
    py::dict found;
    for (const Send& send : sends) found[py::cast(PyBus(engine, send.bus))] = send.gain;
    return found;
}

py::object effects_of(const PyBus& bus) {
    py::list found;
    for (const std::shared_ptr<Effect>& effect : bus.scene()->effects(bus.handle)) {
        // One with a side chain is of a class that Python does not know, and would come back as a plain Effect.
        const auto compressor = std::dynamic_pointer_cast<Compressor>(effect);
        found.append(compressor ? py::cast(compressor) : py::cast(effect));
    }
    return helper("EffectList")(bus, found);
}

BusInfo graph_info(const PyBus& bus) { return bus.scene()->info(bus.handle).value_or(BusInfo{}); }

/// Makes a per-frame call that needs the bus to have a buffer. A meter holds one meanwhile, as `reserve_buffer` would
/// leave it there for good even if the call were refused.
template <class Call>
bool with_buffer(const EngineRef& engine, Bus bus, bool needed, const Call& call) {
    return checked(engine, [&](Scene& scene) {
        const std::optional<BusInfo> info = scene.info(bus);
        if (!needed || !info || info->buffered || engine.owner().engine.config().backend) return call(scene);
        scene.set_metered(bus, true);
        const bool taken = call(scene);
        scene.set_metered(bus, false);
        return taken;
    });
}

void place_bus(const PyBus& bus, const std::optional<Position>& position, float spread) {
    with_buffer(bus, bus.handle, position || spread > 0,
                [&](Scene& scene) { return scene.set_placement(bus.handle, position, spread); });
}

py::object read_bus_meters(const PyBus& bus) {
    const std::optional<BusMeters> meters = bus.scene()->read_meters(bus.handle);
    if (!meters) throw std::runtime_error("this bus has no meters: set `bus.metered = True` first");
    const py::slice used(0, bus.owner().engine.channels(), 1);
    return record_type("BusMeters")(py::tuple(py::cast(meters->peak)[used]), py::tuple(py::cast(meters->rms)[used]),
                                    meters->frames, meters->loudness);
}

void bind_bus_audio() {
    auto type = bound_class<PyBus>();
    type.def_property(
        "effects", &effects_of,
        [](const PyBus& bus, const py::object& effects) {
            const Effects chain = to_effects(effects, bus);
            bus.scene()->set_effects(bus.handle, chain);
        },
        "A list of up to 8, run in order before its gain. One that stays on the bus keeps its tail.");
    type.def(
        "set_send",
        [](const PyBus& bus, const PyBus& target, float gain) {
            const Bus to = target.in(bus, "target");
            gain == 0 ? void(bus.scene()->remove_send(bus.handle, to)) : bus.scene()->add_send(bus.handle, to, gain);
        },
        "target"_a, "gain"_a,
        "Adds a copy of its output to another bus; 0 takes that away. A cycle raises ValueError.");
    type.def_property_readonly(
        "sends", [](const PyBus& bus) { return from_sends(bus.scene()->sends(bus.handle), bus); },
        "A new dict of {bus: gain}. Change them with `set_send`.");
    type.def_property(
        "position", [](const PyBus& bus) { return from_point(graph_info(bus).position); },
        [](const PyBus& bus, const AnyPoint& value) {
            const auto position = value.is_none() ? std::nullopt : std::optional(to_position(value, "position"));
            place_bus(bus, position, graph_info(bus).spread);
        },
        "Where its output is heard from, at any distance as loud. None is unplaced.");
    type.def_property(
        "spread", [](const PyBus& bus) { return graph_info(bus).spread; },
        [](const PyBus& bus, float spread) { place_bus(bus, graph_info(bus).position, spread); },
        "With a position: 0 (a point) to 1 (as if unplaced).");
    type.def_property(
        "metered", [](const PyBus& bus) { return graph_info(bus).metered; },
        [](const PyBus& bus, bool metered) { bus.scene()->set_metered(bus.handle, metered); },
        "Whether `read_meters` has anything to read.");
    type.def("read_meters", &read_bus_meters, "BusMeters: its output since the last reading. It must be `metered`.");
    type.def_property_readonly(
        "buffered", [](const PyBus& bus) { return graph_info(bus).buffered; },
        "Whether it carries audio, as it does for an effect, a send, a meter, a place or a stem.");
    type.def(
        "reserve_buffer", [](const PyBus& bus) { bus.scene()->reserve_buffer(bus.handle); },
        "Has it carry audio from the next update on, so that a stem begun later is whole from its first frame.");
}

void bind_emitter_sends() {
    auto type = bound_class<PyEmitter>();
    type.def(
        "set_send",
        [](const PyEmitter& self, const PyBus& target, float gain) {
            const Bus to = target.in(self, "target");
            return with_buffer(self, to, gain > 0, [&](Scene& scene) { return scene.set_send(self.handle, to, gain); });
        },
        "target"_a, "gain"_a, "Sets its send to a bus, in place of its sound's. A voice has at most 4.");
    type.def_property_readonly(
        "sends", [](const PyEmitter& self) { return from_sends(self.scene()->sends(self.handle), self); },
        "A new dict of {bus: gain}, with its sound's. Change them with `set_send`.");
}

SnapshotBus to_snapshot_bus(Bus bus, const py::dict& values, const EngineRef& engine) {
    SnapshotBus def{.bus = bus};
    for (const auto& [key, value] : values) {
        const std::string name = py::str(key);
        if (name == "gain") {
            def.gain = to_level(value, name);
        } else if (name == "cutoff_hz") {
            def.cutoff_hz = to_level(value, name);
        } else if (name == "pitch") {
            def.pitch = to_level(value, name);
        } else if (name == "sends") {
            def.sends = to_sends(value, engine);
        } else {
            throw py::value_error(
                py::str("a snapshot cannot set a bus's {!r}; it sets 'gain', 'cutoff_hz', 'pitch' and 'sends'")
                    .format(key));
        }
    }
    return def;
}

SnapshotDef to_snapshot_def(const PyScene& self, const py::object& settings) {
    SnapshotDef def;
    for (const auto& [subject, entry] : to_mapping(settings, "settings", "{bus or effect: {name: value}}")) {
        const py::dict values = to_mapping(entry, "the settings of a bus or an effect", "{name: value}");
        if (py::isinstance<Effect>(subject)) {
            for (const auto& [key, value] : values) {
                const std::string parameter = py::str(key);
                def.parameters.push_back(
                    {subject.cast<std::shared_ptr<Effect>>(), parameter, to_level(value, parameter)});
            }
        } else if (py::isinstance<PyBus>(subject)) {
            def.buses.push_back(to_snapshot_bus(to_handle<Bus>(subject, self, "a snapshot's bus"), values, self));
        } else {
            throw py::type_error(
                py::str("a snapshot's keys are buses and effects, not {}").format(type_name_of(subject)));
        }
    }
    return def;
}

PySnapshot add_snapshot(const PyScene& self, const std::string& name, const py::object& settings) {
    const SnapshotDef def = to_snapshot_def(self, settings);
    return {self, self.scene()->add_snapshot(name, def)};
}

void bind_snapshots(py::module_& module) {
    const auto info = [](const PySnapshot& self) { return self.scene()->info(self.handle).value_or(SnapshotInfo{}); };
    const auto fade = [](const PySnapshot& self, float weight, double seconds) {
        return checked(self, [&](Scene& scene) { return scene.fade_to(self.handle, weight, seconds); });
    };
    auto type =
        public_class<PySnapshot>(module, "Snapshot", py::is_final(), collected<PySnapshot>(),
                                 "Settings of buses and effects that fade in as one, from `Scene.add_snapshot`.");
    type.def_property_readonly(
        "name", [info](const PySnapshot& self) { return info(self).name; }, "Unique in its scene.");
    type.def_property(
        "weight", [info](const PySnapshot& self) { return info(self).weight; },
        [fade](const PySnapshot& self, float weight) { fade(self, weight, 0); },
        "0 (not heard) to 1, part of the way through any fade.");
    type.def("fade_to", fade, "weight"_a, "seconds"_a, "Moves its weight in a straight line, by the updates' `dt`.");
    type.def(
        "__eq__",
        [](const PySnapshot& a, const PySnapshot& b) { return a.handle == b.handle && &a.owner() == &b.owner(); },
        py::is_operator());
    type.def("__hash__", [](const PySnapshot& self) { return self.handle.id; });
    type.def("__repr__", [info](const PySnapshot& self) {
        return py::str("<Snapshot {!r}: weight {:.3g}>").format(info(self).name, info(self).weight);
    });

    auto scene = bound_class<PyScene>();
    scene.def("add_snapshot", &add_snapshot, "name"_a, "settings"_a,
              R"(Makes a snapshot, at weight 0, from {bus or effect: {name: value}}.

A bus takes "gain", "cutoff_hz", "pitch" and "sends" ({bus: gain}), and an effect takes its parameters. Where two
snapshots set the same thing, the one added later is applied on top.)");
    scene.def(
        "update_snapshot",
        [](const PyScene& self, const PySnapshot& snapshot, const py::object& settings) {
            const SnapshotDef def = to_snapshot_def(self, settings);
            self.scene()->update_snapshot(snapshot.in(self, "snapshot"), def);
        },
        "snapshot"_a, "settings"_a, "Replaces its settings. It keeps its weight, its fade and its place in the order.");
    scene.def(
        "remove_snapshot",
        [](const PyScene& self, const PySnapshot& snapshot) {
            return self.scene()->remove_snapshot(snapshot.in(self, "snapshot"));
        },
        "snapshot"_a, "Undoes it at the next update. False if it was already removed.");
    scene.def(
        "snapshot",
        [](const PyScene& self, const std::string& name) {
            try {
                return PySnapshot(self, self.scene()->snapshot(name));
            } catch (const std::out_of_range& error) {
                throw py::key_error(error.what());
            }
        },
        "name"_a, "By name. Raises KeyError, with the nearest names.");
}

}  // namespace

Effects to_effects(py::handle effects, const EngineRef& engine) {
    if (!py::isinstance<py::iterable>(effects))
        throw py::type_error(py::str("effects must be a list of effects, not {}").format(type_name_of(effects)));
    Effects chain;
    for (const py::handle effect : effects) {
        if (!py::isinstance<Effect>(effect))
            throw py::type_error(py::str("effects must be from earful.effects, not {}").format(type_name_of(effect)));
        if (chain.size() == limits::kBusEffects)
            throw py::value_error("effects: a bus takes at most " + std::to_string(limits::kBusEffects));
        chain.push_back(effect.cast<std::shared_ptr<Effect>>());
        require_own_effect(*chain.back(), engine);
    }
    return chain;
}

std::vector<Send> to_sends(py::handle sends, const EngineRef& engine) {
    std::vector<Send> found;
    if (sends.is_none()) return found;
    for (const auto& [bus, gain] : to_mapping(sends, "sends", "{bus: gain}"))
        found.push_back({to_handle<Bus>(bus, engine, "a send's bus"), to_level(gain, "a send's gain")});
    return found;
}

void bind_graph(py::module_& module) {
    bind_bus_audio();
    bind_emitter_sends();
    bind_snapshots(module);
}

}  // namespace earful::python
