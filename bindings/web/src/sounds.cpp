// Sounds, blends and scatters.
#include "binding.hpp"

// A macro, so that signatures stay literals.
#define EARFUL_SOUND_OPTIONS                                                                                           \
    "*, gain, pitch, loop, rolloff, priority, max_instances, cone, spread, doppler, bus, pan, attenuate, "             \
    "occlusion_gain, occlusion_cutoff_hz, distance_cutoff_hz, steal, when_virtual, cooldown, "                         \
    "pitch_variation_semitones, gain_variation_db, name, pan_radius, cooldown_radius, max_wait, high_pass_hz, sends, " \
    "send_rolloff, pick, random_start"
#define EARFUL_BLEND_OPTIONS \
    "*, seek_seconds, name, max_instances, steal, cooldown, when_virtual, cooldown_radius, max_wait"

namespace earful::web {
namespace {

/// What sounds and blends have in common.
template <class Def>
void read_limits(const Call& call, Def& def) {
    read(call["name"], def.name);
    read(call["max_instances"], def.max_instances);
    read(call["steal"], def.steal);
    read(call["cooldown"], def.cooldown);
    read(call["when_virtual"], def.when_virtual);
    read(call["cooldown_radius"], def.cooldown_radius);
    read(call["max_wait"], def.max_wait);
}

void read_clips(const Call& call, SoundDef& def) {
    const Value clip = call["clip"];
    def.clip = {};
    def.clips.clear();
    if (clip.is("list")) {
        for (std::size_t i = 0; i < clip.size(); ++i) def.clips.push_back(as<Clip>(clip.at(i)));
    } else {
        def.clip = as<Clip>(clip);
    }
    if (call.relay() == nullptr) return;
    if (def.clip) call.relay()->require(def.clip);
    for (const Clip& each : def.clips) call.relay()->require(each);
}

void read_sound_options(const Call& call, SoundDef& def) {
    read_limits(call, def);
    read(call["gain"], def.gain);
    read(call["pitch"], def.pitch);
    read(call["loop"], def.loop);
    read(call["rolloff"], def.rolloff);
    read(call["priority"], def.priority);
    read(call["cone"], def.cone);
    read(call["spread"], def.spread);
    read(call["doppler"], def.doppler);
    read(call["bus"], def.bus);
    read(call["pan"], def.pan);
    read(call["attenuate"], def.attenuate);
    read(call["occlusion_gain"], def.occlusion_gain);
    read(call["occlusion_cutoff_hz"], def.occlusion_cutoff_hz);
    read(call["distance_cutoff_hz"], def.distance_cutoff_hz);
    read(call["pitch_variation_semitones"], def.pitch_variation_semitones);
    read(call["gain_variation_db"], def.gain_variation_db);
    read(call["pan_radius"], def.pan_radius);
    read(call["high_pass_hz"], def.high_pass_hz);
    read(call["send_rolloff"], def.send_rolloff);
    read(call["pick"], def.pick);
    read(call["random_start"], def.random_start);
    if (call["sends"].given()) def.sends = read_sends(call["sends"]);
}

Sound add_sound(const Call& call) {
    SoundDef def;
    read_sound_options(call, def);
    read_clips(call, def);
    return call.scene().add_sound(def);
}

void update_sound(const Call& call) {
    const auto sound = as<Sound>(call["sound"]);
    // With no definition the scene refuses the handle, and says why.
    SoundDef def = call.scene().definition(sound).value_or(SoundDef{});
    read_sound_options(call, def);
    if (!call["clip"].none()) read_clips(call, def);
    call.scene().update_sound(sound, def);
}

Layer read_layer(Value value) {
    const Value fields = value.with_keys(
        "sound, parameter, gain, pitch, cutoff_hz, fade_in, fade_out, pitch_parameter, cutoff_parameter");
    Layer layer{.sound = as<Sound>(fields["sound"])};
    read(fields["parameter"], layer.parameter);
    read(fields["gain"], layer.gain);
    read(fields["pitch"], layer.pitch);
    read(fields["cutoff_hz"], layer.cutoff_hz);
    read(fields["fade_in"], layer.fade_in);
    read(fields["fade_out"], layer.fade_out);
    read(fields["pitch_parameter"], layer.pitch_parameter);
    read(fields["cutoff_parameter"], layer.cutoff_parameter);
    return layer;
}

/// What is left out stays as it is in `def`.
BlendDef read_blend(const Call& call, BlendDef def) {
    if (const Value layers = call["layers"]; !layers.none()) {
        def.layers.clear();
        for (std::size_t i = 0; i < layers.size(); ++i) def.layers.push_back(read_layer(layers.at(i).named("a layer")));
    }
    read(call["seek_seconds"], def.seek_seconds);
    read_limits(call, def);
    return def;
}

void update_blend(const Call& call) {
    const auto blend = as<Sound>(call["blend"]);
    call.scene().update_blend(blend, read_blend(call, call.scene().blend_definition(blend).value_or(BlendDef{})));
}

ScatterDef read_scatter(const Call& call, ScatterDef def) {
    if (!call["sound"].none()) def.sound = as<Sound>(call["sound"]);
    read(call["interval"], def.interval);
    read(call["radius"], def.radius);
    read(call["name"], def.name);
    return def;
}

void update_scatter(const Call& call) {
    const auto scatter = as<Sound>(call["scatter"]);
    const ScatterDef old = call.scene().scatter_definition(scatter).value_or(ScatterDef{});
    call.scene().update_scatter(scatter, read_scatter(call, old));
}

}  // namespace

void bind_sounds(const Class& scene) {
    const Class sound("Sound");
    sound.property("id", [](const Call& call) { return Value{js::make_id(call.id)}; });
    sound.property("name", [](const Call& call) { return call.scene().name(Sound{call.id}); });

    scene.method("add_sound(clip, " EARFUL_SOUND_OPTIONS ")", [](const Call& call) { return add_sound(call); });
    scene.method("update_sound(sound, clip, " EARFUL_SOUND_OPTIONS ")", [](const Call& call) { update_sound(call); });
    scene.method("add_blend(layers, " EARFUL_BLEND_OPTIONS ")",
                 [](const Call& call) { return call.scene().add_blend(read_blend(call, {})); });
    scene.method("update_blend(blend, layers, " EARFUL_BLEND_OPTIONS ")", [](const Call& call) { update_blend(call); });
    scene.method("add_scatter(sound, interval, radius, name)",
                 [](const Call& call) { return call.scene().add_scatter(read_scatter(call, {})); });
    scene.method("update_scatter(scatter, sound, interval, radius, name)",
                 [](const Call& call) { update_scatter(call); });
    scene.method("reserve_sounds(count)",
                 [](const Call& call) { call.scene().reserve_sounds(as<std::size_t>(call["count"])); });
    scene.method("remove_sound(sound)",
                 [](const Call& call) { return call.scene().remove_sound(as<Sound>(call["sound"])); });
    scene.method("release_removed()", [](const Call& call) { return call.scene().release_removed(); });
    scene.method("sound(name)", [](const Call& call) { return call.scene().sound(read_text(call["name"])); });
    scene.method("sounds()", [](const Call& call) { return call.scene().sounds(); });
    scene.method("has(sound)", [](const Call& call) { return call.scene().contains(as<Sound>(call["sound"])); });
}

}  // namespace earful::web
