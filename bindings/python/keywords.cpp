// pybind11 answers a mistyped keyword with every signature. This swaps that for one line, in every function at once.
#include "convert.hpp"

namespace earful::python {

namespace {

using Dispatcher = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*);
// All of pybind11's functions go through this one.
Dispatcher pybind11_dispatcher = nullptr;

std::string title_of(const py::detail::function_record& function) {
    if (!py::isinstance<py::type>(function.scope)) return function.name;
    const std::string type = py::str(function.scope.attr("__name__"));
    return function.is_constructor ? type : type + "." + function.name;
}

/// Raises TypeError for the first keyword that no overload has.
void require_known(const py::detail::function_record& function, py::handle keywords) {
    py::list known;
    for (const auto* overload = &function; overload != nullptr; overload = overload->next) {
        if (overload->has_kwargs) return;
        for (const auto& argument : overload->args) {
            if (argument.name != nullptr) known.append(argument.name);
        }
    }
    for (const py::handle keyword : keywords) {
        if (!known.contains(keyword)) raise_unknown_keyword(title_of(function), keyword, known);
    }
}

PyObject* dispatch_and_explain(PyObject* record, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
    PyObject* result = pybind11_dispatcher(record, arguments, count, keywords);
    if (result != nullptr || keywords == nullptr || PyErr_ExceptionMatches(PyExc_TypeError) == 0) return result;
    py::error_already_set original;
    try {
        require_known(*py::detail::function_record_ptr_from_PyObject(record), keywords);
        original.restore();
    } catch (py::error_already_set& better) {
        better.restore();
    }
    return nullptr;
}

}  // namespace

void raise_unknown_keyword(const std::string& function, py::handle keyword, const py::list& known) {
    py::set_error(PyExc_TypeError,
                  py::module_::import("earful._keywords").attr("unknown_keyword")(function, keyword, known));
    throw py::error_already_set();
}

void explain_keywords(py::handle scope) {
    for (const py::handle member : scope.attr("__dict__").attr("values")()) {
        if (py::isinstance<py::type>(member) || py::isinstance<py::module_>(member)) {
            explain_keywords(member);
            continue;
        }
        const py::object function = py::getattr(member, "__func__", member);
        if (!PyCFunction_Check(function.ptr())) continue;
        const auto* native = reinterpret_cast<PyCFunctionObject*>(function.ptr());
        const bool ours = native->m_self != nullptr && py::detail::function_record_ptr_from_PyObject(native->m_self);
        if (!ours || native->m_ml->ml_flags != (METH_FASTCALL | METH_KEYWORDS)) continue;
        const auto dispatcher = reinterpret_cast<Dispatcher>(reinterpret_cast<void (*)()>(native->m_ml->ml_meth));
        if (dispatcher == &dispatch_and_explain) continue;
        pybind11_dispatcher = dispatcher;
        native->m_ml->ml_meth = reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(&dispatch_and_explain));
    }
}

}  // namespace earful::python
