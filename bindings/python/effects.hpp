#pragma once

#include "earful/effect.hpp"
#include "handles.hpp"

namespace earful::python {

/// Raises ValueError if its side chain is a bus of another engine.
void require_own_effect(const Effect& effect, const EngineRef& engine);

}  // namespace earful::python
