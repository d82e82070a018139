// What the parts of the extension module share.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <cstddef>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <utility>

#include "earful/engine.hpp"

namespace earful::python {

namespace py = pybind11;
using namespace py::literals;

void bind_definitions(py::module_& module);
void bind_sources(py::module_& module);
void bind_backends(py::module_& module);
void bind_effect(py::module_& module);
void bind_hrtf(py::module_& module);
void bind_sofa(py::module_& module);
void bind_engine(py::module_& module);
void bind_effects(py::module_& module);
void bind_files(py::module_& module);
void bind_banks(py::module_& module);
void bind_speakers(py::module_& module);
void bind_hearing(py::module_& module);
void bind_rooms(py::module_& module);

// ---- The interpreter

/// Releases the GIL for a scope. Unlike pybind11's guard, it lets the interpreter exit under a daemon thread.
class WithoutGil {
public:
    WithoutGil() noexcept : state_(PyEval_SaveThread()) {}
    ~WithoutGil();
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;

private:
    PyThreadState* state_;
};

/// Calls the user's code, with the same care at exit.
py::object call(py::handle function, const py::tuple& arguments);
/// Raises KeyboardInterrupt after Ctrl-C.
void check_signals();

/// Gives every function in a module, and in its classes, a one-line error for a mistyped keyword.
void explain_keywords(py::handle scope);
/// That error, for a function that reads its own keywords.
[[noreturn]] void raise_unknown_keyword(const std::string& function, py::handle keyword, const py::list& known);

/// Shows a class as `earful.Name`, refuses to pickle it until it has its own `__reduce__`, and refuses to use an
/// instance that was never constructed.
void publish(py::handle type);

template <class T, class... Options, class... Extras>
py::class_<T, Options...> public_class(py::module_& module, const char* name, const Extras&... extras) {
    py::class_<T, Options...> type(module, name, extras...);
    publish(type);
    return type;
}

/// An extra for a class whose `traverse(visit, arg)` lists the Python objects it holds, so that cycles are collected.
template <class T>
py::custom_type_setup collected() {
    return py::custom_type_setup([](PyHeapTypeObject* heap_type) {
        PyTypeObject& type = heap_type->ht_type;
        type.tp_flags |= Py_TPFLAGS_HAVE_GC;
        type.tp_traverse = [](PyObject* self, visitproc visit, void* arg) {
            Py_VISIT(Py_TYPE(self));
            return py::detail::is_holder_constructed(self) ? py::handle(self).cast<T&>().traverse(visit, arg) : 0;
        };
        if constexpr (requires(T & value) { value.break_cycles(); }) {
            type.tp_clear = [](PyObject* self) {
                if (py::detail::is_holder_constructed(self)) py::handle(self).cast<T&>().break_cycles();
                return 0;
            };
        }
    });
}

// ---- Arrays

/// Contiguous and aligned: a copy if the original was not.
template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast | py::detail::npy_api::NPY_ARRAY_ALIGNED_>;

/// Any array-like of real numbers, in its own type. Raises TypeError, naming the argument.
py::array to_numbers(py::handle value, const char* name);
/// "(2, 48000)"
std::string shape_text(const py::array& array);

struct Samples {
    Array<float> array;
    std::uint32_t channels = 1;

    [[nodiscard]] std::span<const float> interleaved() const {
        return {array.data(), static_cast<std::size_t>(array.size())};
    }
};

/// From (frames,) or (frames, channels). 8, 16 and 32-bit PCM is scaled to -1..1. Raises ValueError or TypeError.
Samples to_samples(py::handle samples, std::uint64_t max_bytes = UINT64_MAX,
                   ClipStorage storage = ClipStorage::float32);

/// Raises ValueError, naming the argument, if it does not fit.
std::uint32_t to_uint32(std::int64_t value, const char* name);
std::uint64_t to_uint64(std::int64_t value, const char* name);

// ---- The engine

/// The object behind `earful.Engine`. Whoever keeps `engine` must keep the Python object too: see EngineRef.
struct PyEngine {
    PyEngine(EngineConfig config, py::object python_backend);
    ~PyEngine();
    PyEngine(const PyEngine&) = delete;
    PyEngine& operator=(const PyEngine&) = delete;

    int traverse(visitproc visit, void* arg) const;
    void break_cycles();

    py::object backend = py::none();
    py::object provider = py::none();        ///< What `scene.occlusion.provider` reads.
    py::object batch_provider = py::none();  ///< Likewise.
    std::exception_ptr callback_error;       ///< The first that a provider or a backend raised in this update.
    std::recursive_timed_mutex scene_mutex;  ///< The GIL is not enough: a callback can lose it in mid-update.
    std::mutex render_mutex;
    Engine engine;
};

/// The right to use a scene. Hold the GIL too, as every update does.
class LockedScene {
public:
    explicit LockedScene(PyEngine& engine);
    Scene* operator->() const noexcept { return &scene_; }
    Scene& operator*() const noexcept { return scene_; }

private:
    std::unique_lock<std::recursive_timed_mutex> lock_;
    Scene& scene_;
};

/// Keeps an engine alive.
class EngineRef {
public:
    explicit EngineRef(PyEngine& engine)
        : object_(py::cast(&engine, py::return_value_policy::reference)), engine_(&engine) {}

    [[nodiscard]] PyEngine& owner() const noexcept { return *engine_; }
    [[nodiscard]] LockedScene scene() const { return LockedScene(*engine_); }
    int traverse(visitproc visit, void* arg) const { return visit(object_.ptr(), arg); }

private:
    py::object object_;
    PyEngine* engine_;
};

/// The object behind `earful.Scene`.
struct PyScene : EngineRef {
    using EngineRef::EngineRef;
};

/// Installs a C++ batch provider, which is called with the GIL held and must not own Python objects. `keeper` owns
/// what it points to: it is kept until the provider is replaced, and is what `scene.occlusion.batch_provider` reads.
void set_batch_provider(PyEngine& engine, Occlusion::BatchProvider provider, py::object keeper);

}  // namespace earful::python
