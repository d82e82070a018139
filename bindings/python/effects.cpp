#include "effects.hpp"

#include "earful/effects.hpp"
#include "earful/measure.hpp"

namespace earful::python {

namespace {

constexpr std::array kBandKindNames{"peak", "low_shelf", "high_shelf", "low_pass", "high_pass"};

template <class T, class... Options, class... Extras>
py::class_<T, Options...> effects_class(py::module_& module, const char* name, const Extras&... extras) {
    auto type = public_class<T, Options...>(module, name, extras...);
    type.attr("__module__") = "earful.effects";
    return type;
}

template <class T>
using EffectClass = py::class_<T, Effect, std::shared_ptr<T>>;

void set_parameter(Effect& effect, std::string_view name, float value) { effect.set(effect.check(name, value), value); }

/// An attribute for each name, and `copy`, which gives the settings to what `blank` makes.
template <class T, class Blank>
void bind_parameters(EffectClass<T>& type, std::initializer_list<std::pair<const char*, const char*>> docs,
                     Blank blank) {
    for (const auto& [key, doc] : docs) {
        const std::string_view name = key;
        type.def_property(
            key, [name](const Effect& self) { return self.get(name); },
            [name](Effect& self, float value) { set_parameter(self, name, value); }, doc);
    }
    type.def(
        "copy",
        [blank](const T& self) {
            std::shared_ptr<T> copy = blank(self);
            for (std::uint32_t i = 0; i < self.parameters().size(); ++i) copy->set(i, self.get(i));
            copy->set_bypass(self.bypass());
            return copy;
        },
        "Another with the same settings and no tail, for another bus.");
}

void bind_reverb(py::module_& module) {
    auto type = effects_class<Reverb, Effect, std::shared_ptr<Reverb>>(
        module, "Reverb", R"(Early reflections and a diffuse tail, different for each speaker.

>>> hall = earful.effects.Reverb(decay=2, high_ratio=1)
>>> round(earful.measure.decay_time(earful.measure.impulse_response(hall, 3), 48000), 1)
2.0)");
    type.def(
        py::init([](float decay, float low_ratio, float high_ratio, float pre_delay, float size, float wet, float dry,
                    float early) {
            return std::make_shared<Reverb>(ReverbDef{decay, low_ratio, high_ratio, pre_delay, size, wet, dry, early});
        }),
        "decay"_a = 1.8, "low_ratio"_a = 1, "high_ratio"_a = 0.5, "pre_delay"_a = 0.02, "size"_a = 1, "wet"_a = 1,
        "dry"_a = 0, "early"_a = 1);
    type.def_static(
        "preset", [](const std::string& name) { return std::make_shared<Reverb>(Reverb::preset(name)); }, "name"_a,
        "A new reverb with the settings of one of `presets()`.");
    type.def_static(
        "presets", [] { return std::vector(Reverb::presets().begin(), Reverb::presets().end()); },
        "The presets' names, from the smallest space to the largest.");
    bind_parameters(type,
                    {{"decay", "Seconds to fall 60 dB, 0.1 to 20."},
                     {"low_ratio", "The decay below 250 Hz, as a share of `decay`: 0.1 to 4."},
                     {"high_ratio", "The decay above 4 kHz, as a share of `decay`: 0.1 to 2."},
                     {"pre_delay", "Seconds before the first reflection, 0 to 0.25."},
                     {"size", "0.25 to 4. At 1, a hall, sound travels about 10 m between walls."},
                     {"wet", "0 to 10. At 1 the middle band comes out with the energy that went in, at any decay."},
                     {"dry", "The input's gain, 0 to 10."},
                     {"early", "The gain of the early reflections, 0 to 4."}},
                    [](const Reverb&) { return std::make_shared<Reverb>(); });
}

/// A view of one band of an equalizer. Until it is given to one, that is an equalizer of its own.
struct PyBand {
    std::shared_ptr<Equalizer> equalizer;
    std::uint32_t band = 0;
    bool given = true;

