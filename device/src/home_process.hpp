#pragma once

#ifndef _WIN32
#include <unistd.h>
#endif

namespace earful::detail {

/// The process that made an object. A forked child gets a copy of the object but none of its threads, and would wait
/// for them for ever if it closed or destroyed that copy. So there the copy is leaked.
class HomeProcess {
public:
#ifdef _WIN32
    [[nodiscard]] bool is_current() const noexcept { return true; }
#else
    [[nodiscard]] bool is_current() const noexcept { return getpid() == id_; }

private:
    pid_t id_ = getpid();
#endif
};

}  // namespace earful::detail
