#include <vector>

#include "handles.hpp"

namespace earful::python {

namespace {

constexpr std::array kCallNames{"start", "update", "stop"};
// What Scene.backend_failures shows for a `start` that raised.
constexpr int kRaisedCode = -1;

struct PyBackend {};

struct PySilentBackend : PyBackend {
    explicit PySilentBackend(std::size_t capacity) : recorder(capacity) {}
    int traverse(visitproc visit, void* arg) const { return engine ? engine->traverse(visit, arg) : 0; }

    SilentBackend recorder;
    std::weak_ptr<Backend> adapter;   // the recorded handles can belong to only one engine
    std::optional<EngineRef> engine;  // from the first start on
};

/// Passes the kernel's calls on to `engine.backend`.
class BackendAdapter final : public Backend {
public:
    BackendAdapter(PyEngine& engine, PySilentBackend* silent) : engine_(engine), silent_(silent) {}

    int start(std::uint64_t id, const Voice& voice, const VoiceStart& start) noexcept override {
        int code = kRaisedCode;
        pass_on([&] {
            const EngineRef owner(engine_);
            if (silent_ != nullptr) {
                silent_->engine = owner;
                code = silent_->recorder.start(id, voice, start);
                return;
            }
            const py::object clip = start.clip != nullptr ? py::cast(Clip(*start.clip)) : py::none();
            const py::object what = record_type("VoiceStart")(clip, start.offset_frames, start.loop);
            const py::object result =
                call(engine_.backend.attr("start"), py::make_tuple(id, from_voice(owner, voice), what));
            py::detail::make_caster<std::optional<int>> number;
            if (!number.load(result, false))
                throw py::type_error("a backend's start must return None or an error code");
            code = py::detail::cast_op<std::optional<int>>(number).value_or(0);
        });
        return code;
    }

    void update(std::uint64_t id, const Voice& voice) noexcept override {
        pass_on([&] {
            if (silent_ != nullptr) return silent_->recorder.update(id, voice);
            call(engine_.backend.attr("update"), py::make_tuple(id, from_voice(EngineRef(engine_), voice)));
        });
    }

    void stop(std::uint64_t id) noexcept override {
        pass_on([&] {
            if (silent_ != nullptr) return silent_->recorder.stop(id);
            call(engine_.backend.attr("stop"), py::make_tuple(id));
        });
    }

private:
    template <class Callback>
    void pass_on(const Callback& callback) noexcept {
        if (!engine_.backend.is_none()) guarded(engine_, callback);  // None once the engine is being collected
    }