    [[nodiscard]] float get(Equalizer::Field field) const { return equalizer->get(Equalizer::index(band, field)); }
    [[nodiscard]] Band value() const {
        return {equalizer->kinds()[band], get(Equalizer::kHz), get(Equalizer::kGainDb), get(Equalizer::kQ)};
    }
};

std::vector<PyBand> bands_of(const std::shared_ptr<Equalizer>& equalizer) {
    std::vector<PyBand> bands;
    for (std::uint32_t band = 0; band < equalizer->kinds().size(); ++band) bands.push_back({equalizer, band});
    return bands;
}

std::shared_ptr<Equalizer> make_equalizer(const std::vector<PyBand*>& bands) {
    std::vector<Band> values;
    for (const PyBand* band : bands) {
        if (band == nullptr) throw py::type_error("bands must hold Band objects, not None");
        values.push_back(band->value());
    }
    auto equalizer = std::make_shared<Equalizer>(values);
    for (std::uint32_t i = 0; i < bands.size(); ++i) {
        if (!bands[i]->given) *bands[i] = {equalizer, i};
    }
    return equalizer;
}

void bind_band(py::module_& module) {
    auto type = effects_class<PyBand>(module, "Band", R"(A two-pole filter of an Equalizer.

kind: "peak", "low_shelf", "high_shelf", "low_pass" or "high_pass".
q: None is 1 for a peak, and otherwise 0.7071, which does not overshoot.

Setting an attribute changes the first Equalizer that it was given to. Later ones take a copy.)");
    type.def(py::init([](const std::string& kind, float hz, float gain_db, std::optional<float> q) {
                 const Band band{to_enum<Band::Kind>(kBandKindNames, kind, "kind"), hz, gain_db, q};
                 try {
                     return PyBand{std::make_shared<Equalizer>(std::span(&band, 1)), 0, false};
                 } catch (const std::invalid_argument& error) {
                     const std::string message = error.what();
                     throw py::value_error(message.substr(message.find('.') + 1));  // it is not "bands[0]" yet
                 }
             }),
             "kind"_a, "hz"_a = 1'000, "gain_db"_a = 0, "q"_a = py::none());
    type.def_property_readonly(
        "kind", [](const PyBand& self) { return from_enum(kBandKindNames, self.value().kind); }, "Its shape.");
    const auto attribute = [&](const char* name, Equalizer::Field field, const char* doc) {
        type.def_property(
            name, [field](const PyBand& self) { return self.get(field); },
            [field](PyBand& self, float value) {
                set_parameter(*self.equalizer, self.equalizer->parameters()[Equalizer::index(self.band, field)].name,
                              value);
            },
            doc);
    };
    attribute("hz", Equalizer::kHz, "10 to 24,000, and held below 0.49 of the sample rate.");
    attribute("gain_db", Equalizer::kGainDb, "-48 to 24. A low-pass or a high-pass takes only 0.");
    attribute("q", Equalizer::kQ, "0.1 to 30.");
    type.def("__repr__", [](const py::object& self) {
        return py::str("Band({0.kind!r}, hz={0.hz:g}, gain_db={0.gain_db:g}, q={0.q:g})").format(self);
    });
}

void bind_equalizer(py::module_& module) {
    auto type = effects_class<Equalizer, Effect, std::shared_ptr<Equalizer>>(module, "Equalizer",
                                                                             R"(Up to 8 bands in series.

>>> radio = earful.effects.Equalizer([earful.effects.Band("high_pass", hz=400)])
>>> radio.bands[0].hz = 600)");
    type.def(py::init(&make_equalizer), "bands"_a);
    type.def_property_readonly(
        "bands", [](const std::shared_ptr<Equalizer>& self) { return py::tuple(py::cast(bands_of(self))); },
        "Its bands, whose attributes may be set on any frame.");
    bind_parameters(type, {}, [](const Equalizer& self) {
        std::vector<Band> bands;
        for (const Band::Kind kind : self.kinds()) bands.push_back({kind});
        return std::make_shared<Equalizer>(bands);
    });
}

/// A compressor with a side chain. It holds that bus's engine weakly, since the engine may hold it.
struct KeyedCompressor final : Compressor {
    KeyedCompressor(const CompressorDef& def, py::weakref owner) : Compressor(def), engine(std::move(owner)) {}
    py::weakref engine;
};

void bind_compressor(py::module_& module) {
    auto type = effects_class<Compressor, Effect, std::shared_ptr<Compressor>>(
        module, "Compressor", R"(Turns down what is above a threshold, with one gain for all channels.

sidechain: the bus whose level drives it; None is its own input.)");
    type.def(py::init([](float threshold_db, float ratio, float attack, float release, float knee_db, float makeup_db,
                         const PyBus* sidechain) -> std::shared_ptr<Compressor> {
                 CompressorDef def{threshold_db, ratio, attack, release, knee_db, makeup_db};
                 if (sidechain == nullptr) return std::make_shared<Compressor>(def);
                 def.sidechain = sidechain->handle;
                 const py::object engine = py::cast(&sidechain->owner(), py::return_value_policy::reference);
                 return std::make_shared<KeyedCompressor>(def, py::weakref(engine));
             }),
             "threshold_db"_a = -20, "ratio"_a = 4, "attack"_a = 0.005, "release"_a = 0.1, "knee_db"_a = 0,
             "makeup_db"_a = 0, "sidechain"_a = py::none());
    type.def_property_readonly(
        "sidechain",
        [](const Compressor& self) -> std::optional<PyBus> {
            const auto* keyed = dynamic_cast<const KeyedCompressor*>(&self);
            const py::object engine = keyed != nullptr ? keyed->engine() : py::none();
            if (engine.is_none()) return std::nullopt;
            return PyBus(EngineRef(engine.cast<PyEngine&>()), self.sidechain());
        },
        "The bus whose level drives it, or None.");
    type.def_property_readonly("reduction_db", &Compressor::reduction_db,
                               "By how much it turned down the last frame that was mixed: 0 or more.");
    bind_parameters(type,
                    {{"threshold_db", "-80 to 20, of the peak of the loudest channel."},
                     {"ratio", "1 to inf."},
                     {"attack", "The time constant with which it turns down, 0 to 2 seconds."},
                     {"release", "The time constant with which it recovers, 0 to 10 seconds."},
                     {"knee_db", "The width of the bend round the threshold, 0 to 48."},
                     {"makeup_db", "A gain on its output, -48 to 48."}},
                    [](const Compressor& self) -> std::shared_ptr<Compressor> {
                        const auto* keyed = dynamic_cast<const KeyedCompressor*>(&self);
                        const CompressorDef def{.sidechain = self.sidechain()};
                        if (keyed == nullptr) return std::make_shared<Compressor>(def);
                        return std::make_shared<KeyedCompressor>(def, keyed->engine);
                    });
}

void bind_echo(py::module_& module) {
    auto type = effects_class<Echo, Effect, std::shared_ptr<Echo>>(module, "Echo", R"(Each channel repeats itself.

max_delay: the longest that `delay` can be set to, up to 10 seconds. It is raised to the first `delay`.)");
    type.def(py::init([](float delay, float feedback, float cutoff_hz, float wet, float dry, float max_delay) {
                 return std::make_shared<Echo>(EchoDef{delay, feedback, cutoff_hz, wet, dry, max_delay});
             }),
             "delay"_a = 0.3, "feedback"_a = 0.4, "cutoff_hz"_a = kInfinity, "wet"_a = 0.5, "dry"_a = 1,
             "max_delay"_a = 2);
    bind_parameters(type,
                    {{"delay", "Seconds between repeats, from 0.001 to `max_delay`, to the nearest frame."},
                     {"feedback", "Each repeat's gain on the last, 0 to 0.99."},
                     {"cutoff_hz", "Of a low-pass that each repeat goes through once more; inf is none."},
                     {"wet", "The first repeat's gain, 0 to 10."},
                     {"dry", "The input's gain, 0 to 10."}},
                    [](const Echo& self) {
                        return std::make_shared<Echo>(
                            EchoDef{.delay = self.get(Echo::kDelay), .max_delay = self.parameters()[Echo::kDelay].max});
                    });
}

Samples player_samples(const EffectPlayer& player, py::handle audio, const char* name) {
    Samples samples = to_samples(audio);
    if (samples.channels != player.format().channels()) {
        throw py::value_error(py::str("{} has {} channels, but the layout has {}")
                                  .format(name, samples.channels, player.format().channels()));
    }
    return samples;
}

void bind_player(py::module_& module) {
    auto type = effects_class<EffectPlayer>(module, "EffectPlayer", R"(Runs an effect with no engine, as a bus would.

>>> echo = earful.effects.Echo(delay=0.001, feedback=0.5, wet=1)
>>> earful.effects.EffectPlayer(echo, layout="mono").process([1.0] + 99 * [0])[::48].tolist()
[1.0, 1.0, 0.5])");
    type.def(py::init([](std::shared_ptr<Effect> effect, std::int64_t sample_rate, const std::string& layout,
                         std::int64_t block_frames, const std::optional<std::string>& isa) {
                 return std::make_unique<EffectPlayer>(
                     std::move(effect), EffectFormat{to_uint32(sample_rate, "sample_rate"),
                                                     to_enum<Layout>(kLayoutNames, layout, "layout"),
                                                     to_uint32(block_frames, "block_frames"), to_isa(isa)});
             }),
             "effect"_a, py::kw_only(), "sample_rate"_a = 48'000, "layout"_a = "stereo", "block_frames"_a = 128,
             "isa"_a = py::none());
    type.def(
        "process",
        [](EffectPlayer& self, const py::object& audio, const py::object& sidechain) {
            Array<float> out(player_samples(self, audio, "audio").array.attr("copy")());
            const Samples key = sidechain.is_none() ? Samples{} : player_samples(self, sidechain, "sidechain");
            self.process(writable_elements(out), key.interleaved());
            return out;
        },
        "audio"_a, "sidechain"_a = py::none(),
        "The audio after the effect, with its settings as they are now. Only the last call may end within a block.");
    type.def_property_readonly("idle", &EffectPlayer::idle, "Whether the tail has died, so that silence is skipped.");
}

void bind_measures(py::module_& module) {
    const auto measure = [&](const char* name,
                             double (*function)(std::span<const float>, std::uint32_t, std::uint32_t)) {
        module.def(
            name,
            [function](const py::object& audio, std::int64_t sample_rate) {
                const Samples samples = to_samples(audio);
                const std::uint32_t rate = to_uint32(sample_rate, "sample_rate");
                const WithoutGil released;
                return function(samples.interleaved(), rate, samples.channels);
            },
            "audio"_a, "sample_rate"_a);
    };
    measure("measure_loudness", measure_loudness);
    measure("measure_true_peak", measure_true_peak);
    measure("measure_decay_time", measure_decay_time);
}

}  // namespace

void require_own_effect(const Effect& effect, const EngineRef& engine) {
    const auto* keyed = dynamic_cast<const KeyedCompressor*>(&effect);
    if (keyed != nullptr && !keyed->engine().is(py::cast(&engine.owner(), py::return_value_policy::reference))) {
        throw py::value_error("the compressor's sidechain belongs to another engine");
    }
}

void bind_effect(py::module_& module) {
    auto type = effects_class<Effect, std::shared_ptr<Effect>>(module, "Effect", R"(What all effects have.

An effect is on one bus at a time. Its parameters are attributes, which may be set on any frame and glide.)");
    type.def_property_readonly("name", &Effect::name, R"(Its kind, such as "reverb".)");
    type.def_property_readonly(
        "parameters",
        [](const Effect& self) {
            py::dict ranges;
            for (const EffectParameter& parameter : self.parameters()) {
                const bool open = parameter.scale == EffectParameter::Scale::cutoff;
                ranges[py::cast(parameter.name)] = py::make_tuple(parameter.min, open ? kInfinity : parameter.max);
            }
            return ranges;
        },
        "{name: (lowest, highest)}, by the names that a snapshot takes.");
    type.def_property("bypass", &Effect::bypass, &Effect::set_bypass,
                      "Crossfades to the untouched input over 10 ms, and drops the tail.");
    type.def("reset", &Effect::reset, "Fades out the tail over 10 ms, and forgets it.");
    type.def_property_readonly("faults", &Effect::faults, "Blocks in which it made a sample that was not finite.");
    type.def("__repr__", [](const Effect& self) {
        std::string text = "<" + std::string(self.name()) + ":";
        for (const EffectParameter& parameter : self.parameters()) {
            text += py::str(" {}={:.4g}").format(parameter.name, self.get(parameter.name)).cast<std::string>();
        }
        return text + (self.bypass() ? ", bypassed>" : ">");
    });
}

void bind_effects(py::module_& module) {
    bind_reverb(module);
    bind_band(module);
    bind_equalizer(module);
    bind_compressor(module);
    bind_echo(module);
    bind_player(module);
    bind_measures(module);
}

}  // namespace earful::python
