#include <algorithm>
#include <map>
#include <vector>

#include "graph.hpp"
#include "handles.hpp"

namespace earful::python {

namespace {

constexpr std::array kRefusalNames{"none",        "bad_value",  "no_room", "cooldown",
                                   "orientation", "bad_answer", "reentry", "removed"};

void bind_set_up(py::class_<PyScene>& type) {
    const py::none none;
    type.def(
        "add_bus",
        [](const PyScene& self, const std::string& name, const std::optional<PyBus>& parent,
           const py::object& effects) {
            return PyBus(self, self.scene()->add_bus(name, parent ? parent->in(self, "parent") : Bus{},
                                                     to_effects(effects, self)));
        },
        "name"_a, "parent"_a = none, "effects"_a = py::tuple(),
        "Makes a bus below `parent`, or below the master bus. Names are unique.");
    type.def(
        "duck",
        [](const PyScene& self, const PyBus& target, const PyBus& by, float depth_db, double attack, double release,
           float threshold_db) {
            self.scene()->duck(target.in(self, "target"), {by.in(self, "by"), depth_db, attack, release, threshold_db});
        },
        "target"_a, "by"_a, "depth_db"_a = -12, "attack"_a = 0.08, "release"_a = 0.6, "threshold_db"_a = -60,
        R"(Turns `target` down while `by` has a voice, over `attack` seconds, and back up over `release` seconds.

A voice whose gain is below `threshold_db` does not count.)");
}

PyEmitter play(const PyScene& self, const PySound& sound, const AnyPoint& position, float gain, float pitch,
               float blocked, const AnyPoint& velocity, const AnyPoint& direction, std::int64_t offset_frames,
               std::optional<std::int64_t> at_frame, double fade_in,
               const std::optional<std::map<std::string, float>>& parameters, bool relative, double delay,
               const std::string& fade_shape, const py::object& user_data, const std::optional<PyBus>& bus,
               std::optional<float> pan, std::optional<float> spread, float distance_scale, float cutoff_hz,
               float high_pass_hz) {
    const Sound handle = sound.in(self, "sound");
    PlayDef def{.gain = gain,
                .pitch = pitch,
                .blocked = blocked,
                .velocity = to_vector(velocity, "velocity"),
                .direction = to_optional_vector(direction, "direction"),
                .offset_frames = to_uint64(offset_frames, "offset_frames"),
                .fade_in = fade_in,
                .relative = relative,
                .delay = delay,
                .fade_shape = to_enum<FadeShape>(kFadeShapeNames, fade_shape, "fade_shape"),
                .user_data = to_user_data(user_data),
                .bus = bus ? bus->in(self, "bus") : Bus{},
                .pan = pan,
                .spread = spread,
                .distance_scale = distance_scale,
                .cutoff_hz = cutoff_hz,
                .high_pass_hz = high_pass_hz};
    if (!position.is_none()) def.position = to_position(position, "position");
    if (at_frame) def.at_frame = to_uint64(*at_frame, "at_frame");
    return {self, checked(self, [&](Scene& scene) {
                std::vector<ParameterValue> values;
                if (parameters && scene.contains(handle)) {
                    for (const auto& [name, value] : *parameters)
                        values.push_back({scene.parameter(handle, name), value});
                }
                def.parameters = values;
                return scene.play(handle, def);
            })};
}

Array<std::uint64_t> to_ids(const PyScene& scene, const py::object& ids) {
    if (py::isinstance<py::array>(ids)) {
        const py::array numbers = to_numbers(ids, "ids");
        if (numbers.dtype().kind() == 'f' && numbers.size() > 0) throw py::type_error("ids must be uint64, not floats");
        return {numbers};
    }
    // One by one, since NumPy would turn a list of ids on both sides of 2^63 into floats.
    const py::list items(ids);
    Array<std::uint64_t> array(static_cast<py::ssize_t>(items.size()));
    std::uint64_t* next = array.mutable_data();
    for (const py::handle item : py::tuple(items)) {
        py::detail::make_caster<std::uint64_t> number;
        *next++ = number.load(item, false) ? static_cast<std::uint64_t>(number)
                                           : to_handle<Emitter>(item, scene, "each of ids").id;
    }
    return array;
}

std::size_t set_positions(const PyScene& self, const py::object& ids, const py::object& positions,
                          const AnyPoint& origin) {
    static_assert(sizeof(Emitter) == sizeof(std::uint64_t));
    const Array<std::uint64_t> numbers = to_ids(self, ids);
    const std::span emitters(static_cast<const Emitter*>(numbers.py::array::data()), elements(numbers).size());
    const Position offset = to_position(origin, "origin");
    return with_points(positions, [&](auto points) {
        if (numbers.ndim() != 1 || emitters.size() != points.size()) {
            throw py::value_error(py::str("ids must have shape ({},), one for each of the positions, not {}")
                                      .format(points.size(), shape_text(numbers)));
        }
        return checked(self, [&](Scene& scene) { return scene.set_positions(emitters, points, offset); });
    });
}

void bind_each_frame(py::class_<PyScene>& type) {
    const py::none none;
    const py::tuple zero = py::make_tuple(0, 0, 0);
    type.def("play", &play, "sound"_a, "position"_a = none, py::kw_only(), "gain"_a = 1, "pitch"_a = 1, "blocked"_a = 0,
             "velocity"_a = zero, "direction"_a = none, "offset_frames"_a = 0, "at_frame"_a = none, "fade_in"_a = 0,
             "parameters"_a = none, "relative"_a = false, "delay"_a = 0, "fade_shape"_a = "linear", "user_data"_a = 0,
             "bus"_a = none, "pan"_a = none, "spread"_a = none, "distance_scale"_a = 1, "cutoff_hz"_a = kInfinity,
             "high_pass_hz"_a = 0,
             R"(Starts a sound, to be heard after the next `update`.

position: in metres. With none, the sound is not attenuated, panned or occluded.
velocity, direction: metres a second, for Doppler; and where the cone points.
offset_frames: where in the clip to start.
at_frame: the frame of `clock` to start on.
delay: seconds after the moment at which it would have started. Unlike `at_frame`, it cannot be late.
fade_in, fade_shape: seconds; "linear" or "equal_power".
parameters: a blend's, by name; those left out start at 0.
relative: places it in the listener's frame (+X right, -Z ahead), to move with the listener.
user_data, bus, pan, spread, distance_scale, cutoff_hz, high_pass_hz: as the Emitter's properties.

If a pool is full, or the sound is removed or cooling down, the emitter has already ended, and `last_refusal` says why.)");
    type.def(
        "play_swarm",
        [](const PyScene& self, const PySound& sound, float saturation, float gain, float pitch,
           std::int64_t max_points) {
            const SwarmDef def{saturation, gain, pitch, to_uint32(max_points, "max_points")};
            return PySwarm(self,
                           checked(self, [&](Scene& scene) { return scene.play_swarm(sound.in(self, "sound"), def); }));
        },
        "sound"_a, py::kw_only(), "saturation"_a = 1, "gain"_a = 1, "pitch"_a = 1, "max_points"_a = 4'096,
        R"(Starts a looping sound as a swarm, silent until it has points.

`saturation` is the total weight, all within `min_distance`, that gives full level. Room is set aside for `max_points`,
and grows when more are given.)");
    type.def(
        "set_listener",
        [](const PyScene& self, const AnyPoint& position, const AnyPoint& forward, const AnyPoint& up,
           std::optional<float> yaw, const AnyPoint& velocity, std::int64_t index) {
            const Listener listener{to_position(position, "position"), to_vector(forward, "forward"),
                                    to_vector(up, "up"), yaw, to_vector(velocity, "velocity")};
            checked(self, [&](Scene& scene) { return scene.set_listener(listener, to_uint32(index, "index")); });
        },
        "position"_a, "forward"_a = py::make_tuple(0, 0, -1), "up"_a = py::make_tuple(0, 1, 0), py::kw_only(),
        "yaw"_a = none, "velocity"_a = zero, "index"_a = 0, R"(Places a listener, in metres.

`yaw`, in degrees turning left, replaces `forward`. Setting a new `index`, up to 7, makes that listener join.)");
    type.def(
        "remove_listener",
        [](const PyScene& self, std::int64_t index) {
            return checked(self, [&](Scene& scene) { return scene.remove_listener(to_uint32(index, "index")); });
        },
        "index"_a, "Makes a listener leave. The last one cannot.");
    type.def("set_positions", &set_positions, "ids"_a, "positions"_a, py::kw_only(), "origin"_a = zero,
             R"(Places many emitters at `origin` + `positions`, and returns how many were alive.

`ids` is a uint64 array of `Emitter.id`, which is fastest, or a list of emitters. `positions` is (n, 3), in metres.)");
    type.def(
        "update", [](const PyScene& self, double dt) { update_scene(self, dt); }, "dt"_a,
        "Chooses the voices and hands every change to the mixer. Call it once a frame, with the seconds since the "
        "last.");
}

/// Copies first: making Python objects can run code that updates the scene.
template <class T, class Convert>
py::list list_of(const PyScene& self, std::span<const T> (Scene::*question)() const noexcept, const Convert& convert) {
    const std::vector<T> copied = [&] {
        const LockedScene scene = self.scene();
        const std::span<const T> items = ((*scene).*question)();
        return std::vector<T>(items.begin(), items.end());
    }();
    py::list converted;
    for (const T& item : copied) converted.append(convert(self, item));
    return converted;
}

py::object from_failure(const PyScene& scene, const BackendFailure& failure) {
    return record_type("BackendFailure")(PyEmitter(scene, failure.emitter), PySound(scene, failure.sound),
                                         failure.code);
}

void bind_questions(py::class_<PyScene>& type) {
    type.def_property_readonly(
        "clock", [](const PyScene& self) { return self.scene()->clock(); },
        "Frames mixed so far, as last reported: the first frame that can still be changed.");
    type.def_property_readonly(
        "master_bus", [](const PyScene& self) { return PyBus(self, self.scene()->master_bus()); },
        "The bus above all others.");
    type.def_property_readonly(
        "occlusion", [](const PyScene& self) { return PyOcclusion(self.owner()); }, "Its provider and its budget.");
    type.def(
        "ended",
        [](const PyScene& self) {
            return list_of(self, &Scene::ended, [](const PyScene& scene, Emitter id) { return PyEmitter(scene, id); });
        },
        "The emitters that ended in the last update. Each is listed exactly once.");
    type.def(
        "voices", [](const PyScene& self) { return list_of(self, &Scene::voices, from_voice); },
        "What is being mixed, as a list of Voice.");
    type.def(
        "backend_failures", [](const PyScene& self) { return list_of(self, &Scene::backend_failures, from_failure); },
        "What the backend could not start in the last update, as a list of BackendFailure.");
    type.def(
        "stats",
        [](const PyScene& self) {
            const Stats stats = self.scene()->stats();
            const py::object by_kind = py::module_::import("collections").attr("Counter")();
            for (std::size_t kind = 0; kind < kRefusalNames.size(); ++kind) {
                if (stats.refused_by_kind[kind] > 0) by_kind[kRefusalNames[kind]] = stats.refused_by_kind[kind];
            }
            return record_type("Stats")(stats.emitters, stats.voices, stats.virtual_, stats.refused, by_kind);
        },
        "Stats: how many emitters are alive, mixed and virtual, and how many calls were refused.");
    type.def(
        "last_refusal",
        [](const PyScene& self) {
            const Refusal refusal = self.scene()->last_refusal();
            return record_type("Refusal")(from_enum(kRefusalNames, refusal.kind), refusal.message);
        },
        "A Refusal: why `stats().refused` last rose.");
    type.def(
        "listener",
        [](const PyScene& self, std::int64_t index) -> py::object {
            const std::optional<Listener> found = self.scene()->listener(to_uint32(index, "index"));
            if (!found) return py::none();
            return record_type("Listener")(from_point(found->position), from_point(found->forward),
                                           from_point(found->up), from_point(found->velocity));
        },
        "index"_a = 0, "The Listener with this index, or None.");
}

}  // namespace

void update_scene(const EngineRef& engine, double dt) {
    const LockedScene scene = engine.scene();
    if (!checked(engine, [dt](Scene& locked) { return locked.update(dt); })) return;
    const std::exception_ptr error = std::exchange(engine.owner().callback_error, nullptr);
    scene->release_removed();
    if (error) std::rethrow_exception(error);
}

void bind_scene(py::module_& module) {
    auto type = public_class<PyScene>(module, "Scene", py::is_final(), collected<PyScene>(),
                                      R"(The game's half of an engine: it decides what is heard.

Metres, seconds, degrees and linear gain; right-handed, +Y up, and the listener faces -Z. Changes reach the mixer
together, at the next `update`. A value that is not finite or is out of range raises ValueError and changes nothing.)");
    bind_sounds(type);
    bind_set_up(type);
    bind_each_frame(type);
    bind_questions(type);
    bind_scene_controls(type);
    type.def(
        "__eq__", [](const PyScene& a, const PyScene& b) { return &a.owner() == &b.owner(); }, py::is_operator());
    type.def("__hash__", [](const PyScene& self) { return std::hash<PyEngine*>()(&self.owner()); });
    type.def("__repr__", [](const PyScene& self) {
        const Stats stats = self.scene()->stats();
        return py::str("<Scene: {} emitters, {} voices>").format(stats.emitters, stats.voices);
    });
    bind_headphones_switch(type);
}

}  // namespace earful::python
