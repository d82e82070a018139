#include <vector>

#include "bridge.hpp"

using namespace earful;
using namespace earful::c;

static_assert(EARFUL_END_FAILED == static_cast<int>(EndReason::failed));
static_assert(EARFUL_REFUSAL_REMOVED == static_cast<int>(Refusal::Kind::removed));

namespace {

template <class C, class H>
earful_status find_named(const earful_engine* engine, const char* name, C* handle,
                         H (Scene::*find)(std::string_view) const) noexcept {
    return guarded([&]() -> earful_status {
        C& found = result(handle, "the handle's pointer");
        try {
            found.id = (required(engine, "engine")->engine.scene().*find)(required(name, "name")).id;
        } catch (const std::out_of_range& error) {
            return fail(EARFUL_BAD_VALUE, error.what());
        }
        return EARFUL_OK;
    });
}

template <class C, class H>
earful_status list_handles(const earful_engine* engine, C* handles, std::size_t capacity, std::size_t* count,
                           std::vector<H> (Scene::*list)() const) noexcept {
    return guarded([&] {
        std::size_t& total = result(count, "count");
        if (capacity != 0) required(handles, "the array");
        const std::vector<H> all = (required(engine, "engine")->engine.scene().*list)();
        total = all.size();
        for (std::size_t i = 0; i < std::min(capacity, total); ++i) handles[i].id = all[i].id;
    });
}

}  // namespace

earful_status earful_reserve_sounds(earful_engine* engine, size_t count) {
    return guarded([&] { required(engine, "engine")->engine.scene().reserve_sounds(count); });
}

earful_status earful_remove_bus(earful_engine* engine, earful_bus bus) {
    return guarded(
        [&] { return required(engine, "engine")->engine.scene().remove_bus(to_cpp(bus)) ? EARFUL_OK : EARFUL_STALE; });
}

earful_status earful_sound_named(const earful_engine* engine, const char* name, earful_sound* sound) {
    return find_named(engine, name, sound, &Scene::sound);
}

earful_status earful_bus_named(const earful_engine* engine, const char* name, earful_bus* bus) {
    return find_named(engine, name, bus, &Scene::bus);
}

earful_status earful_list_sounds(const earful_engine* engine, earful_sound* sounds, size_t capacity, size_t* count) {
    return list_handles(engine, sounds, capacity, count, &Scene::sounds);
}

earful_status earful_list_buses(const earful_engine* engine, earful_bus* buses, size_t capacity, size_t* count) {
    return list_handles(engine, buses, capacity, count, &Scene::buses);
}

void earful_fade_def_init(earful_fade_def* def, size_t size) { write_struct(def, size, {}); }

earful_status earful_fade_to_with(earful_engine* engine, earful_emitter emitter, float gain, double seconds,
                                  const earful_fade_def* def) {
    const auto d = try_read(def, earful_fade_def_init);
    if (!d) return refuse(engine, kBadStruct);
    const auto shape = fade_shape_of(d->shape);
    if (!shape) return refuse(engine, "shape is none of EARFUL_FADE_*");
    return on_scene(engine, [&](Scene& scene) {
        return scene.fade_to(to_cpp(emitter), gain, seconds, {*shape, optional_of(d->at_frame)});
    });
}

earful_status earful_cancel_stop(earful_engine* engine, earful_emitter emitter, double fade) {
    return on_scene(engine, [&](Scene& scene) { return scene.cancel_stop(to_cpp(emitter), fade); });
}

earful_status earful_set_relative(earful_engine* engine, earful_emitter emitter, bool relative) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_relative(to_cpp(emitter), relative); });
}

earful_status earful_set_user_data(earful_engine* engine, earful_emitter emitter, uint64_t user_data) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_user_data(to_cpp(emitter), user_data); });
}

earful_status earful_set_bus(earful_engine* engine, earful_emitter emitter, earful_bus bus) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_bus(to_cpp(emitter), to_cpp(bus)); });
}

