// In Python a handle knows its engine: it keeps it alive, and no other engine will take it.
#pragma once

#include "convert.hpp"

namespace earful::python {

template <class H>
struct Owned : EngineRef {
    Owned(const EngineRef& engine, H value) : EngineRef(engine), handle(value) {}

    /// Raises ValueError, naming the argument, if it belongs to another engine.
    [[nodiscard]] H in(const EngineRef& engine, const char* name) const {
        if (&engine.owner() != &owner()) throw py::value_error(std::string(name) + " belongs to another engine");
        return handle;
    }

    H handle;
};

using PySound = Owned<Sound>;
using PyBus = Owned<Bus>;
using PyEmitter = Owned<Emitter>;

struct PySwarm : PyEmitter {
    using PyEmitter::PyEmitter;
};

struct PyOcclusion : EngineRef {
    using EngineRef::EngineRef;
};

/// The same for a handle inside a record, where pybind11 has not checked the type.
template <class H>
H to_handle(py::handle value, const EngineRef& engine, const char* name) {
    if (!py::isinstance<Owned<H>>(value)) {
        throw py::type_error(
            py::str("{} must be of type {}, not {}")
                .format(name, py::type::of<Owned<H>>().attr("__name__"), py::type::handle_of(value).attr("__name__")));
    }
    return value.cast<const Owned<H>&>().in(engine, name);
}

/// Raises ValueError for a bad value and RuntimeError for re-entry, if one was refused since the count was `before`.
void raise_refusal(const Scene& scene, std::uint64_t before);

/// Makes a per-frame call under the scene's lock.
template <class Call>
auto checked(const EngineRef& engine, const Call& per_frame_call) {
    const LockedScene scene = engine.scene();
    const std::uint64_t before = scene->stats().refused;
    const auto result = per_frame_call(*scene);
    if (!result) raise_refusal(*scene, before);
    return result;
}

/// Runs a provider or a backend, and keeps what it raises for the end of the update. False if it raised.
template <class Callback>
bool guarded(PyEngine& engine, const Callback& callback) noexcept {
    try {
        callback();
        return true;
    } catch (const std::exception&) {
        if (!engine.callback_error) engine.callback_error = std::current_exception();
        return false;
    }
}

/// Scene::update, then what Python adds: the callbacks' exceptions, and letting go of removed sounds.
void update_scene(const EngineRef& engine, double dt);

py::object from_voice(const EngineRef& engine, const Voice& voice);
/// What the kernel calls for `engine.backend`; null if that is None.
std::shared_ptr<Backend> adapt_backend(PyEngine& engine);

/// An emitter that has ended has the defaults, and no gain.
EmitterSettings settings_of(const PyEmitter& emitter);
/// Raises TypeError or ValueError, naming `user_data`.
std::uint64_t to_user_data(py::handle value);

void bind_bus_controls(py::class_<PyBus>& type);
void bind_emitter_controls(py::class_<PyEmitter>& type);
void bind_scene_controls(py::class_<PyScene>& type);
void bind_handles(py::module_& module);
void bind_occlusion(py::module_& module);
void bind_sounds(py::class_<PyScene>& type);
void bind_headphones_switch(py::class_<PyScene>& type);
void bind_scene(py::module_& module);

}  // namespace earful::python
