// Living with the interpreter: its lock, its signals and its exit.
#include <chrono>
#include <thread>

#include "convert.hpp"

namespace earful::python {

namespace {

// Before 3.14, Python ends a daemon thread that wants the GIL during exit by unwinding its stack. That would abort in
// a noexcept frame, and drop references without the GIL in any other. So the thread sleeps until the process ends.
[[noreturn]] void sleep_until_exit() {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

// A frame of its own, since the C library declares nothing that lets a noexcept caller catch the unwinding.
void take_gil(PyThreadState* state) {
    try {
        PyEval_RestoreThread(state);
    } catch (...) {
        sleep_until_exit();
    }
}

}  // namespace

WithoutGil::~WithoutGil() { take_gil(state_); }

py::object call(py::handle function, const py::tuple& arguments) {
    PyObject* result = nullptr;
    try {
        result = PyObject_CallObject(function.ptr(), arguments.ptr());
    } catch (...) {
        sleep_until_exit();
    }
    if (result == nullptr) throw py::error_already_set();
    return py::reinterpret_steal<py::object>(result);
}

void check_signals() {
    if (PyErr_CheckSignals() != 0) throw py::error_already_set();
}

void publish(py::handle type) {
    type.attr("__module__") = "earful";
    // Python's own fallback for the old protocols aborts inside pybind11.
    type.attr("__reduce__") = helper("refuse_pickling");
    // pybind11 calls this when a method meets an object that was never constructed, and would go on with raw memory.
    py::detail::get_type_info(reinterpret_cast<PyTypeObject*>(type.ptr()))->operator_new = [](std::size_t) -> void* {
        throw py::type_error("this object's __init__ has not run, or has failed");
    };
}

LockedScene::LockedScene(PyEngine& engine)
    : lock_(engine.scene_mutex, std::try_to_lock), scene_(engine.engine.scene()) {
    while (!lock_) {
        {
            const WithoutGil released;
            (void)lock_.try_lock_for(std::chrono::milliseconds(50));
        }
        check_signals();
    }
}

}  // namespace earful::python
