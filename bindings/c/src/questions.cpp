#include "bridge.hpp"

using namespace earful;
using namespace earful::c;

static_assert(EARFUL_STATE_ENDED == static_cast<int>(State::ended));
static_assert(EARFUL_REASON_SCHEDULED == static_cast<int>(Reason::scheduled));

namespace {

/// `ask` gives none for a stale handle.
template <class T, class Ask>
earful_status answer(const earful_engine* engine, T* out, const Ask& ask) noexcept {
    if (engine == nullptr) return EARFUL_BAD_VALUE;
    const std::optional<T> whole = ask(engine->engine.scene());
    if (!whole) return EARFUL_STALE;
    return fill(out, *whole) ? EARFUL_OK : refuse(engine, kBadStruct);
}

}  // namespace

earful_voice earful::c::voice_to_c(const Voice& v) noexcept {
    return {sizeof(earful_voice),
            {v.emitter.id},
            {v.sound.id},
            v.gain,
            v.pan,
            v.pitch,
            v.cutoff_hz,
            v.high_pass_hz,
            to_c<earful_vector>(v.direction)};
}

uint64_t earful_clock(const earful_engine* engine) { return engine != nullptr ? engine->engine.scene().clock() : 0; }

const earful_emitter* earful_ended(const earful_engine* engine, size_t* count) {
    const auto ended = engine != nullptr ? engine->engine.scene().ended() : std::span<const Emitter>{};
    if (count != nullptr) *count = ended.size();
    return reinterpret_cast<const earful_emitter*>(ended.data());
}

earful_bus earful_master_bus(const earful_engine* engine) {
    return {engine != nullptr ? engine->engine.scene().master_bus().id : 0};
}

bool earful_contains(const earful_engine* engine, earful_sound sound) {
    return engine != nullptr && engine->engine.scene().contains(to_cpp(sound));
}

earful_status earful_get_stats(const earful_engine* engine, earful_stats* stats) {
    return answer(engine, stats, [](const Scene& scene) {
        const Stats s = scene.stats();
        const auto failures = static_cast<uint32_t>(scene.backend_failures().size());
        return earful_stats{0, s.emitters, s.voices, s.virtual_, failures, s.refused, scene.occlusion().queries()};
    });
}

earful_status earful_get_voice(const earful_engine* engine, size_t index, earful_voice* voice) {
    if (engine == nullptr || index >= engine->engine.scene().voices().size())
        return refuse(engine, "index is past the last voice");
    return answer(engine, voice, [&](const Scene& scene) { return voice_to_c(scene.voices()[index]); });
}

earful_status earful_get_backend_failure(const earful_engine* engine, size_t index, earful_backend_failure* failure) {
    if (engine == nullptr || index >= engine->engine.scene().backend_failures().size()) {
        return refuse(engine, "index is past the last failure");
    }
    return answer(engine, failure, [&](const Scene& scene) {
        const BackendFailure& f = scene.backend_failures()[index];
        return earful_backend_failure{0, {f.emitter.id}, {f.sound.id}, f.code};
    });
}

earful_status earful_get_emitter_info(const earful_engine* engine, earful_emitter emitter, earful_emitter_info* info) {
    return answer(engine, info, [&](const Scene& scene) {
        const EmitterInfo i = scene.info(to_cpp(emitter));
        return earful_emitter_info{.size = 0,
                                   .state = static_cast<int32_t>(i.state),
                                   .reason = static_cast<int32_t>(i.reason),
                                   .distance = i.distance,
                                   .blocked = i.blocked,
                                   .gain = i.gain,
                                   .sound_gain = i.sound_gain,
                                   .emitter_gain = i.emitter_gain,
                                   .bus_gain = i.bus_gain,
                                   .distance_gain = i.distance_gain,
                                   .cone_gain = i.cone_gain,
                                   .occlusion_gain = i.occlusion_gain,
                                   .doppler = i.doppler,
                                   .cutoff_hz = i.cutoff_hz,
                                   .cursor_frames = i.cursor_frames,
                                   .clip_index = i.clip_index};
    });
}

earful_status earful_get_emitter_settings(const earful_engine* engine, earful_emitter emitter,
                                          earful_emitter_settings* settings) {
    return answer(engine, settings, [&](const Scene& scene) -> std::optional<earful_emitter_settings> {
        const auto s = scene.settings(to_cpp(emitter));
        if (!s) return std::nullopt;
        return earful_emitter_settings{.size = 0,
                                       .sound = {s->sound.id},
                                       .has_position = s->position.has_value(),
                                       .has_direction = s->direction.has_value(),
                                       .has_path = s->path.has_value(),
                                       .relative = s->relative,
                                       .position = to_c<earful_position>(s->position.value_or(Position{})),
                                       .velocity = to_c<earful_vector>(s->velocity),
                                       .direction = to_c<earful_vector>(s->direction.value_or(Vector{})),
                                       .gain = s->gain,
                                       .pitch = s->pitch,
                                       .blocked = s->blocked,
                                       .path = to_c<earful_sound_path>(s->path.value_or(SoundPath{})),
                                       .user_data = s->user_data,
                                       .bus = {s->bus.id},
                                       .pan = s->pan.value_or(0),
                                       .spread = s->spread.value_or(0),
                                       .distance_scale = s->distance_scale,
                                       .cutoff_hz = s->cutoff_hz,
                                       .high_pass_hz = s->high_pass_hz,
                                       .trim = s->trim,
                                       .has_pan = s->pan.has_value(),
                                       .has_spread = s->spread.has_value()};
    });
}

earful_status earful_get_swarm_info(const earful_engine* engine, earful_emitter swarm, earful_swarm_info* info) {
    return answer(engine, info, [&](const Scene& scene) -> std::optional<earful_swarm_info> {
        const auto i = scene.swarm_info(to_cpp(swarm));
        if (!i) return std::nullopt;
        return earful_swarm_info{0, to_c<earful_position>(i->centre), i->intensity, i->envelopment, i->points};
    });
}

earful_status earful_get_bus_info(const earful_engine* engine, earful_bus bus, earful_bus_info* info) {
    return answer(engine, info, [&](const Scene& scene) -> std::optional<earful_bus_info> {
        const auto i = scene.info(to_cpp(bus));
        if (!i) return std::nullopt;
        return earful_bus_info{0,
                               i->name.data(),
                               i->name.size(),
                               {i->parent.id},
                               i->gain,
                               i->cutoff_hz,
                               i->duck_gain,
                               i->muted,
                               i->paused,
                               {},
                               i->pitch,
                               i->buffered,
                               i->metered,
                               i->position.has_value(),
                               i->spread,
                               to_c<earful_position>(i->position.value_or(Position{}))};
    });
}

earful_status earful_get_listener(const earful_engine* engine, uint32_t index, earful_listener* listener) {
    return answer(engine, listener, [&](const Scene& scene) -> std::optional<earful_listener> {
        const auto l = scene.listener(index);
        if (!l) return std::nullopt;
        return earful_listener{
            0,       to_c<earful_position>(l->position), to_c<earful_vector>(l->forward), to_c<earful_vector>(l->up),
            nullptr, to_c<earful_vector>(l->velocity)};
    });
}
