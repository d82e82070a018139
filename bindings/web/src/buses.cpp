// Buses, ducking and snapshots. As in Python, a call gives a bus the buffer or the send that it needs.
#include "binding.hpp"

namespace earful::web {
namespace {

BusInfo bus_info(const Call& call) { return call.scene().info(call.bus()).value_or(BusInfo{}); }

void place_bus(const Call& call, const std::optional<Position>& position, float spread) {
    checked(call, [&](Scene& scene) {
        const std::optional<BusInfo> info = scene.info(call.bus());
        if (info && !info->buffered && (position || spread > 0)) scene.reserve_buffer(call.bus());
        return scene.set_placement(call.bus(), position, spread);
    });
}

Value read_bus_meters(const Call& call) {
    const std::optional<BusMeters> meters =
        call.relay() != nullptr ? call.relay()->read_meters(call.bus()) : call.scene().read_meters(call.bus());
    if (!meters) throw std::logic_error("this bus has no meters: set `bus.metered = true` first");
    const std::size_t channels = call.engine().channels();
    return record({{"peak", std::span(meters->peak).first(channels)},
                   {"rms", std::span(meters->rms).first(channels)},
                   {"frames", meters->frames},
                   {"loudness", meters->loudness}});
}

void bind_bus_controls(const Class& type) {
    type.property("id", [](const Call& call) { return Value{js::make_id(call.id)}; });
    type.property("name", [](const Call& call) { return bus_info(call).name; });
    type.property("parent", [](const Call& call) { return bus_info(call).parent; });
    type.property("paused", [](const Call& call) { return bus_info(call).paused; });
    type.property("duck_gain", [](const Call& call) { return bus_info(call).duck_gain; });
    type.property(
        "gain", [](const Call& call) { return bus_info(call).gain; },
        [](const Call& call, Value value) { assign<BusTag>(call, &Scene::set_gain, as<float>(value)); });
    type.property(
        "muted", [](const Call& call) { return bus_info(call).muted; },
        [](const Call& call, Value value) { assign(call, &Scene::set_muted, as<bool>(value)); });
    type.property(
        "pitch", [](const Call& call) { return bus_info(call).pitch; },
        [](const Call& call, Value value) { assign<BusTag>(call, &Scene::set_pitch, as<float>(value)); });
    type.property(
        "cutoff_hz", [](const Call& call) { return bus_info(call).cutoff_hz; },
        [](const Call& call, Value value) { assign<BusTag>(call, &Scene::set_cutoff_hz, as<float>(value)); });
    type.method("fade_to(gain, seconds)", [](const Call& call) {
        return checked(call, [&](Scene& scene) {
            return scene.fade_to(call.bus(), as<float>(call["gain"]), as<double>(call["seconds"]));
        });
    });
    type.method("stop(fade)", [](const Call& call) {
        return checked(call, [&](Scene& scene) { return scene.stop(call.bus(), as(call["fade"], 0.0)); });
    });
    type.method("pause()",
                [](const Call& call) { checked(call, [&](Scene& scene) { return scene.pause(call.bus()); }); });
    type.method("resume()",
                [](const Call& call) { checked(call, [&](Scene& scene) { return scene.resume(call.bus()); }); });
}

void bind_bus_audio(const Class& type) {
    type.property(
        "effects", [](const Call& call) { return effects_to_js(call.scene().effects(call.bus())); },
        [](const Call& call, Value value) { call.scene().set_effects(call.bus(), read_effects(value)); });
    type.property(
        "position", [](const Call& call) { return bus_info(call).position; },
        [](const Call& call, Value value) {
            place_bus(call, as<std::optional<Position>>(value), bus_info(call).spread);
        });
    type.property(
        "spread", [](const Call& call) { return bus_info(call).spread; },
        [](const Call& call, Value value) { place_bus(call, bus_info(call).position, as<float>(value)); });
    type.property(
        "metered", [](const Call& call) { return bus_info(call).metered; },
        [](const Call& call, Value value) { call.scene().set_metered(call.bus(), as<bool>(value)); });
    type.property("buffered", [](const Call& call) { return bus_info(call).buffered; });
    type.property("sends", [](const Call& call) { return map_of(call.scene().sends(call.bus())); });
    type.method("set_send(target, gain)", [](const Call& call) {
        const auto target = as<Bus>(call["target"]);
        const auto gain = as<float>(call["gain"]);
        if (gain == 0) {
            call.scene().remove_send(call.bus(), target);
        } else {
            call.scene().add_send(call.bus(), target, gain);
        }
    });
    type.method("reserve_buffer()", [](const Call& call) { call.scene().reserve_buffer(call.bus()); });
    type.method("read_meters()", [](const Call& call) { return read_bus_meters(call); });
}

SnapshotDef read_snapshot(Value settings) {
    SnapshotDef def;
    const Value pairs = settings.entries();
    for (std::size_t i = 0; i < pairs.size(); ++i) {
        const Value subject = pairs.at(i).at(0).named("a key of the Map of settings, if it is no Effect,");
        const Value values = pairs.at(i).at(1);
        if (subject.is("Effect")) {
            const Value parameters = values.entries();
            for (std::size_t j = 0; j < parameters.size(); ++j) {
                def.parameters.push_back(
                    {read_effect(subject), read_text(parameters.at(j).at(0)), as<float>(parameters.at(j).at(1))});
            }
            continue;
        }
        SnapshotBus& bus = def.buses.emplace_back(SnapshotBus{.bus = as<Bus>(subject)});
        const Value fields = values.with_keys("gain, cutoff_hz, pitch, sends");
        read(fields["gain"], bus.gain);
        read(fields["cutoff_hz"], bus.cutoff_hz);
        read(fields["pitch"], bus.pitch);
        bus.sends = read_sends(fields["sends"]);
    }
    return def;
}

SnapshotInfo snapshot_info(const Call& call) { return call.scene().info(Snapshot{call.id}).value_or(SnapshotInfo{}); }

bool fade_snapshot(const Call& call, float weight, double seconds) {
    return checked(call, [&](Scene& scene) { return scene.fade_to(Snapshot{call.id}, weight, seconds); });
}

void bind_snapshots(const Class& scene) {
    const Class type("Snapshot");
    type.property("name", [](const Call& call) { return snapshot_info(call).name; });
    type.property(
        "weight", [](const Call& call) { return snapshot_info(call).weight; },
        [](const Call& call, Value value) { fade_snapshot(call, as<float>(value), 0); });
    type.method("fade_to(weight, seconds)", [](const Call& call) {
        return fade_snapshot(call, as<float>(call["weight"]), as<double>(call["seconds"]));
    });

    scene.method("add_snapshot(name, settings{})", [](const Call& call) {
        return call.scene().add_snapshot(read_text(call["name"]), read_snapshot(call["settings"]));
    });
    scene.method("update_snapshot(snapshot, settings{})", [](const Call& call) {
        call.scene().update_snapshot(as<Snapshot>(call["snapshot"]), read_snapshot(call["settings"]));
    });
    scene.method("remove_snapshot(snapshot)",
                 [](const Call& call) { return call.scene().remove_snapshot(as<Snapshot>(call["snapshot"])); });
    scene.method("snapshot(name)", [](const Call& call) { return call.scene().snapshot(read_text(call["name"])); });
}

}  // namespace

void bind_buses(const Class& scene) {
    const Class bus("Bus");
    bind_bus_controls(bus);
    bind_bus_audio(bus);
    bind_snapshots(scene);

    scene.property("master_bus", [](const Call& call) { return call.scene().master_bus(); });
    scene.method("add_bus(name, parent, effects)", [](const Call& call) {
        const Effects effects = call["effects"].given() ? read_effects(call["effects"]) : Effects();
        return call.scene().add_bus(read_text(call["name"]), as(call["parent"], Bus{}), effects);
    });
    scene.method("remove_bus(bus)", [](const Call& call) { return call.scene().remove_bus(as<Bus>(call["bus"])); });
    scene.method("bus(name)", [](const Call& call) { return call.scene().bus(read_text(call["name"])); });
    scene.method("buses()", [](const Call& call) { return call.scene().buses(); });
    scene.method("duck(target, by, depth_db, attack, release, threshold_db)", [](const Call& call) {
        DuckDef def{.by = as<Bus>(call["by"])};
        read(call["depth_db"], def.depth_db);
        read(call["attack"], def.attack);
        read(call["release"], def.release);
        read(call["threshold_db"], def.threshold_db);
        call.scene().duck(as<Bus>(call["target"]), def);
    });
    scene.method("remove_duck(target, by)", [](const Call& call) {
        return call.scene().remove_duck(as<Bus>(call["target"]), as<Bus>(call["by"]));
    });
}

}  // namespace earful::web
