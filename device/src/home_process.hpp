#pragma once

#ifndef _WIN32
#include <unistd.h>
#endif

namespace earful::detail {

/// The process that made an object. A forked child gets a copy of the object but none of its threads, and would wait
/// for them for ever if it closed or destroyed that copy. So there the copy is leaked.
class HomeProcess {
public:
    [[nodiscard]] bool is_current() const noexcept { return current() == id_; }

private:
#ifdef _WIN32
    static int current() noexcept { return 0; }  // it has no fork
#else
    static int current() noexcept { return getpid(); }
#endif

    int id_ = current();
};

}  // namespace earful::detail
