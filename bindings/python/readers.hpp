#pragma once

#include "bindings.hpp"
#include "earful/files.hpp"

namespace earful::python {

/// For an object with `read` and `seek`. Its callbacks may be called and destroyed on any thread, without the GIL.
Reader to_reader(const py::object& file);
/// Sees to it that no worker enters the interpreter once that begins to exit.
void bind_readers();

}  // namespace earful::python
