// Defining sounds, blends and scatters.
#include <algorithm>
#include <functional>
#include <vector>

#include "earful/files.hpp"
#include "graph.hpp"
#include "handles.hpp"

namespace earful::python {

namespace {

constexpr std::array kStealNames{"quietest", "oldest", "newest"};
constexpr std::array kPickNames{"random", "shuffle", "sequence"};
constexpr std::array kWhenVirtualNames{"keep_time", "end"};

void set_source(SoundDef& def, const py::object& source) {
    py::detail::make_caster<std::vector<Clip>> clips;
    if (py::isinstance<Clip>(source)) {
        def.clip = source.cast<Clip>();
    } else if (py::isinstance<Stream>(source)) {
        def.stream = source.cast<std::shared_ptr<Stream>>();
    } else if (py::isinstance<StreamedFile>(source)) {
        def.streamed_file = source.cast<std::shared_ptr<StreamedFile>>();
    } else if (clips.load(source, false)) {
        def.clips = clips;
    } else {
        throw py::type_error(
            py::str("clip must be a Clip, a list of them or a Stream or StreamedFile, not {}: make one with "
                    "earful.Clip(samples, sample_rate) or earful.load(path)")
                .format(py::type::handle_of(source).attr("__name__")));
    }
}

/// A keyword of `add_sound` or `add_blend`.
template <class Def>
struct Option {
    const char* name;
    const char* type;      ///< As the signature and the errors show it.
    const char* fallback;  ///< Likewise. The definition has the default itself.
    std::function<void(Def&, py::handle, const PyScene&)> set;
};
using SoundOption = Option<SoundDef>;

/// `set(def, value, scene)` takes the keyword's value as a T.
template <class T, class Def = SoundDef, class Set>
Option<Def> converted_option(const char* name, const char* type, const char* fallback, Set set) {
    return {name, type, fallback, [=](Def& def, py::handle value, const PyScene& scene) {
                py::detail::make_caster<T> caster;
                const bool null_object = value.is_none() && std::is_same_v<T, Rolloff>;
                if (null_object || !caster.load(value, true)) {
                    const py::object found = py::type::handle_of(value).attr("__name__");
                    throw py::type_error(py::str("{} must be {}, not {}").format(name, type, found));
                }
                set(def, py::detail::cast_op<T>(caster), scene);
            }};
}

template <class T, class Def>
Option<Def> field_option(const char* name, const char* type, const char* fallback, T Def::*field) {
    return converted_option<T, Def>(name, type, fallback,
                                    [field](Def& def, const T& value, const PyScene&) { def.*field = value; });
}

template <class Enum, class Def>
Option<Def> enum_option(const char* name, std::span<const char* const> choices, const char* fallback,
                        Enum Def::*field) {
    return converted_option<std::string, Def>(
        name, "str", fallback,
        [=](Def& def, const std::string& text, const PyScene&) { def.*field = to_enum<Enum>(choices, text, name); });
}

void set_priority(SoundDef& def, std::int64_t priority, const PyScene&) {
    def.priority = static_cast<int>(std::clamp<std::int64_t>(priority, INT32_MIN, INT32_MAX));
}

template <class Def>
void set_max_instances(Def& def, std::optional<std::int64_t> count, const PyScene&) {
    def.max_instances = count ? std::optional(to_uint32(*count, "max_instances")) : std::nullopt;
}

void set_sound_bus(SoundDef& def, const std::optional<PyBus>& bus, const PyScene& scene) {
    def.bus = bus ? bus->in(scene, "bus") : Bus{};
}

/// In the order of the stub.
const std::vector<SoundOption>& sound_options() {
    static const std::vector<SoundOption> options{
        field_option("gain", "float", "1", &SoundDef::gain),
        field_option("pitch", "float", "1", &SoundDef::pitch),
        field_option("loop", "bool", "False", &SoundDef::loop),
        field_option("rolloff", "Rolloff", "Rolloff.inverse()", &SoundDef::rolloff),
        converted_option<std::int64_t>("priority", "int", "0", set_priority),
        converted_option<std::optional<std::int64_t>>("max_instances", "int | None", "None",
                                                      set_max_instances<SoundDef>),
        field_option("cone", "Cone | None", "None", &SoundDef::cone),
        field_option("spread", "float", "0", &SoundDef::spread),
        field_option("doppler", "float", "1", &SoundDef::doppler),
        converted_option<std::optional<PyBus>>("bus", "Bus | None", "None", set_sound_bus),
        field_option("pan", "bool", "True", &SoundDef::pan),
        field_option("attenuate", "bool", "True", &SoundDef::attenuate),
        field_option("occlusion_gain", "Curve | None", "None", &SoundDef::occlusion_gain),
        field_option("occlusion_cutoff_hz", "Curve | None", "None", &SoundDef::occlusion_cutoff_hz),
        field_option("distance_cutoff_hz", "Curve | None", "None", &SoundDef::distance_cutoff_hz),
        enum_option("steal", kStealNames, "'quietest'", &SoundDef::steal),
        enum_option("when_virtual", kWhenVirtualNames, "'keep_time'", &SoundDef::when_virtual),
        field_option("cooldown", "float", "0", &SoundDef::cooldown),
        field_option("pitch_variation_semitones", "float", "0", &SoundDef::pitch_variation_semitones),
        field_option("gain_variation_db", "float", "0", &SoundDef::gain_variation_db),
        field_option("name", "str", "''", &SoundDef::name),
        field_option("pan_radius", "float | None", "None", &SoundDef::pan_radius),
        field_option("cooldown_radius", "float", "inf", &SoundDef::cooldown_radius),
        field_option("max_wait", "float", "inf", &SoundDef::max_wait),
        field_option("high_pass_hz", "float", "0", &SoundDef::high_pass_hz),
        SoundOption{"sends", "dict[Bus, float] | None", "None",
                    [](SoundDef& def, py::handle sends, const PyScene& scene) { def.sends = to_sends(sends, scene); }},
        field_option("send_rolloff", "float", "0.5", &SoundDef::send_rolloff),
        enum_option("pick", kPickNames, "'random'", &SoundDef::pick),
        field_option("random_start", "bool", "False", &SoundDef::random_start),
    };
    return options;
}

const std::vector<Option<BlendDef>>& blend_options() {
    static const std::vector<Option<BlendDef>> options{
        field_option("seek_seconds", "float", "0", &BlendDef::seek_seconds),
        field_option("name", "str", "''", &BlendDef::name),
        converted_option<std::optional<std::int64_t>, BlendDef>("max_instances", "int | None", "None",
                                                                set_max_instances<BlendDef>),
        enum_option("steal", kStealNames, "'quietest'", &BlendDef::steal),
        field_option("cooldown", "float", "0", &BlendDef::cooldown),
        enum_option("when_virtual", kWhenVirtualNames, "'keep_time'", &BlendDef::when_virtual),
        field_option("cooldown_radius", "float", "inf", &BlendDef::cooldown_radius),
        field_option("max_wait", "float", "inf", &BlendDef::max_wait),
    };
    return options;
}

/// `source` is the name of the one argument that is no option.
template <class Def>
void set_options(Def& def, const std::vector<Option<Def>>& options, const py::kwargs& keywords, const PyScene& scene,
                 const char* function, const char* source) {
    for (const auto& [keyword, value] : keywords) {
        const std::string name = py::str(keyword);
        const auto found =
            std::ranges::find_if(options, [&](const Option<Def>& option) { return name == option.name; });
        if (found == options.end()) {
            py::list known(py::make_tuple(source));
            for (const Option<Def>& option : options) known.append(option.name);
            raise_unknown_keyword(function, keyword, known);
        }
        found->set(def, value, scene);
    }
}

template <class Def>
std::string signature_of(const std::vector<Option<Def>>& options) {
    std::string text;
    for (const Option<Def>& option : options)
        text.append(", ").append(option.name).append(": ").append(option.type).append(" = ").append(option.fallback);
    return text;
}

PySound add_sound(const PyScene& self, const py::object& clip, const py::kwargs& keywords) {
    SoundDef def;
    set_options(def, sound_options(), keywords, self, "Scene.add_sound", "clip");
    set_source(def, clip);
    return {self, self.scene()->add_sound(def)};
}

void update_sound(const PyScene& self, const PySound& sound, const py::object& clip, const py::kwargs& keywords) {
    const Sound handle = sound.in(self, "sound");
    const LockedScene scene = self.scene();
    SoundDef def = scene->definition(handle).value_or(SoundDef{});  // with none, the scene says what is wrong
    set_options(def, sound_options(), keywords, self, "Scene.update_sound", "clip");
    if (!clip.is_none()) {
        def.clip = {};
        def.clips.clear();
        def.stream = nullptr;
        def.streamed_file = nullptr;
        set_source(def, clip);
    }
    scene->update_sound(handle, def);
}

void bind_add_sound(py::class_<PyScene>& type) {
    std::string doc = "add_sound(self: Scene, clip: object, *" + signature_of(sound_options());
    doc += R"() -> Sound

Defines how a clip plays.

clip: a Clip, a Stream, a StreamedFile, or a list of clips from which each play picks one.
gain, pitch: linear; pitch is the speed of playback, 1/16 to 16.
priority: higher wins a voice, however quiet, as long as it is audible.
max_instances: how many of its emitters may have voices; `steal` ("quietest", "oldest", "newest") says which gives way.
spread: 0 (a point) to 1 (everywhere).
doppler: scales both velocities; 0 is off.
pan, attenuate: False keeps it centred, or ignores the rolloff.
occlusion_gain, occlusion_cutoff_hz: curves over blocked, in place of 1 to 0.3 and open to 800 Hz.
distance_cutoff_hz: a curve over metres, for air absorption.
when_virtual: "keep_time" or "end".
sends: {bus: gain}, up to 4. They have the distance gain to the power `send_rolloff`, 0 to 1.
cooldown: seconds after a start in which another is refused.
pitch_variation_semitones, gain_variation_db: each play draws evenly from plus or minus this.
name: for `Scene.sound`; unique among the scene's sounds and blends.
pan_radius: inside it the pan narrows to the centre. None is the rolloff's `min_distance`.
cooldown_radius: a start holds up only others within this distance of it.
max_wait: a one-shot that is this many seconds late in beginning, by the updates' `dt`, ends as "expired".
high_pass_hz: 0 is none.
pick: how a play chooses among several clips: "random", "shuffle" or "sequence".
random_start: each play fades in at a random frame of its loop or clip.)";
    py::options own_signature;
    own_signature.disable_function_signatures();
    // With a default for `clip`, a call that mistypes that keyword gets as far as its one-line error.
    type.def("add_sound", &add_sound, "clip"_a = py::none(), doc.c_str());
}

template <class T>
T layer_field(py::handle layer, const char* name, const char* expected) {
    py::detail::make_caster<T> caster;
    const py::object value = layer.attr(name);
    if (!caster.load(value, true)) throw py::type_error(py::str("a layer's {} must be {}").format(name, expected));
    return py::detail::cast_op<T>(caster);
}

Layer to_layer(const PyScene& scene, py::handle layer) {
    if (!py::isinstance(layer, record_type("Layer"))) throw py::type_error("layers must be a list of Layer");
    const auto text = [&](const char* name) { return layer_field<std::string>(layer, name, "a name"); };
    const auto curve = [&](const char* name) {
        return layer_field<std::optional<Curve>>(layer, name, "a Curve or None");
    };
    const auto fade = [&](const char* name) {
        const auto ends = layer_field<std::optional<std::pair<float, float>>>(layer, name, "(start, end) or None");
        return ends ? std::optional(Crossfade{ends->first, ends->second}) : std::nullopt;
    };
    return {.sound = to_handle<Sound>(layer.attr("sound"), scene, "a layer's sound"),
            .parameter = text("parameter"),
            .gain = curve("gain"),
            .pitch = curve("pitch"),
            .cutoff_hz = curve("cutoff_hz"),
            .fade_in = fade("fade_in"),
            .fade_out = fade("fade_out"),
            .pitch_parameter = text("pitch_parameter"),
            .cutoff_parameter = text("cutoff_parameter")};
}

void set_layers(BlendDef& def, const py::object& layers, const PyScene& scene) {
    if (!py::isinstance<py::iterable>(layers)) throw py::type_error("layers must be a list of Layer");
    def.layers.clear();
    for (const py::handle layer : layers) def.layers.push_back(to_layer(scene, layer));
}

PySound add_blend(const PyScene& self, const py::object& layers, const py::kwargs& keywords) {
    BlendDef def;
    set_options(def, blend_options(), keywords, self, "Scene.add_blend", "layers");
    set_layers(def, layers, self);
    return {self, self.scene()->add_blend(def)};
}

void update_blend(const PyScene& self, const PySound& blend, const py::object& layers, const py::kwargs& keywords) {
    const Sound handle = blend.in(self, "blend");
    const LockedScene scene = self.scene();
    BlendDef def = scene->blend_definition(handle).value_or(BlendDef{});  // with none, the scene says what is wrong
    set_options(def, blend_options(), keywords, self, "Scene.update_blend", "layers");
    if (!layers.is_none()) set_layers(def, layers, self);
    scene->update_blend(handle, def);
}

void bind_blends(py::class_<PyScene>& type) {
    type.def("update_blend", &update_blend, "blend"_a, "layers"_a = py::none(),
             R"(Changes any of `add_blend`'s options, or the layers, while it plays. Those left out stay.

A new layer fades in, in step with the others.)");
    const std::string doc =
        "add_blend(self: Scene, layers: Sequence[Layer], *" + signature_of(blend_options()) + R"() -> Sound

Makes one sound of 1 to 16 Layers. A parameter takes `seek_seconds` to cross the range that they span.

The other options are those of `add_sound`. They count whole playbacks, so a limit takes all the layers or none.)";
    py::options own_signature;
    own_signature.disable_function_signatures();
    type.def("add_blend", &add_blend, "layers"_a = py::none(), doc.c_str());
}

