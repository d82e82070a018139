#include <algorithm>
#include <chrono>
#include <cmath>

#include "graph.hpp"
#include "handles.hpp"

namespace earful::python {

namespace {

constexpr std::array kResamplerNames{"linear", "cubic", "sinc"};

// Taking the GIL back can cost 5 ms beside a busy thread, so a render does it this seldom, to look for Ctrl-C.
constexpr std::chrono::milliseconds kBetweenSignalChecks{50};
constexpr std::size_t kFramesBetweenClockReads = 1'024;

EngineConfig with_backend(EngineConfig config, PyEngine& engine) {
    config.backend = adapt_backend(engine);
    return config;
}

/// Fills an array from its start, without the GIL.
class OfflineRender {
public:
    OfflineRender(PyEngine& engine, Array<float>& out, const py::object& progress)
        : engine_(engine), samples_(writable_elements(out)), progress_(py::none()) {
        if (PyCallable_Check(progress.ptr()) != 0) {
            progress_ = progress;
        } else if (py::bool_(progress)) {
            progress_ = helper("ProgressBar")();
        }
    }

    /// From here on it fills an array, as long as the mix, for each bus.
    py::dict record_stems(const py::iterable& buses, const py::object& blank) {
        const EngineRef engine(engine_);
        std::vector<Bus> handles;
        for (const py::handle bus : buses) handles.push_back(to_handle<Bus>(bus, engine, "a stem's bus"));
        if (!handles.empty()) {
            const LockedScene locked = engine.scene();
            recorder_.emplace(engine_.engine, handles);
        }
        py::dict stems;
        for (const Bus bus : handles) {
            Array<float> stem(py::module_::import("numpy").attr("empty_like")(blank));
            stems_.push_back(writable_elements(stem));
            stems[py::cast(PyBus(engine, bus))] = stem;
        }
        return stems;
    }

    /// Raises RuntimeError if speakers have the mixer, even when there is nothing to render.
    void advance_to(std::size_t frame) {
        const std::size_t end = frame * engine_.engine.channels();
        do {
            render_for_a_while(end);
            check_signals();
            if (done_ > 0 && !progress_.is_none()) {
                call(progress_, py::make_tuple(static_cast<double>(done_) / static_cast<double>(samples_.size())));
            }
        } while (done_ < end);
    }

private:
    void render_for_a_while(std::size_t end) {
        const WithoutGil released;
        const std::scoped_lock turn(engine_.render_mutex);
        const auto deadline = std::chrono::steady_clock::now() + kBetweenSignalChecks;
        do {
            const std::size_t count = std::min(end - done_, kFramesBetweenClockReads * engine_.engine.channels());
            if (recorder_) {
                std::vector<std::span<float>> parts;
                for (const std::span<float> stem : stems_) parts.push_back(stem.subspan(done_, count));
                recorder_->render(samples_.subspan(done_, count), parts);
            } else {
                engine_.engine.render(samples_.subspan(done_, count));
            }
            done_ += count;
        } while (done_ < end && std::chrono::steady_clock::now() < deadline);
    }

