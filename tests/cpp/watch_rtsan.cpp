#include <cstdlib>

#include "watch.hpp"

namespace earful::test {
namespace {

bool run_nonblocking(const std::function<bool()>& body) noexcept [[clang::nonblocking]] { return body(); }

}  // namespace

void watch_and_exit(const std::function<bool()>& body) { std::_Exit(run_nonblocking(body) ? 0 : 1); }

}  // namespace earful::test
