if(NOT TARGET Boost::headers)
  find_package(Boost 1.74 CONFIG QUIET)
endif()
if(NOT TARGET Boost::headers)
  message(FATAL_ERROR "earful::hearing needs the headers of Boost 1.74 or later. "
    "Install them (Debian: apt install libboost-dev), or configure with -DEARFUL_HEARING=OFF.")
endif()

earful_library(hearing include
  src/attach.cpp
  src/field.cpp
  src/frontier.cpp
  src/index.cpp
  src/level.cpp
  src/obstacles.cpp
  src/pathfinder.cpp
  src/region.cpp
  src/ripple.cpp
  src/shape.cpp
  src/waiting.cpp)
# Boost is header-only and in no public header, so users of the installed library do not need it.
target_link_libraries(earful_hearing PUBLIC earful::kernel PRIVATE $<BUILD_INTERFACE:Boost::headers>)
target_compile_definitions(earful_hearing PRIVATE BOOST_ALLOW_DEPRECATED_HEADERS)
# Before 1.81, Boost does not know that libc++ has dropped std::unary_function.
target_compile_definitions(earful_hearing PRIVATE $<$<CXX_COMPILER_ID:Clang,AppleClang>:BOOST_NO_CXX98_FUNCTION_BASE=>)
