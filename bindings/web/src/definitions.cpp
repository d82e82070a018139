// What needs no engine: clips, curves, rolloffs, cones, screens and grids.
#include "binding.hpp"
#include "earful/clip_builder.hpp"

namespace earful::web {
namespace {

std::optional<LoopRegion> read_loop_region(Value value) {
    if (value.none()) return std::nullopt;
    if (value.size() != 2) throw WrongType("loop_region must be [start, end], in frames");
    return LoopRegion{as<std::uint64_t>(value.at(0)), as<std::uint64_t>(value.at(1))};
}

/// Piece by piece, so that the module's memory, which never shrinks, does not have to hold the samples twice.
Clip make_clip(const Call& call) {
    constexpr std::size_t kPieceFrames = 4'096;
    const Value samples = call["samples"];
    const bool by_channel = samples.size() > 0 && samples.at(0).is("list");
    ClipDef def{.sample_rate = as<std::uint32_t>(call["sample_rate"]),
                .channels = std::uint32_t(by_channel ? samples.size() : 1),
                .loop_region = read_loop_region(call["loop_region"]),
                .memory = clip_memory()};
    read(call["max_bytes"], def.max_bytes);
    read(call["storage"], def.storage);
    ClipBuilder builder(def);

    std::vector<Value> channels;
    for (std::size_t index = 0; index < def.channels; ++index) {
        channels.push_back({js::flatten((by_channel ? samples.at(index) : samples).ref, samples.name, 1)});
        if (channels.back().size() != channels[0].size()) {
            throw std::invalid_argument("samples: the channels must be equally long");
        }
    }
    const std::size_t frames = channels[0].size();
    builder.reserve(frames);
    std::vector<float> plane(kPieceFrames);
    std::vector<float> piece(kPieceFrames * def.channels);
    do {
        for (std::size_t first = 0; first < frames; first += kPieceFrames) {
            const std::size_t count = std::min(kPieceFrames, frames - first);
            for (std::size_t channel = 0; channel < def.channels; ++channel) {
                js::copy_numbers(channels[channel].ref, first, count, plane.data(), sizeof(float));
                for (std::size_t i = 0; i < count; ++i) piece[i * def.channels + channel] = plane[i];
            }
            builder.append(std::span(piece).first(count * def.channels));
        }
    } while (builder.rewind_to_rescale());
    return builder.finish();
}

Value samples_to_js(const Clip& clip) {
    const Ref channels = js::make_list();
    std::vector<float> samples(clip.frames());
    for (std::uint32_t channel = 0; channel < clip.channels(); ++channel) {
        js::push(channels, js::make_floats(samples.data(), clip.read(channel, 0, samples)));
    }
    return {channels};
}

void bind_clip() {
    const Class type("Clip");
    type.constructor("(samples, sample_rate, *, loop_region, max_bytes, storage)",
                     [](const Call& call) { return make_clip(call); });
    type.property("sample_rate", [](const Call& call) { return call.held<Clip>().sample_rate(); });
    type.property("frames", [](const Call& call) { return call.held<Clip>().frames(); });
    type.property("channels", [](const Call& call) { return call.held<Clip>().channels(); });
    type.property("storage", [](const Call& call) { return call.held<Clip>().storage(); });
    type.property("nbytes", [](const Call& call) { return call.held<Clip>().nbytes(); });
    type.property("samples", [](const Call& call) { return samples_to_js(call.held<Clip>()); });
    type.property("loop_region", [](const Call& call) {
        const std::optional<LoopRegion> region = call.held<Clip>().loop_region();
        return region ? to_js(std::array{region->start, region->end}) : Value{kNull};
    });
}

void bind_curve_and_cone() {
    const Class curve("Curve");
    curve.constructor("(points)",
                      [](const Call& call) { return Curve(read_numbers<Curve::Point, float>(call["points"])); });
    curve.property("points", [](const Call& call) {
        return list_of(call.held<Curve>().points(), [](Curve::Point point) { return std::array{point.x, point.y}; });
    });

    const Class cone("Cone");
    cone.constructor("(inner_angle, outer_angle, outer_gain)", [](const Call& call) {
        return Cone(as<float>(call["inner_angle"]), as<float>(call["outer_angle"]), as<float>(call["outer_gain"]));
    });
    cone.property("inner_angle", [](const Call& call) { return call.held<Cone>().inner_angle(); });
    cone.property("outer_angle", [](const Call& call) { return call.held<Cone>().outer_angle(); });
    cone.property("outer_gain", [](const Call& call) { return call.held<Cone>().outer_gain(); });
}

template <class Def>
Def read_distances(const Call& call) {
    Def def;
    read(call["min_distance"], def.min_distance);
    read(call["max_distance"], def.max_distance);
    read(call["factor"], def.factor);
    if constexpr (std::is_same_v<Def, RolloffDef>) read(call["silent_at"], def.silent_at);
    return def;
}

void bind_rolloff() {
    const Class type("Rolloff");
    type.function("inverse(min_distance, max_distance, factor, silent_at)",
                  [](const Call& call) { return Rolloff::inverse(read_distances<RolloffDef>(call)); });
    type.function("exponential(min_distance, max_distance, factor, silent_at)",
                  [](const Call& call) { return Rolloff::exponential(read_distances<RolloffDef>(call)); });
    type.function("linear(min_distance, max_distance, factor)",
                  [](const Call& call) { return Rolloff::linear(read_distances<LinearRolloffDef>(call)); });
    type.function("custom(curve, min_distance)", [](const Call& call) {
        return Rolloff::custom(as<Curve>(call["curve"]), as(call["min_distance"], RolloffDef{}.min_distance));
    });
    type.function("none(min_distance)",
                  [](const Call& call) { return Rolloff::none(as(call["min_distance"], RolloffDef{}.min_distance)); });
    type.property("model", [](const Call& call) { return call.held<Rolloff>().model(); });
    type.property("min_distance", [](const Call& call) { return call.held<Rolloff>().min_distance(); });
    type.property("max_distance", [](const Call& call) { return call.held<Rolloff>().max_distance(); });
    type.property("factor", [](const Call& call) { return call.held<Rolloff>().factor(); });
    type.property("silent_at", [](const Call& call) { return call.held<Rolloff>().silent_at(); });
    type.property("curve", [](const Call& call) { return call.held<Rolloff>().curve(); });
    type.method("gain(distances, *, isa)", [](const Call& call) {
        const std::vector<float> distances = read_numbers<float>(call["distances"]);
        std::vector<float> gains(distances.size());
        call.held<Rolloff>().gain(distances, gains, as<std::optional<Isa>>(call["isa"]));
        return Value{js::make_floats(gains.data(), gains.size())};
    });
}

void bind_screen() {
    const Class type("Screen");
    type.constructor("(listener_height)", [](const Call& call) { return Screen(as<double>(call["listener_height"])); });
    type.property("listener_height", [](const Call& call) { return call.held<Screen>().listener_height(); });
    type.method("position(x, y)", [](const Call& call) {
        return call.held<Screen>().position(as<double>(call["x"]), as<double>(call["y"]));
    });
    type.method("listener_position(x, y)", [](const Call& call) {
        return call.held<Screen>().listener_position(as<double>(call["x"]), as<double>(call["y"]));
    });
    type.method("vector(x, y)", [](const Call& call) {
        return call.held<Screen>().vector(as<float>(call["x"]), as<float>(call["y"]));
    });
    type.method("distance(on_screen)",
                [](const Call& call) { return call.held<Screen>().distance(as<double>(call["on_screen"])); });
}

void bind_swarm_grid() {
    const Class type("SwarmGrid");
    type.constructor("(chunk_size, *, max_chunks)", [](const Call& call) {
        SwarmGridDef def;
        read(call["chunk_size"], def.chunk_size);
        read(call["max_chunks"], def.max_chunks);
        return Value{js::make_owner("SwarmGrid", new Boxed<SwarmGrid>(def), nullptr)};
    });
    type.method("add(position, weight)", [](const Call& call) {
        return call.held<SwarmGrid>().add(as<Position>(call["position"]), as(call["weight"], 1.0f));
    });
    type.method("clear()", [](const Call& call) { call.held<SwarmGrid>().clear(); });
    type.property("positions", [](const Call& call) { return call.held<SwarmGrid>().positions(); });
    type.property("weights", [](const Call& call) { return call.held<SwarmGrid>().weights(); });
}

}  // namespace

void bind_definitions() {
    bind_clip();
    bind_curve_and_cone();
    bind_rolloff();
    bind_screen();
    bind_swarm_grid();
}

}  // namespace earful::web
