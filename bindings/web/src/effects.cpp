// The built-in effects. Each parameter is a property of the same name.
#include "earful/effects.hpp"
#include "binding.hpp"

namespace earful::web {
namespace {

using SharedEffect = std::shared_ptr<Effect>;

/// One band of an equalizer. A Band that is made by itself has an equalizer of its own, which checks its values.
struct BandView {
    std::shared_ptr<Equalizer> equalizer;
    std::uint32_t index;

    [[nodiscard]] float get(Equalizer::Field field) const { return equalizer->get(Equalizer::index(index, field)); }
    [[nodiscard]] Band band() const {
        return {equalizer->kinds()[index], get(Equalizer::kHz), get(Equalizer::kGainDb), get(Equalizer::kQ)};
    }
};

const char* class_of(const Effect* effect) {
    if (dynamic_cast<const Reverb*>(effect) != nullptr) return "Reverb";
    if (dynamic_cast<const Equalizer*>(effect) != nullptr) return "Equalizer";
    return dynamic_cast<const Compressor*>(effect) != nullptr ? "Compressor" : "Echo";
}

Value effect_to_js(const SharedEffect& effect) {
    return {js::make_owner(class_of(effect.get()), new Boxed<SharedEffect>(effect), effect.get())};
}

Effect& effect_of(const Call& call) { return *call.held<SharedEffect>(); }

void set_parameter(Effect& effect, std::string_view name, Value value) {
    const auto number = as<float>(value);
    effect.set(effect.check(name, number), number);
}

void bind_parameters(const Class& type, std::initializer_list<const char*> names) {
    for (const char* const name : names) {
        type.property(
            name, [](const Call& call) { return effect_of(call).get(call.arguments.name); },
            [](const Call& call, Value value) { set_parameter(effect_of(call), value.name, value); });
    }
}

template <class Kind>
Value copy_of(const Call& call, auto... arguments) {
    const auto copy = std::make_shared<Kind>(arguments...);
    const Effect& original = effect_of(call);
    for (std::uint32_t index = 0; index < original.parameters().size(); ++index) copy->set(index, original.get(index));
    copy->set_bypass(original.bypass());
    return effect_to_js(copy);
}

void bind_effect_base() {
    const Class type("Effect");
    type.property("name", [](const Call& call) { return effect_of(call).name(); });
    type.property(
        "bypass", [](const Call& call) { return effect_of(call).bypass(); },
        [](const Call& call, Value value) { effect_of(call).set_bypass(as<bool>(value)); });
    type.property("parameters", [](const Call& call) {
        const Ref ranges = js::make_map();
        for (const EffectParameter& parameter : effect_of(call).parameters()) {
            js::insert(ranges, to_js(parameter.name).ref, to_js(std::array{parameter.min, parameter.max}).ref);
        }
        return Value{ranges};
    });
    type.method("reset()", [](const Call& call) { effect_of(call).reset(); });
}

void bind_reverb() {
    const Class type("Reverb", "Effect");
    type.constructor("(decay, low_ratio, high_ratio, pre_delay, size, wet, dry, early)", [](const Call& call) {
        ReverbDef def;
        read(call["decay"], def.decay);
        read(call["low_ratio"], def.low_ratio);
        read(call["high_ratio"], def.high_ratio);
        read(call["pre_delay"], def.pre_delay);
        read(call["size"], def.size);
        read(call["wet"], def.wet);
        read(call["dry"], def.dry);
        read(call["early"], def.early);
        return effect_to_js(std::make_shared<Reverb>(def));
    });
    bind_parameters(type, {"decay", "low_ratio", "high_ratio", "pre_delay", "size", "wet", "dry", "early"});
    type.method("copy()", [](const Call& call) { return copy_of<Reverb>(call); });
    type.function("preset(name)", [](const Call& call) {
        return effect_to_js(std::make_shared<Reverb>(Reverb::preset(read_text(call["name"]))));
    });
    type.function("presets()", [](const Call& /*call*/) { return Reverb::presets(); });
}

template <Equalizer::Field Field>
void bind_band_field(const Class& type, const char* name) {
    type.property(
        name, [](const Call& call) { return call.held<BandView>().get(Field); },
        [](const Call& call, Value value) {
            const auto& [equalizer, index] = call.held<BandView>();
            set_parameter(*equalizer, equalizer->parameters()[Equalizer::index(index, Field)].name, value);
        });
}

std::vector<BandView> bands_of(const Call& call) {
    const auto equalizer = std::static_pointer_cast<Equalizer>(call.held<SharedEffect>());
    std::vector<BandView> views;
    for (std::uint32_t index = 0; index < equalizer->kinds().size(); ++index) views.push_back({equalizer, index});
    return views;
}

Value band_to_js(const BandView& view) { return {js::make_owner("Band", new Boxed<BandView>(view), nullptr)}; }

void bind_equalizer() {
    const Class band("Band");
    band.constructor("(kind, hz, gain_db, q)", [](const Call& call) {
        Band def{.kind = as<Band::Kind>(call["kind"])};
        read(call["hz"], def.hz);
        read(call["gain_db"], def.gain_db);
        read(call["q"], def.q);
        return band_to_js({std::make_shared<Equalizer>(std::span(&def, 1)), 0});
    });
    band.property("kind", [](const Call& call) { return call.held<BandView>().band().kind; });
    bind_band_field<Equalizer::kHz>(band, "hz");
    bind_band_field<Equalizer::kGainDb>(band, "gain_db");
    bind_band_field<Equalizer::kQ>(band, "q");

    const Class type("Equalizer", "Effect");
    type.constructor("(bands)", [](const Call& call) {
        const Value list = call["bands"];
        std::vector<Band> bands(list.size());
        for (std::size_t i = 0; i < bands.size(); ++i) {
            bands[i] = unbox<BandView>(list.at(i).named("each of bands"), "Band").band();
        }
        return effect_to_js(std::make_shared<Equalizer>(bands));
    });
    type.property("bands", [](const Call& call) { return list_of(bands_of(call), band_to_js); });
    type.method("copy()", [](const Call& call) {
        std::vector<Band> bands;
        for (const BandView& view : bands_of(call)) bands.push_back(view.band());
        return copy_of<Equalizer>(call, bands);
    });
}

/// The bus's object is kept with the effect's, since only it knows its engine.
Value sidechain_of(Value effect) { return Value{js::notes(effect.ref)}["sidechain"]; }

Value with_sidechain(Value effect, Value bus) {
    js::put(js::notes(effect.ref), "sidechain", bus.ref);
    return effect;
}

void bind_compressor() {
    const Class type("Compressor", "Effect");
    type.constructor("(threshold_db, ratio, attack, release, knee_db, makeup_db, sidechain)", [](const Call& call) {
        CompressorDef def;
        read(call["threshold_db"], def.threshold_db);
        read(call["ratio"], def.ratio);
        read(call["attack"], def.attack);
        read(call["release"], def.release);
        read(call["knee_db"], def.knee_db);
        read(call["makeup_db"], def.makeup_db);
        read(call["sidechain"], def.sidechain);
        return with_sidechain(effect_to_js(std::make_shared<Compressor>(def)), call["sidechain"]);
    });
    bind_parameters(type, {"threshold_db", "ratio", "attack", "release", "knee_db", "makeup_db"});
    type.property("sidechain", [](const Call& call) {
        const Value bus = sidechain_of(call.self);
        return bus.none() ? Value{kNull} : bus;
    });
    type.property("reduction_db", [](const Call& call) {
        const auto& compressor = static_cast<const Compressor&>(effect_of(call));
        return Relay::reduction_db(compressor).value_or(compressor.reduction_db());
    });
    type.method("copy()", [](const Call& call) {
        const Value copy = copy_of<Compressor>(call, CompressorDef{.sidechain = effect_of(call).sidechain()});
        return with_sidechain(copy, sidechain_of(call.self));
    });
}

void bind_echo() {
    const Class type("Echo", "Effect");
    type.constructor("(delay, feedback, cutoff_hz, wet, dry, max_delay)", [](const Call& call) {
        EchoDef def;
        read(call["delay"], def.delay);
        read(call["feedback"], def.feedback);
        read(call["cutoff_hz"], def.cutoff_hz);
        read(call["wet"], def.wet);
        read(call["dry"], def.dry);
        read(call["max_delay"], def.max_delay);
        return effect_to_js(std::make_shared<Echo>(def));
    });
    bind_parameters(type, {"delay", "feedback", "cutoff_hz", "wet", "dry"});
    type.method("copy()", [](const Call& call) {
        const Effect& echo = effect_of(call);
        return copy_of<Echo>(
            call, EchoDef{.delay = echo.get(Echo::kDelay), .max_delay = echo.parameters()[Echo::kDelay].max});
    });
}

}  // namespace

SharedEffect read_effect(Value value) { return unbox<SharedEffect>(value, "Effect"); }

Effects read_effects(Value list) {
    Effects effects;
    for (std::size_t i = 0; i < list.size(); ++i) {
        const Value effect = list.at(i).named("each of effects");
        effects.push_back(read_effect(effect));
        if (effects.back()->sidechain()) as<Bus>(sidechain_of(effect));  // throws if it is another engine's
    }
    return effects;
}

Value effects_to_js(const Effects& effects) {
    const Value list = list_of(effects, [](const SharedEffect& effect) {
        return with_sidechain(effect_to_js(effect), to_js(effect->sidechain()));
    });
    js::freeze(list.ref);  // a push would change only this copy
    return list;
}

void bind_effects() {
    bind_effect_base();
    bind_reverb();
    bind_equalizer();
    bind_compressor();
    bind_echo();
}

}  // namespace earful::web