using Ends = std::pair<double, double>;

Range to_range(Ends ends) { return {ends.first, ends.second}; }

void bind_scatters(py::class_<PyScene>& type) {
    const ScatterDef defaults;
    const py::arg_v interval_argument("interval", Ends{defaults.interval.min, defaults.interval.max});
    const py::arg_v radius_argument("radius", Ends{defaults.radius.min, defaults.radius.max});
    type.def(
        "add_scatter",
        [](const PyScene& self, const PySound& sound, Ends interval, Ends radius, const std::string& name) {
            return PySound{
                self, self.scene()->add_scatter({sound.in(self, "sound"), to_range(interval), to_range(radius), name})};
        },
        "sound"_a, interval_argument, radius_argument, "name"_a = "",
        R"(Makes a sound that spawns one-shots round itself, or with no position round the listener, until it is stopped.

interval: the least and the most seconds before each spawn.
radius: the least and the most distance of each.)");
    type.def(
        "update_scatter",
        [](const PyScene& self, const PySound& scatter, const std::optional<PySound>& sound,
           std::optional<Ends> interval, std::optional<Ends> radius, const std::optional<std::string>& name) {
            const Sound handle = scatter.in(self, "scatter");
            const LockedScene scene = self.scene();
            ScatterDef def = scene->scatter_definition(handle).value_or(ScatterDef{});
            if (sound) def.sound = sound->in(self, "sound");
            if (interval) def.interval = to_range(*interval);
            if (radius) def.radius = to_range(*radius);
            if (name) def.name = *name;
            scene->update_scatter(handle, def);
        },
        "scatter"_a, "sound"_a = py::none(), "interval"_a = py::none(), "radius"_a = py::none(), "name"_a = py::none(),
        "Changes a scatter from its next spawn on. What is left out stays.");
}

}  // namespace

