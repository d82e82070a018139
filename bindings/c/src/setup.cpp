#include "bridge.hpp"

using namespace earful;
using namespace earful::c;

static_assert(EARFUL_ROLLOFF_NONE == static_cast<int>(Rolloff::Model::none));
static_assert(EARFUL_STEAL_NEWEST == static_cast<int>(Steal::newest));
static_assert(EARFUL_PICK_SEQUENCE == static_cast<int>(Pick::sequence));
static_assert(EARFUL_WHEN_VIRTUAL_END == static_cast<int>(WhenVirtual::end));

namespace {

Scene& scene_of(earful_engine* engine) { return required(engine, "engine")->engine.scene(); }

/// An array, checked before any of it is read.
template <class T>
const T* array_of(const T* items, std::size_t count, std::size_t limit, const char* name) {
    if (count > limit)
        throw std::invalid_argument(std::string(name) + " has more than " + std::to_string(limit) + " items");
    return count != 0 ? required(items, name) : items;
}

std::string text_of(const char* text) { return text != nullptr ? text : ""; }

std::optional<Curve> curve_of(const earful_curve& curve, const char* name) {
    if (curve.count == 0) return std::nullopt;
    const auto points = span_of(array_of(curve.points, curve.count, limits::kCurvePoints, name), curve.count);
    try {
        return Curve(std::vector<Curve::Point>(points.begin(), points.end()));
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(std::string(name) + ": " + error.what());
    }
}

Rolloff rolloff_of(const earful_rolloff& r) {
    const RolloffDef def{r.min_distance, r.max_distance, r.factor, r.silent_at};
    switch (enum_of(r.model, Rolloff::Model::none, "rolloff.model")) {
        case Rolloff::Model::inverse:
            return Rolloff::inverse(def);
        case Rolloff::Model::exponential:
            return Rolloff::exponential(def);
        case Rolloff::Model::linear:
            return Rolloff::linear({r.min_distance, r.max_distance, r.factor});
        case Rolloff::Model::custom:
            if (auto curve = curve_of(r.curve, "rolloff.curve")) return Rolloff::custom(*curve, r.min_distance);
            throw std::invalid_argument("rolloff.curve has no points");
        case Rolloff::Model::none:
            break;
    }
    return Rolloff::none(r.min_distance);
}

SoundDef sound_of(const earful_sound_def& d) {
    SoundDef def{.gain = d.gain,
                 .pitch = d.pitch,
                 .loop = d.loop,
                 .rolloff = rolloff_of(d.rolloff),
                 .priority = d.priority,
                 .spread = d.spread,
                 .doppler = d.doppler,
                 .bus = to_cpp(d.bus),
                 .pan = d.pan,
                 .attenuate = d.attenuate,
                 .occlusion_gain = curve_of(d.occlusion_gain, "occlusion_gain"),
                 .occlusion_cutoff_hz = curve_of(d.occlusion_cutoff_hz, "occlusion_cutoff_hz"),
                 .distance_cutoff_hz = curve_of(d.distance_cutoff_hz, "distance_cutoff_hz"),
                 .steal = enum_of(d.steal, Steal::newest, "steal"),
                 .when_virtual = enum_of(d.when_virtual, WhenVirtual::end, "when_virtual"),
                 .cooldown = d.cooldown,
                 .pitch_variation_semitones = d.pitch_variation_semitones,
                 .gain_variation_db = d.gain_variation_db,
                 .name = text_of(d.name),
                 .pan_radius = optional_of(d.pan_radius),
                 .cooldown_radius = optional_of(d.cooldown_radius).value_or(kInfinity),
                 .max_wait = optional_of(d.max_wait).value_or(kInfinity),
                 .high_pass_hz = d.high_pass_hz};
    def.pick = enum_of(d.pick, Pick::sequence, "pick");
    def.random_start = d.random_start;
    if (d.clip != nullptr) def.clip = d.clip->clip;
    for (const auto* clip : std::span(array_of(d.clips, d.clip_count, limits::kClipsPerSound, "clips"), d.clip_count)) {
        def.clips.push_back(required(clip, "one of clips")->clip);
    }
    if (d.stream != nullptr) def.stream = d.stream->stream;
    for (const earful_send& send :
         std::span(array_of(d.sends, d.send_count, limits::kVoiceSends, "sends"), d.send_count)) {
        def.sends.push_back({to_cpp(send.bus), send.gain});
    }
    def.send_rolloff = d.send_rolloff;
    if (d.streamed_file != nullptr) def.streamed_file = d.streamed_file->file;
    if (d.max_instances != 0) def.max_instances = d.max_instances;
    if (d.cone != nullptr) def.cone = Cone(d.cone->inner_angle, d.cone->outer_angle, d.cone->outer_gain);
    return def;
}

Layer layer_of(const earful_layer& l) {
    return {.sound = to_cpp(l.sound),
            .parameter = text_of(l.parameter),
            .gain = curve_of(l.gain, "gain"),
            .pitch = curve_of(l.pitch, "pitch"),
            .cutoff_hz = curve_of(l.cutoff_hz, "cutoff_hz"),
            .fade_in = optional_of(l.fade_in),
            .fade_out = optional_of(l.fade_out),
            .pitch_parameter = text_of(l.pitch_parameter),
            .cutoff_parameter = text_of(l.cutoff_parameter)};
}

BlendDef blend_of(const earful_blend_def& d) {
    BlendDef whole{.seek_seconds = d.seek_seconds,
                   .name = text_of(d.name),
                   .steal = enum_of(d.steal, Steal::newest, "steal"),
                   .cooldown = d.cooldown,
                   .when_virtual = enum_of(d.when_virtual, WhenVirtual::end, "when_virtual"),
                   .cooldown_radius = optional_of(d.cooldown_radius).value_or(kInfinity),
                   .max_wait = optional_of(d.max_wait).value_or(kInfinity)};
    if (d.max_instances != 0) whole.max_instances = d.max_instances;
    const earful_layer* layer = array_of(d.layers, d.layer_count, limits::kLayers, "layers");
    for (std::size_t i = 0; i < d.layer_count; ++i) {
        whole.layers.push_back(layer_of(read(layer, earful_layer_init)));
        layer = reinterpret_cast<const earful_layer*>(reinterpret_cast<const char*>(layer) + layer->size);
    }
    return whole;
}

ScatterDef scatter_of(const earful_scatter_def& d) {
    return {to_cpp(d.sound), {d.interval.min, d.interval.max}, {d.radius.min, d.radius.max}, text_of(d.name)};
}

}  // namespace

