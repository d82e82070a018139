#include <vector>

#include "bridge.hpp"
#include "effect_handle.hpp"

using namespace earful;
using namespace earful::c;

static_assert(sizeof(earful_bus_meters::peak) == sizeof(BusMeters::peak));

struct earful_stem_recorder {
    earful::StemRecorder recorder;
    std::size_t stems;
    std::uint32_t channels;
};

namespace {

template <class T>
std::span<const T> items_of(const T* items, std::size_t count, const char* name) {
    return {count != 0 ? required(items, name) : items, count};
}

template <class Engine>
auto& graph_scene(Engine* engine) {
    return required(engine, "engine")->engine.scene();
}

void copy_sends(const std::vector<Send>& from, earful_send* to, std::size_t room, std::size_t* count) {
    *required(count, "count") = from.size();
    if (room != 0) required(to, "sends");
    for (std::size_t i = 0; i < std::min(room, from.size()); ++i) to[i] = {{from[i].bus.id}, from[i].gain};
}

void add_snapshot_value(SnapshotDef& def, const earful_snapshot_value& value) {
    const Bus bus = to_cpp(value.bus);
    switch (enum_of(value.kind, EARFUL_SNAPSHOT_PARAMETER, "kind")) {
        case EARFUL_SNAPSHOT_GAIN:
            def.buses.push_back({.bus = bus, .gain = value.value});
            break;
        case EARFUL_SNAPSHOT_CUTOFF_HZ:
            def.buses.push_back({.bus = bus, .cutoff_hz = value.value});
            break;
        case EARFUL_SNAPSHOT_PITCH:
            def.buses.push_back({.bus = bus, .pitch = value.value});
            break;
        case EARFUL_SNAPSHOT_SEND:
            def.buses.push_back({.bus = bus, .sends = {{to_cpp(value.target), value.value}}});
            break;
        case EARFUL_SNAPSHOT_PARAMETER:
            def.parameters.push_back(
                {required(value.effect, "effect")->effect, required(value.parameter, "parameter"), value.value});
            break;
    }
}

}  // namespace

earful_status earful_set_effects(earful_engine* engine, earful_bus bus, earful_effect* const* effects, size_t count) {
    return guarded([&] {
        if (count > limits::kBusEffects)
            throw std::invalid_argument("effects: a bus takes at most " + std::to_string(limits::kBusEffects));
        Effects chain;
        for (earful_effect* effect : items_of(effects, count, "effects"))
            chain.push_back(required(effect, "one of effects")->effect);
        graph_scene(engine).set_effects(to_cpp(bus), chain);
    });
}

earful_status earful_get_effect(const earful_engine* engine, earful_bus bus, size_t index, earful_effect** effect) {
    return guarded([&] {
        auto& made = result(effect, "effect");
        const Effects chain = graph_scene(engine).effects(to_cpp(bus));
        if (index < chain.size()) made = new earful_effect{chain[index]};
    });
}

earful_status earful_reserve_buffer(earful_engine* engine, earful_bus bus) {
    return guarded([&] { graph_scene(engine).reserve_buffer(to_cpp(bus)); });
}

earful_status earful_set_metered(earful_engine* engine, earful_bus bus, bool metered) {
    return guarded([&] { graph_scene(engine).set_metered(to_cpp(bus), metered); });
}

earful_status earful_add_send(earful_engine* engine, earful_bus bus, earful_bus target, float gain) {
    return guarded([&] { graph_scene(engine).add_send(to_cpp(bus), to_cpp(target), gain); });
}

earful_status earful_remove_send(earful_engine* engine, earful_bus bus, earful_bus target) {
    return guarded(
        [&] { return graph_scene(engine).remove_send(to_cpp(bus), to_cpp(target)) ? EARFUL_OK : EARFUL_STALE; });
}

earful_status earful_get_bus_sends(const earful_engine* engine, earful_bus bus, earful_send* sends, size_t room,
                                   size_t* count) {
    return guarded([&] { copy_sends(graph_scene(engine).sends(to_cpp(bus)), sends, room, count); });
}

earful_status earful_get_sends(const earful_engine* engine, earful_emitter emitter, earful_send* sends, size_t room,
                               size_t* count) {
    return guarded([&] { copy_sends(graph_scene(engine).sends(to_cpp(emitter)), sends, room, count); });
}

