#pragma once

#include <vector>

#include "handles.hpp"

namespace earful::python {

/// From a list of effects. Raises TypeError or ValueError.
Effects to_effects(py::handle effects, const EngineRef& engine);
/// From {bus: gain}; None is no sends.
std::vector<Send> to_sends(py::handle sends, const EngineRef& engine);

/// Adds to Bus, Emitter and Scene, so it comes after them.
void bind_graph(py::module_& module);

}  // namespace earful::python
