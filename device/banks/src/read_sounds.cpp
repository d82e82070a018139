// The keys of sounds, blends and scatters.
#include <algorithm>
#include <array>
#include <set>

#include "description.hpp"

namespace earful::detail::banks {
namespace {

constexpr Bounds kDistanceBounds{0, limits::kCoordinate};

void read_rolloff(const Node& table, Rolloff& rolloff, Mistakes& mistakes) {
    using Model = Rolloff::Model;
    Fields fields(table, mistakes);
    Model model = table.find("curve") != nullptr ? Model::custom : Model::inverse;
    if (!fields.choice("model", model, {"inverse", "linear", "exponential", "custom", "none"})) return;

    RolloffDef def{.max_distance = model == Model::linear ? LinearRolloffDef{}.max_distance : kInfinity};
    std::optional<Curve> curve;
    fields.number("min_distance", def.min_distance, {1e-9f, limits::kCoordinate});
    if (model == Model::custom) {
        if (table.find("curve") == nullptr) mistakes.add(table.place(), "a custom rolloff needs 'curve'");
        curve = fields.curve("curve", kGainBounds);
    } else if (model != Model::none) {
        fields.number("max_distance", def.max_distance, {0});
        fields.number("factor", def.factor, kDistanceBounds);
        if (model != Model::linear) fields.number("silent_at", def.silent_at, {0});
    }
    fields.finish("a rolloff of this model");
    fields.attempt([&] {
        if (model == Model::inverse) rolloff = Rolloff::inverse(def);
        if (model == Model::exponential) rolloff = Rolloff::exponential(def);
        if (model == Model::linear) rolloff = Rolloff::linear({def.min_distance, def.max_distance, def.factor});
        if (model == Model::none) rolloff = Rolloff::none(def.min_distance);
        if (curve) rolloff = Rolloff::custom(*curve, def.min_distance);
    });
}

void read_cone(const Node& table, std::optional<Cone>& cone, Mistakes& mistakes) {
    Fields fields(table, mistakes);
    const auto number = [&](std::string_view key, Bounds bounds, double otherwise) {
        return static_cast<float>(read_number(fields.require(key), bounds, mistakes).value_or(otherwise));
    };
    const float inner = number("inner_angle", {0, 360}, 0);
    const float outer = number("outer_angle", {0, 360}, 360);
    const float gain = number("outer_gain", kShareBounds, 1);
    fields.finish("a cone");
    fields.attempt([&] { cone = Cone(inner, outer, gain); });
}

/// Two numbers, of which the second is the higher; or with `may_meet`, as high.
std::vector<double> read_span(Fields& fields, std::string_view key, Bounds bounds, bool may_meet) {
    const Node* const node = fields.take(key);
    std::vector<double> ends = read_numbers(node, 2, "two numbers, [from, to]", bounds, fields.mistakes());
    if (ends.empty() || ends[0] < ends[1] || (may_meet && ends[0] == ends[1])) return ends;
    fields.mistakes().add(node->place(),
                          "must rise, and does not: from " + number_text(ends[0]) + " to " + number_text(ends[1]));
    return {};
}

void read_files(Fields& fields, bool complete, SoundEntry& entry) {
    Mistakes& mistakes = fields.mistakes();
    const Node* const files = fields.take_either("file", "files");
    const auto add = [&](const Node& node) {
        if (Reference file = read_reference(&node, mistakes); !file.name.empty())
            entry.files.push_back(std::move(file));
    };
    if (files == nullptr) {
        if (complete) mistakes.add_missing(entry.place, "file", "it needs 'file' or 'files'");
    } else if (files->kind != Node::Kind::list) {
        add(*files);
    } else {
        if (files->children.empty()) mistakes.add(files->place(), "it needs at least one file");
        for (const Node& file : read_children(files, Node::Kind::list, limits::kClipsPerSound, mistakes)) add(file);
    }
    fields.choice("storage", entry.storage, {"float32", "int16", "streamed"});
    if (const auto ends = read_span(fields, "loop_region", {0, 1e12, true}, false); !ends.empty())
        entry.loop_region = LoopRegion{static_cast<std::uint64_t>(ends[0]), static_cast<std::uint64_t>(ends[1])};
}

/// What a sound and a blend have in common.
template <class Def>
void read_instance_limits(Fields& fields, Def& def) {
    fields.number("max_instances", def.max_instances, {1, limits::kEmitters, true});
    fields.choice("steal", def.steal, {"quietest", "oldest", "newest"});
    fields.choice("when_virtual", def.when_virtual, {"keep_time", "end"});
    fields.number("cooldown", def.cooldown, kSecondsBounds);
    fields.number("cooldown_radius", def.cooldown_radius, {0});
    fields.number("max_wait", def.max_wait, {0});
}

void read_high_pass(Fields& fields, float& hz) {
    const Node* const node = fields.take("high_pass_hz");
    if (node != nullptr && node->kind == Node::Kind::number && node->number == 0) return;
    hz = static_cast<float>(
        read_number(node, {limits::kMinCutoffHz, limits::kOpenCutoffHz}, fields.mistakes()).value_or(0));
}

Layer read_layer(const Node& table, Reference& sound, Mistakes& mistakes) {
    Layer layer;
    Fields fields(table, mistakes);
    const auto crossfade = [&](std::string_view key) -> std::optional<Crossfade> {
        const auto ends = read_span(fields, key, kCoordinateBounds, false);
        if (ends.empty()) return std::nullopt;
        return Crossfade{static_cast<float>(ends[0]), static_cast<float>(ends[1])};
    };
    sound = read_reference(fields.require("sound"), mistakes);
    layer.parameter = fields.reference("parameter").name;
    layer.gain = fields.curve("gain", kGainBounds);
    layer.pitch = fields.curve("pitch", kPitchBounds);
    layer.cutoff_hz = fields.curve("cutoff_hz", kCutoffBounds);
    layer.fade_in = crossfade("fade_in");
    layer.fade_out = crossfade("fade_out");
    const auto own_parameter = [&](std::string_view key, std::string_view curve) {
        const Reference parameter = fields.reference(key);
        if (!parameter.name.empty() && table.find(curve) == nullptr)
            mistakes.add_missing(parameter.place, curve,
                                 "it would do nothing: the layer has no " + quote(curve) + " curve");
        return parameter.name;
    };
    layer.pitch_parameter = own_parameter("pitch_parameter", "pitch");
    layer.cutoff_parameter = own_parameter("cutoff_parameter", "cutoff_hz");
    fields.finish("a layer");
    const bool follows = layer.gain || layer.fade_in || layer.fade_out ||
                         (layer.pitch && layer.pitch_parameter.empty()) ||
                         (layer.cutoff_hz && layer.cutoff_parameter.empty());
    if (follows && table.find("parameter") == nullptr)
        mistakes.add_missing(table.place(), "parameter", "a layer with a curve or a fade needs 'parameter'");
    return layer;
}

}  // namespace

void read_sound(Fields& fields, bool complete, SoundEntry& entry) {
    SoundDef& def = entry.sound;
    def.name = entry.name;
    read_files(fields, complete, entry);
    entry.bus = fields.reference("bus");
    def.gain = fields.gain().value_or(def.gain);
    fields.number("pitch", def.pitch, kPitchBounds);
    fields.flag("loop", def.loop);
    fields.choice("pick", def.pick, {"random", "shuffle", "sequence"});
    fields.flag("random_start", def.random_start);
    fields.number("pitch_variation_semitones", def.pitch_variation_semitones, {0, 24});
    fields.number("gain_variation_db", def.gain_variation_db, {0, 40});
    fields.number("priority", def.priority, {limits::kMinPriority, limits::kMaxPriority, true});
    read_instance_limits(fields, def);

    if (const Node* const rolloff = fields.take("rolloff")) read_rolloff(*rolloff, def.rolloff, fields.mistakes());
    if (const Node* const cone = fields.take("cone")) read_cone(*cone, def.cone, fields.mistakes());
    fields.number("spread", def.spread, kShareBounds);
    fields.number("doppler", def.doppler, {0, 1'000});
    fields.flag("pan", def.pan);
    fields.number("pan_radius", def.pan_radius, kDistanceBounds);
    fields.flag("attenuate", def.attenuate);

    def.occlusion_gain = fields.curve("occlusion_gain", kGainBounds);
    def.occlusion_cutoff_hz = fields.curve("occlusion_cutoff_hz", kCutoffBounds);
    def.distance_cutoff_hz = fields.curve("distance_cutoff_hz", kCutoffBounds);
    read_high_pass(fields, def.high_pass_hz);
    entry.sends = fields.sends(limits::kVoiceSends);
    fields.number("send_rolloff", def.send_rolloff, kShareBounds);
}

void read_blend(Fields& fields, bool complete, SoundEntry& entry) {
    Mistakes& mistakes = fields.mistakes();
    BlendDef& def = entry.blend;
    def.name = entry.name;
    const Node* const layers = complete ? fields.require("layers") : fields.take("layers");
    std::set<std::string> parameters;
    for (const Node& table : read_children(layers, Node::Kind::list, limits::kLayers, mistakes)) {
        const Layer& layer = def.layers.emplace_back(read_layer(table, entry.parts.emplace_back(), mistakes));
        parameters.insert({layer.parameter, layer.pitch_parameter, layer.cutoff_parameter});
    }
    if (layers != nullptr && layers->kind == Node::Kind::list && layers->children.empty())
        mistakes.add(layers->place(), "it needs at least one layer");
    for (const char* const not_its_own : {"", "distance", "speed", "blocked", "intensity"})
        parameters.erase(not_its_own);
    if (parameters.size() > limits::kParameters)
        mistakes.add(entry.place,
                     "a blend has at most " + std::to_string(limits::kParameters) + " parameters of its own");
    fields.number("seek_seconds", def.seek_seconds, kSecondsBounds);
    read_instance_limits(fields, def);
}

void read_scatter(Fields& fields, bool complete, SoundEntry& entry) {
    ScatterDef& def = entry.scatter;
    def.name = entry.name;
    entry.parts.push_back(read_reference(complete ? fields.require("sound") : fields.take("sound"), fields.mistakes()));
    if (const auto ends = read_span(fields, "interval", {0.001, limits::kFadeSeconds}, true); !ends.empty())
        def.interval = {ends[0], ends[1]};
    if (const auto ends = read_span(fields, "radius", kDistanceBounds, true); !ends.empty())
        def.radius = {ends[0], ends[1]};
}

}  // namespace earful::detail::banks