earful_status earful_add_snapshot(earful_engine* engine, const char* name, const earful_snapshot_value* values,
                                  size_t count, earful_snapshot* snapshot) {
    return guarded([&] {
        auto& made = result(snapshot, "snapshot");
        SnapshotDef def;
        for (const earful_snapshot_value& value : items_of(values, count, "values")) add_snapshot_value(def, value);
        made.id = graph_scene(engine).add_snapshot(required(name, "name"), def).id;
    });
}

earful_status earful_update_snapshot(earful_engine* engine, earful_snapshot snapshot,
                                     const earful_snapshot_value* values, size_t count) {
    return guarded([&] {
        SnapshotDef def;
        for (const earful_snapshot_value& value : items_of(values, count, "values")) add_snapshot_value(def, value);
        graph_scene(engine).update_snapshot({snapshot.id}, def);
    });
}

earful_status earful_remove_snapshot(earful_engine* engine, earful_snapshot snapshot) {
    return guarded([&] { return graph_scene(engine).remove_snapshot({snapshot.id}) ? EARFUL_OK : EARFUL_STALE; });
}

earful_status earful_find_snapshot(const earful_engine* engine, const char* name, earful_snapshot* snapshot) {
    return guarded([&] {
        auto& found = result(snapshot, "snapshot");
        try {
            found.id = graph_scene(engine).snapshot(required(name, "name")).id;
        } catch (const std::out_of_range& error) {
            throw std::invalid_argument(error.what());
        }
    });
}

earful_status earful_set_send(earful_engine* engine, earful_emitter emitter, earful_bus target, float gain) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_send(to_cpp(emitter), to_cpp(target), gain); });
}

earful_status earful_set_bus_send(earful_engine* engine, earful_bus bus, earful_bus target, float gain) {
    return on_scene(engine, [&](Scene& scene) { return scene.set_send(to_cpp(bus), to_cpp(target), gain); });
}

earful_status earful_set_bus_placement(earful_engine* engine, earful_bus bus, const earful_position* position,
                                       float spread) {
    return on_scene(engine,
                    [&](Scene& scene) { return scene.set_placement(to_cpp(bus), optional_of(position), spread); });
}

earful_status earful_fade_snapshot(earful_engine* engine, earful_snapshot snapshot, float weight, double seconds) {
    return on_scene(engine, [&](Scene& scene) { return scene.fade_to(Snapshot{snapshot.id}, weight, seconds); });
}

earful_status earful_get_snapshot_info(const earful_engine* engine, earful_snapshot snapshot,
                                       earful_snapshot_info* info) {
    if (engine == nullptr || !fill(info, {})) return refuse(engine, kBadStruct);
    const auto found = engine->engine.scene().info(Snapshot{snapshot.id});
    if (!found) return EARFUL_STALE;
    fill(info, {0, found->name.data(), found->name.size(), found->weight, found->target});
    return EARFUL_OK;
}

earful_status earful_read_bus_meters(earful_engine* engine, earful_bus bus, earful_bus_meters* meters) {
    // Reading resets them, so the struct is checked first.
    if (engine == nullptr || !fill(meters, {})) return refuse(engine, kBadStruct);
    const std::optional<BusMeters> read = engine->engine.scene().read_meters(to_cpp(bus));
    if (!read) return EARFUL_STALE;
    earful_bus_meters whole{0, {}, {}, read->frames, read->loudness};
    std::copy(read->peak.begin(), read->peak.end(), whole.peak);
    std::copy(read->rms.begin(), read->rms.end(), whole.rms);
    fill(meters, whole);
    return EARFUL_OK;
}

earful_status earful_stem_recorder_create(earful_engine* engine, const earful_bus* buses, size_t count,
                                          earful_stem_recorder** recorder) {
    return guarded([&] {
        auto& made = result(recorder, "recorder");
        Engine& own = required(engine, "engine")->engine;
        const auto handles = span_of(items_of(buses, count, "buses").data(), count);
        made = new earful_stem_recorder{StemRecorder(own, handles), count, own.channels()};
    });
}

void earful_stem_recorder_destroy(earful_stem_recorder* recorder) { delete recorder; }

earful_status earful_stem_recorder_render(earful_stem_recorder* recorder, float* interleaved, float* const* stems,
                                          size_t frames) {
    return guarded([&] {
        const std::uint32_t channels = required(recorder, "recorder")->channels;
        std::vector<std::span<float>> outputs;
        for (float* stem : items_of(stems, recorder->stems, "stems"))
            outputs.push_back(samples_of(frames != 0 ? required(stem, "one of stems") : stem, frames, channels));
        recorder->recorder.render(samples_of(interleaved, frames, channels), outputs);
    });
}
