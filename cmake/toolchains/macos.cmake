# Compiles for macOS on Debian, and links nothing. It takes clang 20 or later, and in EARFUL_ZIG the folder of PyPI's
# ziglang 0.15, for its copies of the headers of macOS and libc++.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES EARFUL_ZIG)
set(CMAKE_C_COMPILER_TARGET arm64-apple-macos)
set(CMAKE_CXX_COMPILER_TARGET arm64-apple-macos)
set(CMAKE_AR /usr/lib/llvm-14/bin/llvm-libtool-darwin CACHE FILEPATH "")
set(CMAKE_INSTALL_NAME_TOOL /usr/lib/llvm-14/bin/llvm-install-name-tool CACHE FILEPATH "")
set(CMAKE_C_CREATE_STATIC_LIBRARY "<CMAKE_AR> -static -no_warning_for_no_symbols -o <TARGET> <OBJECTS>")
set(CMAKE_CXX_CREATE_STATIC_LIBRARY ${CMAKE_C_CREATE_STATIC_LIBRARY})
if(NOT EXISTS ${EARFUL_ZIG}/lib/libcxx)
  message(FATAL_ERROR "Set EARFUL_ZIG to the folder of the Python package ziglang")
endif()

# zig ships libc++ unconfigured. Availability is on, as Apple has it, so that what the oldest macOS lacks is an error.
set(libcxx ABI_VERSION=1 ABI_NAMESPACE=__1 PSTL_BACKEND_SERIAL HARDENING_MODE_DEFAULT=_LIBCPP_HARDENING_MODE_NONE
  HAS_VENDOR_AVAILABILITY_ANNOTATIONS HAS_THREADS HAS_MONOTONIC_CLOCK HAS_TERMINAL HAS_FILESYSTEM HAS_RANDOM_DEVICE
  HAS_LOCALIZATION HAS_UNICODE HAS_WIDE_CHARACTERS)
list(JOIN libcxx " -D_LIBCPP_" libcxx)
set(CMAKE_OSX_SYSROOT ${EARFUL_ZIG}/lib/libc/include/any-macos-any)
set(lipo "--start-no-unused-arguments -fuse-lipo=llvm-lipo --end-no-unused-arguments -B/usr/lib/llvm-14/bin")
set(CMAKE_C_FLAGS_INIT "--no-default-config ${lipo} -nostdlibinc -idirafter ${CMAKE_OSX_SYSROOT}")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -isystem ${EARFUL_ZIG}/lib/libcxx/include -D_LIBCPP_${libcxx}")

include(${CMAKE_CURRENT_LIST_DIR}/host-xsimd.cmake)
set(CMAKE_PROJECT_earful_INCLUDE ${CMAKE_CURRENT_LIST_DIR}/host-headers.cmake)
