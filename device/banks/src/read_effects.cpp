// The keys of effects. Their names and ranges are those of the effects' own parameters.
#include <algorithm>
#include <array>
#include <bit>

#include "description.hpp"
#include "earful/effects.hpp"

namespace earful::detail::banks {
namespace {

Bounds bounds_of(const EffectParameter& parameter) {
    return {parameter.min, parameter.scale == EffectParameter::Scale::cutoff ? kUnbounded : parameter.max};
}

/// `values` are in the order of the effect's parameters.
void read_parameters(Fields& fields, const Effect& effect, std::initializer_list<float*> values) {
    auto parameter = effect.parameters().begin();
    for (float* const value : values) {
        fields.number(parameter->name, *value, bounds_of(*parameter));
        ++parameter;
    }
}

void read_reverb(Fields& fields, EffectEntry& entry) {
    const auto preset = fields.read_choice(fields.take("preset"), Reverb::presets());
    ReverbDef def = preset ? Reverb::preset(Reverb::presets()[*preset]) : ReverbDef{};
    read_parameters(
        fields, Reverb(),
        {&def.decay, &def.low_ratio, &def.high_ratio, &def.pre_delay, &def.size, &def.wet, &def.dry, &def.early});
    entry.make = [def](Bus) { return std::make_shared<Reverb>(def); };
}

Band read_band(const Node& table, Mistakes& mistakes) {
    Band band;
    const Equalizer one({&band, 1});
    Fields fields(table, mistakes);
    constexpr std::array<std::string_view, 5> kKinds{"peak", "low_shelf", "high_shelf", "low_pass", "high_pass"};
    band.kind = static_cast<Band::Kind>(fields.read_choice(fields.require("kind"), kKinds).value_or(0));
    fields.number("hz", band.hz, bounds_of(one.parameters()[Equalizer::kHz]));
    fields.number("gain_db", band.gain_db, bounds_of(one.parameters()[Equalizer::kGainDb]));
    fields.number("q", band.q, bounds_of(one.parameters()[Equalizer::kQ]));
    fields.finish("a band");
    return band;
}

void read_equalizer(Fields& fields, EffectEntry& entry) {
    Mistakes& mistakes = fields.mistakes();
    std::vector<Band> bands;
    for (const Node& table :
         read_children(fields.require("bands"), Node::Kind::list, limits::kEqualizerBands, mistakes)) {
        bands.push_back(read_band(table, mistakes));
        entry.shape += std::to_string(static_cast<int>(bands.back().kind));
    }
    entry.make = [bands](Bus) { return std::make_shared<Equalizer>(bands); };
}

void read_compressor(Fields& fields, EffectEntry& entry) {
    CompressorDef def;
    read_parameters(fields, Compressor(),
                    {&def.threshold_db, &def.ratio, &def.attack, &def.release, &def.knee_db, &def.makeup_db});
    entry.sidechain = fields.reference("sidechain");
    entry.make = [def](Bus sidechain) {
        CompressorDef whole = def;
        whole.sidechain = sidechain;
        return std::make_shared<Compressor>(whole);
    };
}

void read_echo(Fields& fields, EffectEntry& entry) {
    const Echo longest({.max_delay = limits::kEchoSeconds});
    EchoDef def;
    read_parameters(fields, longest, {&def.delay, &def.feedback, &def.cutoff_hz, &def.wet, &def.dry});
    fields.number("max_delay", def.max_delay, bounds_of(longest.parameters()[Echo::kDelay]));
    entry.shape += std::to_string(std::bit_cast<std::uint32_t>(std::max(def.delay, def.max_delay)));
    entry.make = [def](Bus) { return std::make_shared<Echo>(def); };
}

}  // namespace

EffectEntry read_effect(const Node& table, Mistakes& mistakes) {
    constexpr std::array<std::string_view, 4> kTypes{"reverb", "equalizer", "compressor", "echo"};
    constexpr std::array kReaders{read_reverb, read_equalizer, read_compressor, read_echo};
    EffectEntry entry;
    Fields fields(table, mistakes);
    const auto type = fields.read_choice(fields.require("type"), kTypes);
    if (!type) return entry;
    entry.shape = kTypes.at(*type);
    fields.flag("bypass", entry.bypass);
    kReaders.at (*type)(fields, entry);
    fields.finish("this " + std::string(kTypes.at(*type)));
    fields.attempt([&] { entry.model = entry.make({}); });
    return entry;
}

}  // namespace earful::detail::banks
