// Watches code for what an audio thread must not do. A trap and RealtimeSanitizer each provide this.
#pragma once

#include <functional>

namespace earful::test {

/// Runs `body` and ends the process: with 0 if it returns true, or with a message at its first allocation, free, lock
/// or system call. For a death test.
[[noreturn]] void watch_and_exit(const std::function<bool()>& body);

/// Blocks that malloc has given out and not had back. The trap alone has this.
long live_heap_blocks();

}  // namespace earful::test