    PyEngine& engine_;
    PySilentBackend* silent_;  // set if no subclass can have overridden its methods
};

Voice to_voice(PySilentBackend& backend, const py::object& voice) {
    if (!py::isinstance(voice, record_type("Voice"))) throw py::type_error("voice must be a Voice");
    if (!backend.engine) backend.engine = voice.attr("emitter").cast<PyEmitter>();
    const EngineRef& engine = *backend.engine;
    return {.emitter = to_handle<Emitter>(voice.attr("emitter"), engine, "voice.emitter"),
            .sound = to_handle<Sound>(voice.attr("sound"), engine, "voice.sound"),
            .gain = py::float_(voice.attr("gain")),
            .pan = py::float_(voice.attr("pan")),
            .pitch = py::float_(voice.attr("pitch")),
            .cutoff_hz = py::float_(voice.attr("cutoff_hz")),
            .high_pass_hz = py::float_(voice.attr("high_pass_hz")),
            .direction = to_vector(voice.attr("direction"), "voice.direction")};
}

py::list recorded_calls(const PySilentBackend& backend) {
    const std::vector copied(backend.recorder.calls().begin(), backend.recorder.calls().end());
    const py::object record = record_type("BackendCall");
    py::list calls;
    for (const SilentBackend::Call& made : copied) {
        const bool has_voice = made.kind != SilentBackend::Call::Kind::stop;
        const py::object voice = has_voice && backend.engine ? from_voice(*backend.engine, made.voice) : py::none();
        calls.append(record(from_enum(kCallNames, made.kind), made.id, voice, made.offset_frames, made.loop));
    }
    return calls;
}

void bind_silent_backend(py::module_& module) {
    auto type =
        public_class<PySilentBackend, PyBackend>(module, "SilentBackend", collected<PySilentBackend>(),
                                                 R"(Makes no sound and records every call, while time still passes.

For game tests, headless servers and "sound off". It serves one engine, keeps up to `capacity` calls until `clear`, and
only counts the rest.

>>> backend = earful.SilentBackend()
>>> scene = earful.Engine(backend=backend).scene
>>> step = scene.play(scene.add_sound(earful.Clip(np.ones(4800), 48000)))
>>> scene.update(1 / 60)
>>> [(call.kind, call.voice.emitter == step) for call in backend.calls()]
[('start', True)])");
    type.def(py::init([](std::int64_t capacity) {
                 return std::make_unique<PySilentBackend>(to_uint32(capacity, "capacity"));
             }),
             "capacity"_a = 65'536);
    type.def("calls", &recorded_calls, "A list of BackendCall, oldest first.");
    type.def_property_readonly(
        "dropped", [](const PySilentBackend& self) { return self.recorder.dropped(); }, "Calls that did not fit.");
    type.def(
        "clear", [](PySilentBackend& self) { self.recorder.clear(); }, "Forgets the calls.");
    type.def(
        "start",
        [](PySilentBackend& self, std::uint64_t id, const py::object& voice, const py::object& start) {
            return self.recorder.start(
                id, to_voice(self, voice),
                {.offset_frames = py::float_(start.attr("offset_frames")), .loop = py::bool_(start.attr("loop"))});
        },
        "id"_a, "voice"_a, "start"_a, "Records the call.");
    type.def(
        "update",
        [](PySilentBackend& self, std::uint64_t id, const py::object& voice) {
            self.recorder.update(id, to_voice(self, voice));
        },
        "id"_a, "voice"_a, "Records the call.");
    type.def(
        "stop", [](PySilentBackend& self, std::uint64_t id) { self.recorder.stop(id); }, "id"_a, "Records the call.");
    type.def("__repr__", [](const PySilentBackend& self) {
        return py::str("<SilentBackend: {} calls>").format(self.recorder.calls().size());
    });
}

}  // namespace

std::shared_ptr<Backend> adapt_backend(PyEngine& engine) {
    if (engine.backend.is_none()) return nullptr;
    if (!py::isinstance<PyBackend>(engine.backend)) throw py::type_error("backend must be a Backend or None");
    if (!py::isinstance<PySilentBackend>(engine.backend)) return std::make_shared<BackendAdapter>(engine, nullptr);

    auto& silent = engine.backend.cast<PySilentBackend&>();
    if (!silent.adapter.expired()) throw py::value_error("backend already serves another engine");
    const bool subclassed = !py::type::handle_of(engine.backend).is(py::type::of<PySilentBackend>());
    auto adapter = std::make_shared<BackendAdapter>(engine, subclassed ? nullptr : &silent);
    silent.adapter = adapter;
    return adapter;
}

void bind_backends(py::module_& module) {
    auto type = public_class<PyBackend>(module, "Backend", R"(Subclass this to let a scene drive another engine's mixer.

Its methods are called inside `Scene.update`, stops first, and by default do nothing. Voice ids are never reused, and
every voice that started gets one stop. What a method raises comes out of `update`, once that has finished.)");
    type.def(py::init<>());
    type.def(
        "start", [](PyBackend&, std::uint64_t, const py::object&, const py::object&) {}, "id"_a, "voice"_a, "start"_a,
        "Returns None or 0; or an error code, and then the emitter ends and `Scene.backend_failures` lists it.");
    type.def(
        "update", [](PyBackend&, std::uint64_t, const py::object&) {}, "id"_a, "voice"_a,
        "Called when gain, pan, pitch or cutoff has changed.");
    type.def(
        "stop", [](PyBackend&, std::uint64_t) {}, "id"_a, "Called when the voice ends or turns virtual.");
    bind_silent_backend(module);
}

}  // namespace earful::python