    PyEngine& engine_;
    std::span<float> samples_;
    py::object progress_;
    std::size_t done_ = 0;
    std::optional<StemRecorder> recorder_;
    std::vector<std::span<float>> stems_;
};

Array<float> output_array(const Engine& engine, std::uint64_t frames, const py::object& out) {
    const py::tuple shape = py::make_tuple(frames, engine.channels());
    if (out.is_none()) return {py::module_::import("numpy").attr("empty")(shape, "float32")};
    if (!py::isinstance<py::array_t<float>>(out)) throw py::type_error("out must be a float32 array");
    if (!shape.equal(out.attr("shape"))) {
        throw py::value_error(py::str("out must have shape {}, not {}").format(shape, out.attr("shape")));
    }
    if (!py::bool_(out.attr("flags").attr("carray"))) {
        throw py::value_error("out must be C-contiguous, aligned and writable");
    }
    return py::reinterpret_borrow<Array<float>>(out);
}

Array<float> render(PyEngine& self, std::int64_t frames, const py::object& out, const py::object& progress) {
    Array<float> samples = output_array(self.engine, to_uint64(frames, "frames"), out);
    OfflineRender(self, samples, progress).advance_to(static_cast<std::size_t>(frames));
    return samples;
}

// Engine::run's loop, taken apart because the update needs the GIL and the render must not hold it.
std::pair<Array<float>, py::dict> run_stems(PyEngine& self, double seconds, const py::iterable& buses,
                                            const py::object& on_frame, double update_rate,
                                            const py::object& progress) {
    const double rate = self.engine.sample_rate();
    if (!(seconds >= 0 && seconds <= 1e12)) throw py::value_error("seconds must be finite and not negative");
    if (!(update_rate > 0 && update_rate <= rate)) {
        throw py::value_error("update_rate must be above 0, and at most the sample rate");
    }
    if (!on_frame.is_none() && PyCallable_Check(on_frame.ptr()) == 0) {
        throw py::type_error("on_frame must be callable or None");
    }

    const double frames = std::round(seconds * rate);
    Array<float> samples = output_array(self.engine, static_cast<std::uint64_t>(frames), py::none());
    OfflineRender rendering(self, samples, progress);
    rendering.advance_to(0);  // before any update, in case it raises
    const py::dict stems = rendering.record_stems(buses, samples);
    const EngineRef engine(self);
    double done = 0;
    for (std::uint64_t step = 0; done < frames; ++step) {
        if (!on_frame.is_none()) call(on_frame, py::make_tuple(static_cast<double>(step) / update_rate));
        update_scene(engine, 1 / update_rate);
        done = std::min(frames, std::round(static_cast<double>(step + 1) * rate / update_rate));
        rendering.advance_to(static_cast<std::size_t>(done));
    }
    return {samples, stems};
}

Array<float> run(PyEngine& self, double seconds, const py::object& on_frame, double update_rate,
                 const py::object& progress) {
    return run_stems(self, seconds, py::tuple(), on_frame, update_rate, progress).first;
}

py::object read_meters(PyEngine& self) {
    const Meters meters = self.engine.mixer().read_meters();
    const py::slice used(0, self.engine.channels(), 1);
    return record_type("Meters")(py::tuple(py::cast(meters.peak)[used]), py::tuple(py::cast(meters.rms)[used]),
                                 meters.frames, meters.render_seconds, meters.longest_render_seconds, meters.load);
}

std::unique_ptr<PyEngine> make_engine(std::int64_t sample_rate, const std::string& layout, std::int64_t max_emitters,
                                      std::int64_t max_voices, std::int64_t block_frames, const std::string& resampler,
                                      bool output_limiter, const std::optional<std::string>& isa, std::uint64_t seed,
                                      float limiter_ceiling, std::int64_t max_streams, std::int64_t max_blends,
                                      std::int64_t start_frame, const py::object& backend, bool true_peak,
                                      std::int64_t max_overrides, bool headphones, const std::optional<Hrtf>& hrtf) {
    return std::make_unique<PyEngine>(
        EngineConfig{.sample_rate = to_uint32(sample_rate, "sample_rate"),
                     .layout = to_enum<Layout>(kLayoutNames, layout, "layout"),
                     .max_emitters = to_uint32(max_emitters, "max_emitters"),
                     .max_voices = to_uint32(max_voices, "max_voices"),
                     .block_frames = to_uint32(block_frames, "block_frames"),
                     .resampler = to_enum<Resampler>(kResamplerNames, resampler, "resampler"),
                     .output_limiter = output_limiter,
                     .isa = to_isa(isa),
                     .seed = seed,
                     .limiter_ceiling = limiter_ceiling,
                     .max_streams = to_uint32(max_streams, "max_streams"),
                     .max_blends = to_uint32(max_blends, "max_blends"),
                     .start_frame = to_uint64(start_frame, "start_frame"),
                     .true_peak = true_peak,
                     .max_overrides = to_uint32(max_overrides, "max_overrides"),
                     .headphones = headphones,
                     .hrtf = hrtf},
        backend);
}

void bind_engine_settings(py::class_<PyEngine>& type) {
    const auto count = [&](const char* name, std::uint32_t EngineConfig::*field, const char* doc) {
        type.def_property_readonly(
            name, [field](const PyEngine& self) { return self.engine.config().*field; }, doc);
    };
    count("sample_rate", &EngineConfig::sample_rate, "In hertz.");
    count("max_emitters", &EngineConfig::max_emitters, "How many sounds can be playing, heard or not.");
    count("max_voices", &EngineConfig::max_voices, "How many of them are mixed.");
    count("block_frames", &EngineConfig::block_frames, "The mixer's step; changes take effect between blocks.");
    type.def_property_readonly(
        "layout", [](const PyEngine& self) { return name(self.engine.config().layout); }, "Of the speakers.");
    type.def_property_readonly(
        "channels", [](const PyEngine& self) { return self.engine.channels(); }, "Of the output, in WAV order.");
    type.def_property_readonly(
        "resampler", [](const PyEngine& self) { return from_enum(kResamplerNames, self.engine.config().resampler); },
        "What plays clips at another rate or pitch.");
    type.def_property_readonly(
        "isa", [](const PyEngine& self) { return name(self.engine.isa()); }, "The instruction set in use.");
    type.def_property_readonly(
        "latency_frames", [](const PyEngine& self) { return self.engine.latency_frames(); },
        "By how much the output lags the clock: the limiter's look-ahead, or 0.");
    type.def_property_readonly(
        "hrtf", [](const PyEngine& self) { return self.engine.config().hrtf; },
        "The head; None if the engine was made with neither `headphones` nor `hrtf`.");
    type.def_readonly("backend", &PyEngine::backend, "None when earful's own mixer plays.");
}

}  // namespace

PyEngine::PyEngine(EngineConfig config, py::object python_backend)
    : backend(std::move(python_backend)), engine(with_backend(std::move(config), *this)) {}

PyEngine::~PyEngine() { backend = py::none(); }

int PyEngine::traverse(visitproc visit, void* arg) const {
    Py_VISIT(backend.ptr());
    Py_VISIT(provider.ptr());
    Py_VISIT(batch_provider.ptr());
    return 0;
}

void PyEngine::break_cycles() {
    set_batch_provider(*this, nullptr, py::none());
    backend = py::none();
}

void bind_engine(py::module_& module) {
    bind_handles(module);
    bind_occlusion(module);
    bind_scene(module);
    bind_graph(module);

    auto type = public_class<PyEngine>(module, "Engine", collected<PyEngine>(), R"(A scene and the mixer that plays it.

layout: "mono", "stereo", "quad", "5.1" or "7.1".
max_emitters, max_voices: how many sounds can be playing, and how many of those are mixed.
resampler: "linear", "cubic" or "sinc" (band-limited).
output_limiter: keeps every sample within `limiter_ceiling` (linear), at the cost of `latency_frames`.
isa: one of `available_isas()`; None is the fastest.
seed: of the sounds' variation.
start_frame: what the clock reads at first.
backend: a Backend to drive in place of the mixer.
max_overrides: how many emitters can have their own bus, pan, spread, distance scale, filters or trim.
true_peak: the output limiter also holds the peaks between samples.
headphones: starts with binaural sound, which `scene.headphones` then switches. Stereo only.
hrtf: the head; None is the built-in one. With a head and no `headphones`, the engine starts on speakers.

>>> engine = earful.Engine()
>>> hum = engine.scene.add_sound(earful.Clip([1.0], 48000), loop=True)
>>> emitter = engine.scene.play(hum, (2, 0, 0))  # 2 m to the right
>>> [round(abs(float(level)), 3) for level in engine.run(0.1)[-1]]
[0.0, 0.5])");
    type.def(py::init(&make_engine), py::kw_only(), "sample_rate"_a = 48'000, "layout"_a = "stereo",
             "max_emitters"_a = 4'096, "max_voices"_a = 64, "block_frames"_a = 128, "resampler"_a = "sinc",
             "output_limiter"_a = false, "isa"_a = py::none(), "seed"_a = 0, "limiter_ceiling"_a = 1,
             "max_streams"_a = 64, "max_blends"_a = 1'024, "start_frame"_a = 0, "backend"_a = py::none(),
             "true_peak"_a = false, "max_overrides"_a = 16'384, "headphones"_a = false, "hrtf"_a = py::none());
    bind_engine_settings(type);
    type.def_property_readonly(
        "scene", [](PyEngine& self) { return PyScene(self); }, "What is to be heard.");
    type.def("render", &render, "frames"_a, py::kw_only(), "out"_a = py::none(), "progress"_a = false,
             R"(Mixes the next frames of what the last `scene.update` decided: float32, (frames, channels).

It fills `out`, if given. `progress` is True for a bar, or a function that takes the share done. Other threads run
meanwhile, and Ctrl-C stops it. Raises RuntimeError while Speakers have the engine.)");
    type.def("run", &run, "seconds"_a, "on_frame"_a = py::none(), py::kw_only(), "update_rate"_a = 60,
             "progress"_a = false, R"(An offline game loop, which returns its audio as `render` does.

`update_rate` times a second it calls on_frame(seconds since this call), updates the scene, and renders.)");
    type.def("run_stems", &run_stems, "seconds"_a, "buses"_a, "on_frame"_a = py::none(), py::kw_only(),
             "update_rate"_a = 60, "progress"_a = false,
             "As `run`, and returns (mix, {bus: audio}): each bus's output after its effects and its own gain.");
    type.def("read_meters", &read_meters, "Meters: the output's levels and the time it took, since the last reading.");
    type.def("__repr__", [](const py::object& self) {
        return py::str("<Engine: {0.layout} at {0.sample_rate} Hz, {0.max_voices} voices, {0.resampler}, {0.isa}>")
            .format(self);
    });
}

}  // namespace earful::python