Rolloff earful::c::rolloff_to_cpp(const earful_rolloff& rolloff) { return rolloff_of(rolloff); }

void earful_sound_def_init(earful_sound_def* def, size_t size) {
    const SoundDef d;
    const RolloffDef r;
    earful_sound_def whole{};
    whole.gain = d.gain;
    whole.pitch = d.pitch;
    whole.rolloff = {EARFUL_ROLLOFF_INVERSE, r.min_distance, r.max_distance, r.factor, r.silent_at, {}};
    whole.doppler = d.doppler;
    whole.pan = d.pan;
    whole.attenuate = d.attenuate;
    whole.send_rolloff = d.send_rolloff;
    write_struct(def, size, whole);
}

earful_status earful_add_sound(earful_engine* engine, const earful_sound_def* def, earful_sound* sound) {
    return guarded([&] {
        auto& made = result(sound, "sound");
        made.id = scene_of(engine).add_sound(sound_of(read(def, earful_sound_def_init))).id;
    });
}

earful_status earful_update_sound(earful_engine* engine, earful_sound sound, const earful_sound_def* def) {
    return guarded([&] {
        Scene& scene = scene_of(engine);
        if (!scene.contains(to_cpp(sound))) return EARFUL_STALE;
        SoundDef whole = sound_of(read(def, earful_sound_def_init));
        if (!whole.clip && whole.clips.empty() && !whole.stream) {
            SoundDef old = scene.definition(to_cpp(sound)).value_or(SoundDef{});
            whole.clip = std::move(old.clip);
            whole.clips = std::move(old.clips);
            whole.stream = std::move(old.stream);
        }
        scene.update_sound(to_cpp(sound), whole);
        return EARFUL_OK;
    });
}

earful_status earful_remove_sound(earful_engine* engine, earful_sound sound) {
    return guarded([&] { return scene_of(engine).remove_sound(to_cpp(sound)) ? EARFUL_OK : EARFUL_STALE; });
}

earful_status earful_release_removed(earful_engine* engine, size_t* waiting) {
    return guarded([&] {
        const std::size_t left = scene_of(engine).release_removed();
        if (waiting != nullptr) *waiting = left;
    });
}

void earful_layer_init(earful_layer* layer, size_t size) { write_struct(layer, size, {}); }
void earful_blend_def_init(earful_blend_def* def, size_t size) { write_struct(def, size, {}); }

earful_status earful_add_blend(earful_engine* engine, const earful_blend_def* def, earful_sound* blend) {
    return guarded([&] {
        auto& made = result(blend, "blend");
        made.id = scene_of(engine).add_blend(blend_of(read(def, earful_blend_def_init))).id;
    });
}

earful_status earful_update_blend(earful_engine* engine, earful_sound blend, const earful_blend_def* def) {
    return guarded([&] {
        if (!scene_of(engine).contains(to_cpp(blend))) return EARFUL_STALE;
        scene_of(engine).update_blend(to_cpp(blend), blend_of(read(def, earful_blend_def_init)));
        return EARFUL_OK;
    });
}

earful_status earful_find_parameter(const earful_engine* engine, earful_sound blend, const char* name,
                                    earful_parameter* parameter) {
    return guarded([&] {
        auto& found = result(parameter, "parameter");
        found.id = required(engine, "engine")->engine.scene().parameter(to_cpp(blend), required(name, "name")).id;
    });
}

void earful_scatter_def_init(earful_scatter_def* def, size_t size) {
    const ScatterDef d;
    write_struct(def, size, {0, {}, {d.interval.min, d.interval.max}, {d.radius.min, d.radius.max}, nullptr});
}

