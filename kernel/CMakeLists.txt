# A parent project's own xsimd comes first.
if(TARGET xsimd::xsimd)
  set(xsimd_target xsimd::xsimd)
else()
  set(xsimd_target xsimd)
endif()
if(NOT TARGET ${xsimd_target})
  # xsimd's config rejects any major version but its own, so none is asked for.
  find_package(xsimd CONFIG QUIET)
  if(NOT xsimd_FOUND OR xsimd_VERSION VERSION_LESS 8.1)
    message(FATAL_ERROR "earful needs xsimd 8.1 or later. On Debian or Ubuntu, install libxsimd-dev.")
  endif()
endif()

earful_library(kernel include src/engine.cpp src/stem_taps.cpp)
foreach(folder assets base dsp handover head mixer scene simd)
  add_subdirectory(src/${folder})
endforeach()
target_include_directories(earful_kernel PRIVATE src)
# Only its headers: Debian's xsimd target also links xtl, which is neither needed nor found.
target_include_directories(earful_kernel SYSTEM PRIVATE $<TARGET_PROPERTY:${xsimd_target},INTERFACE_INCLUDE_DIRECTORIES>)
if(NOT MSVC)
  # Calls within the library need not go through the dynamic linker, and so can be inlined.
  target_compile_options(earful_kernel PRIVATE -fno-math-errno $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
endif()

include(CheckCXXSourceCompiles)
check_cxx_source_compiles(
  "#if !defined(__x86_64__) && !defined(_M_X64) || defined(_M_ARM64EC)\n#error\n#endif\nint main() {}" EARFUL_TARGETS_X86)
check_cxx_source_compiles("#if !defined(__aarch64__)\n#error\n#endif\nint main() {}" EARFUL_TARGETS_NEON)

# The vector units are optimised even in a debug build: inlining is what keeps their instructions out of shared symbols.
function(earful_vector_unit name)
  target_sources(earful_kernel PRIVATE src/simd/${name}.cpp)
  set_source_files_properties(src/simd/${name}.cpp PROPERTIES
    COMPILE_OPTIONS "$<$<NOT:$<BOOL:${MSVC}>>:-O2>;${ARGN}"
    COMPILE_DEFINITIONS NDEBUG
    SKIP_UNITY_BUILD_INCLUSION ON
    SKIP_PRECOMPILE_HEADERS ON)
endfunction()

if(APPLE)
  # One command may compile for both CPUs, and Xcode settles which only when it builds. Each unit is empty on the other.
  target_compile_options(earful_kernel PRIVATE -Wno-unused-command-line-argument
    "SHELL:-Xarch_x86_64 -DEARFUL_X86" "SHELL:-Xarch_arm64 -DEARFUL_NEON")
  earful_vector_unit(sse2)
  earful_vector_unit(avx2 -Xarch_x86_64 -mavx2 -Xarch_x86_64 -mfma)
  earful_vector_unit(neon)
elseif(EARFUL_TARGETS_X86)
  target_compile_definitions(earful_kernel PRIVATE EARFUL_X86)
  earful_vector_unit(sse2)
  if(MSVC)
    earful_vector_unit(avx2 /arch:AVX2 /D__FMA__)
  elseif(MINGW)
    # GCC does not align the Windows stack to 32 bytes, yet spills vectors as if it did.
    earful_vector_unit(avx2 -mavx2 -mfma $<$<CXX_COMPILER_ID:GNU>:-Wa$<COMMA>-muse-unaligned-vector-move>)
  else()
    earful_vector_unit(avx2 -mavx2 -mfma)
  endif()
elseif(EARFUL_TARGETS_NEON)
  target_compile_definitions(earful_kernel PRIVATE EARFUL_NEON)
  earful_vector_unit(neon)
elseif(EMSCRIPTEN OR CMAKE_SYSTEM_PROCESSOR MATCHES "^wasm")
  # WebAssembly cannot ask what it runs on, so every build has SIMD, and a runtime without it refuses the module.
  earful_vector_unit(wasm -msimd128)
else()
  message(WARNING "earful has no vector code for this CPU and compiler (${CMAKE_SYSTEM_PROCESSOR}, "
    "${CMAKE_SIZEOF_VOID_P}-byte pointers, ${CMAKE_CXX_COMPILER_ID}), and will mix with its scalar reference, which is "
    "several times slower. It has vector code for x86-64, and for 64-bit Arm with GCC or clang (clang-cl too).")
endif()