void bind_sounds(py::class_<PyScene>& type) {
    bind_add_sound(type);
    bind_blends(type);
    bind_scatters(type);
    type.def(
        "update_sound", &update_sound, "sound"_a, "clip"_a = py::none(),
        R"(Changes any of `add_sound`'s options, or the clip, while the sound's emitters play on. Those left out stay.

Nothing clicks, and with another clip each emitter goes on from the same time. A bad value changes nothing.

>>> scene = earful.Engine().scene
>>> hum = scene.play(scene.add_sound(earful.Clip([0.5], 48000), loop=True, name="hum"))
>>> scene.update_sound(scene.sound("hum"), gain=0.25)
>>> hum.info().sound_gain
0.25)");
    type.def(
        "reserve_sounds",
        [](const PyScene& self, std::int64_t count) { self.scene()->reserve_sounds(to_uint64(count, "count")); },
        "count"_a,
        "Makes room for this many sounds and blends in all, so that adding them never copies the emitter pool.");
    type.def(
        "remove_sound",
        [](const PyScene& self, const PySound& sound) { return self.scene()->remove_sound(sound.in(self, "sound")); },
        "sound"_a, "Stops the sound's emitters and lets go of its clips. False if it was already removed.");
    type.def(
        "release_removed", [](const PyScene& self) { return self.scene()->release_removed(); },
        "How many removed sounds the mixer still holds, after letting go of the rest. `update` does this too.");
    type.def("__contains__", [](const PyScene& self, const PySound& sound) {
        return &sound.owner() == &self.owner() && self.scene()->contains(sound.handle);
    });
}

}  // namespace earful::python