earful_status earful_add_scatter(earful_engine* engine, const earful_scatter_def* def, earful_sound* scatter) {
    return guarded([&] {
        auto& made = result(scatter, "scatter");
        made.id = scene_of(engine).add_scatter(scatter_of(read(def, earful_scatter_def_init))).id;
    });
}

earful_status earful_update_scatter(earful_engine* engine, earful_sound scatter, const earful_scatter_def* def) {
    return guarded([&] {
        if (!scene_of(engine).contains(to_cpp(scatter))) return EARFUL_STALE;
        scene_of(engine).update_scatter(to_cpp(scatter), scatter_of(read(def, earful_scatter_def_init)));
        return EARFUL_OK;
    });
}

void earful_duck_def_init(earful_duck_def* def, size_t size) {
    const DuckDef d;
    write_struct(def, size, {0, {}, d.depth_db, d.attack, d.release, nullptr});
}

earful_status earful_add_bus(earful_engine* engine, const char* name, earful_bus parent, earful_bus* bus) {
    return guarded([&] {
        auto& made = result(bus, "bus");
        made.id = scene_of(engine).add_bus(required(name, "name"), to_cpp(parent)).id;
    });
}

earful_status earful_duck(earful_engine* engine, earful_bus target, const earful_duck_def* def) {
    return guarded([&] {
        const auto d = read(def, earful_duck_def_init);
        const float threshold_db = optional_of(d.threshold_db).value_or(DuckDef{}.threshold_db);
        scene_of(engine).duck(to_cpp(target), {to_cpp(d.by), d.depth_db, d.attack, d.release, threshold_db});
    });
}

earful_status earful_remove_duck(earful_engine* engine, earful_bus target, earful_bus by) {
    return guarded([&] { return scene_of(engine).remove_duck(to_cpp(target), to_cpp(by)) ? EARFUL_OK : EARFUL_STALE; });
}

void earful_swarm_def_init(earful_swarm_def* def, size_t size) {
    const SwarmDef d;
    write_struct(def, size, {0, d.saturation, d.gain, d.pitch, d.max_points});
}

earful_status earful_play_swarm(earful_engine* engine, earful_sound sound, const earful_swarm_def* def,
                                earful_emitter* swarm) {
    return guarded([&]() -> earful_status {
        auto& made = result(swarm, "swarm");
        const auto d = read(def, earful_swarm_def_init);
        Scene& scene = scene_of(engine);
        made.id = scene.play_swarm(to_cpp(sound), {d.saturation, d.gain, d.pitch, d.max_points}).id;
        if (made.id != 0) return EARFUL_OK;
        if (!scene.contains(to_cpp(sound))) return EARFUL_STALE;
        return fail(refusal_status(*engine), scene.last_refusal().message);
    });
}

earful_status earful_reserve_points(earful_engine* engine, earful_emitter swarm, size_t max_points) {
    return guarded(
        [&] { return scene_of(engine).reserve_points(to_cpp(swarm), max_points) ? EARFUL_OK : EARFUL_STALE; });
}

void earful_swarm_grid_def_init(earful_swarm_grid_def* def, size_t size) {
    const SwarmGridDef d;
    write_struct(def, size, {0, d.chunk_size, d.max_chunks, nullptr});
}

earful_status earful_swarm_grid_create(const earful_swarm_grid_def* def, earful_swarm_grid** grid) {
    return guarded([&] {
        auto& made = result(grid, "grid");
        const auto d = read(def, earful_swarm_grid_def_init);
        made = new earful_swarm_grid{SwarmGrid({d.chunk_size, d.max_chunks, resource_of(d.memory)})};
    });
}

void earful_swarm_grid_destroy(earful_swarm_grid* grid) { delete grid; }

earful_status earful_occlusion_set_provider(earful_engine* engine, earful_provider_fn provider, void* user) {
    const Occlusion::Provider ask = [provider, user](const Position& source, const Position& listener) {
        const auto from = to_c<earful_position>(source);
        const auto to = to_c<earful_position>(listener);
        return provider(user, &from, &to);
    };
    return guarded([&] { scene_of(engine).occlusion().set_provider(provider != nullptr ? ask : nullptr); });
}

earful_status earful_occlusion_set_batch_provider(earful_engine* engine, earful_batch_provider_fn provider,
                                                  void* user) {
    const Occlusion::BatchProvider ask = [provider, user](std::span<const OcclusionQuery> queries) {
        provider(user, reinterpret_cast<const earful_occlusion_query*>(queries.data()), queries.size());
    };
    return guarded([&] { scene_of(engine).occlusion().set_batch_provider(provider != nullptr ? ask : nullptr); });
}

earful_status earful_occlusion_set_budget(earful_engine* engine, uint32_t budget) {
    return guarded([&] { scene_of(engine).occlusion().set_budget(budget); });
}

earful_status earful_occlusion_set_seek_seconds(earful_engine* engine, double seconds) {
    return guarded([&] { scene_of(engine).occlusion().set_seek_seconds(seconds); });
}
