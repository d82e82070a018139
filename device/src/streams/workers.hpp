// The threads that all file streams share. The scene makes no system call, so it cannot wake one: a single watcher
// looks at every stream, and wakes a worker only when there is something to decode.
#pragma once

#include <memory>

#include "feeder.hpp"

namespace earful::detail {

/// Keeps its ring full until it is closed. Throws std::system_error if the watcher cannot be started.
void keep_fed(std::shared_ptr<Feeder> feeder);

}  // namespace earful::detail
