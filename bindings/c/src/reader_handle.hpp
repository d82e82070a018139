#pragma once

#include "earful/c/files.h"
#include "earful/files.hpp"

namespace earful::c {

/// Owns the game's reader from here on, and closes it even if this throws.
Reader adopt_reader(const earful_reader* reader);

}  // namespace earful::c