earful_status earful_set_pan(earful_engine* engine, earful_emitter emitter, const float* pan) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_pan(to_cpp(emitter), optional_of(pan)); });
}

earful_status earful_set_spread(earful_engine* engine, earful_emitter emitter, const float* spread) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_spread(to_cpp(emitter), optional_of(spread)); });
}

earful_status earful_set_distance_scale(earful_engine* engine, earful_emitter emitter, float distance_scale) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_distance_scale(to_cpp(emitter), distance_scale); });
}

earful_status earful_set_cutoff_hz(earful_engine* engine, earful_emitter emitter, float cutoff_hz) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_cutoff_hz(to_cpp(emitter), cutoff_hz); });
}

earful_status earful_set_high_pass_hz(earful_engine* engine, earful_emitter emitter, float high_pass_hz) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_high_pass_hz(to_cpp(emitter), high_pass_hz); });
}

earful_status earful_set_trim(earful_engine* engine, earful_emitter emitter, float trim) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_trim(to_cpp(emitter), trim); });
}

earful_status earful_bus_set_pitch(earful_engine* engine, earful_bus bus, float pitch) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_pitch(to_cpp(bus), pitch); });
}

earful_status earful_bus_fade_to(earful_engine* engine, earful_bus bus, float gain, double seconds) {
    return on_scene(engine, [&](Scene& scene) { return scene.fade_to(to_cpp(bus), gain, seconds); });
}

earful_status earful_bus_stop(earful_engine* engine, earful_bus bus, double fade) {
    return on_scene(engine, [&](Scene& scene) { return scene.stop(to_cpp(bus), fade); });
}

earful_status earful_set_speed_of_sound(earful_engine* engine, float speed) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_speed_of_sound(speed); });
}

float earful_speed_of_sound(const earful_engine* engine) {
    return engine != nullptr ? engine->engine.scene().speed_of_sound() : 0;
}

earful_sound earful_find_sound(const earful_engine* engine, const char* name) {
    return {engine != nullptr && name != nullptr ? engine->engine.scene().find_sound(name).id : 0};
}

earful_bus earful_find_bus(const earful_engine* engine, const char* name) {
    return {engine != nullptr && name != nullptr ? engine->engine.scene().find_bus(name).id : 0};
}

const char* earful_sound_name(const earful_engine* engine, earful_sound sound, size_t* length) {
    const std::string_view name = engine != nullptr ? engine->engine.scene().name(to_cpp(sound)) : std::string_view();
    if (length != nullptr) *length = name.size();
    return name.empty() ? "" : name.data();
}

earful_status earful_list_emitters(const earful_engine* engine, earful_sound sound, earful_bus bus,
                                   earful_emitter* emitters, size_t capacity, size_t* count) {
    if (engine == nullptr || count == nullptr || (capacity != 0 && emitters == nullptr)) {
        return refuse(engine, "emitters or count is null");
    }
    const std::span out(reinterpret_cast<Emitter*>(emitters), capacity);
    *count = engine->engine.scene().emitters(out, {to_cpp(sound), to_cpp(bus)});
    return EARFUL_OK;
}

earful_status earful_get_ending(const earful_engine* engine, size_t index, earful_ending* ending) {
    if (engine == nullptr || index >= engine->engine.scene().endings().size()) {
        return refuse(engine, "index is past the last ending");
    }
    const Ending found = engine->engine.scene().endings()[index];
    const earful_ending whole{0, {found.emitter.id}, found.user_data, static_cast<int32_t>(found.why)};
    return fill(ending, whole) ? EARFUL_OK : refuse(engine, kBadStruct);
}

uint64_t earful_refused_by_kind(const earful_engine* engine, int32_t kind) {
    if (engine == nullptr) return 0;
    const auto counts = engine->engine.scene().stats().refused_by_kind;
    return static_cast<size_t>(kind) < counts.size() ? counts[static_cast<size_t>(kind)] : 0;
}
