// The engine, and the functions with which link.js connects one to a worklet.
#include "binding.hpp"

namespace earful::web {
namespace {

EngineConfig read_config(const Call& call) {
    EngineConfig config;
    read(call["sample_rate"], config.sample_rate);
    read(call["layout"], config.layout);
    read(call["max_emitters"], config.max_emitters);
    read(call["max_voices"], config.max_voices);
    read(call["block_frames"], config.block_frames);
    read(call["resampler"], config.resampler);
    read(call["output_limiter"], config.output_limiter);
    read(call["isa"], config.isa);
    read(call["seed"], config.seed);
    read(call["limiter_ceiling"], config.limiter_ceiling);
    read(call["max_blends"], config.max_blends);
    read(call["start_frame"], config.start_frame);
    read(call["true_peak"], config.true_peak);
    read(call["max_overrides"], config.max_overrides);
    read(call["headphones"], config.headphones);
    read(call["hrtf"], config.hrtf);
    if (config.headphones && !config.hrtf) config.hrtf = builtin_head();
    config.max_streams = 0;
    return config;
}

Value render(const Call& call) {
    if (call.relay() != nullptr) {
        throw std::logic_error("this engine is mixed by its node; `new Engine()` makes one that renders by itself");
    }
    constexpr std::uint32_t kMostFrames = 1 << 25;  // times 8 channels of 4 bytes is half of the module's memory
    const auto frames = std::size_t(js::read_integer(call["frames"].ref, "frames", 0, kMostFrames));
    const std::size_t channels = call.engine().channels();
    std::vector<float> interleaved(frames * channels);
    std::vector<float> plane(frames);
    call.engine().render(interleaved);
    const Ref planes = js::make_list();
    for (std::size_t channel = 0; channel < channels; ++channel) {
        for (std::size_t i = 0; i < frames; ++i) plane[i] = interleaved[i * channels + channel];
        js::push(planes, js::make_floats(plane.data(), frames));
    }
    return {planes};
}

Value read_output_meters(const Call& call) {
    const Meters meters = call.relay() != nullptr ? call.relay()->read_meters() : call.engine().mixer().read_meters();
    const std::size_t channels = call.engine().channels();
    return record({{"peak", std::span(meters.peak).first(channels)},
                   {"rms", std::span(meters.rms).first(channels)},
                   {"frames", meters.frames},
                   {"render_seconds", meters.render_seconds},
                   {"longest_render_seconds", meters.longest_render_seconds},
                   {"load", meters.load}});
}

WebEngine& engine_argument(const Call& call) { return unbox<WebEngine>(call["engine"], "Engine"); }

void bind_link() {
    const Class type("Relay");
    type.function("open(engine)", [](const Call& call) {
        WebEngine& opened = engine_argument(call);
        opened.relay = std::make_unique<Relay>(opened.engine);
    });
    type.function("pack(engine)", [](const Call& call) {
        const Relay::Parcel parcel = engine_argument(call).relay->pack();
        return record({{"ranges", reinterpret_cast<std::uintptr_t>(parcel.ranges.data())},
                       {"count", parcel.ranges.size()},
                       {"mixer", reinterpret_cast<std::uintptr_t>(parcel.mixer)},
                       {"plan", reinterpret_cast<std::uintptr_t>(parcel.plan)}});
    });
    type.function("take_report(engine)", [](const Call& call) { engine_argument(call).relay->take_report(); });
    type.function("has_more(engine)", [](const Call& call) { return engine_argument(call).relay->has_more(); });
    type.function("send_ahead(engine, clip)",
                  [](const Call& call) { return engine_argument(call).relay->send_ahead(unbox<Clip>(call["clip"])); });
}

}  // namespace

void bind_engine() {
    const Class module("earful");
    module.function("available_isas()", [](const Call& /*call*/) { return available_isas(); });
    module.function("version()", [](const Call& /*call*/) { return EARFUL_VERSION; });
    module.function("pan_gains(azimuth, *, layout, spread, isa)", [](const Call& call) {
        PanOptions options;
        read(call["layout"], options.layout);
        read(call["spread"], options.spread);
        read(call["isa"], options.isa);
        const std::vector<float> azimuths = read_numbers<float>(call["azimuth"]);
        std::vector<float> gains(azimuths.size() * channel_count(options.layout));
        pan_gains(azimuths, gains, options);
        return Value{js::make_floats(gains.data(), gains.size())};
    });

    const Class type("Engine");
    type.constructor(
        "(*, sample_rate, layout, max_emitters, max_voices, block_frames, resampler, output_limiter, isa, seed, "
        "limiter_ceiling, max_blends, start_frame, true_peak, max_overrides, headphones, hrtf)",
        [](const Call& call) {
            return Value{js::make_owner("Engine", new Boxed<WebEngine>(read_config(call)), nullptr)};
        });
    type.property("scene", [](const Call& /*call*/) { return Value{js::make_handle("Scene", 1)}; });
    type.property("sample_rate", [](const Call& call) { return call.engine().sample_rate(); });
    type.property("layout", [](const Call& call) { return call.engine().config().layout; });
    type.property("channels", [](const Call& call) { return call.engine().channels(); });
    type.property("max_emitters", [](const Call& call) { return call.engine().config().max_emitters; });
    type.property("max_voices", [](const Call& call) { return call.engine().config().max_voices; });
    type.property("block_frames", [](const Call& call) { return call.engine().config().block_frames; });
    type.property("resampler", [](const Call& call) { return call.engine().config().resampler; });
    type.property("hrtf", [](const Call& call) { return call.engine().config().hrtf; });
    type.property("isa", [](const Call& call) { return call.engine().isa(); });
    type.property("latency_frames", [](const Call& call) { return call.engine().latency_frames(); });
    type.method("render(frames)", [](const Call& call) { return render(call); });
    type.method("read_meters()", [](const Call& call) { return read_output_meters(call); });
    bind_link();
}

}  // namespace earful::web
