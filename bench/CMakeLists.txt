find_package(benchmark REQUIRED)
find_package(PkgConfig QUIET)

add_executable(earful_bench
  buses.cpp editing.cpp effects.cpp game.cpp harness.cpp headphones.cpp kernels.cpp main.cpp mixing.cpp scaling.cpp
  swarms.cpp table.cpp workload.cpp worst_block.cpp)
target_include_directories(earful_bench PRIVATE ${PROJECT_SOURCE_DIR}/kernel/src)  # the table of kernels is private
target_link_libraries(earful_bench PRIVATE earful::kernel benchmark::benchmark)
target_compile_definitions(earful_bench PRIVATE
  "EARFUL_BENCH_BUILD=\"${PROJECT_VERSION}, ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} $<CONFIG>\"")
earful_warnings(earful_bench)

# earful_peer(<NAME> <pkg-config module> <sources>...) adds a contestant if it is installed. CI must have them all.
function(earful_peer name module)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET ${module})
  endif()
  if(${name}_FOUND)
    target_sources(earful_bench PRIVATE ${ARGN})
    target_link_libraries(earful_bench PRIVATE PkgConfig::${name})
    target_compile_definitions(earful_bench PRIVATE EARFUL_BENCH_${name})
  elseif("$ENV{CI}" STREQUAL "true")
    message(FATAL_ERROR "pkg-config did not find the benchmark's peer ${module}")
  else()
    message(STATUS "The benchmark will run without ${module}, which pkg-config did not find")
  endif()
endfunction()

earful_peer(OPENAL openal openal.cpp openal_library.cpp)
earful_peer(FAUDIO FAudio faudio.cpp)

# The peers that no system package has. They join in once `make peers` has fetched them.
set(EARFUL_PEERS ${PROJECT_SOURCE_DIR}/build/peers CACHE PATH "Where scripts/fetch-peers put the further peers")
if(OPENAL_FOUND AND EXISTS ${EARFUL_PEERS}/openal/lib/libopenal.so.1)
  target_compile_definitions(earful_bench PRIVATE "EARFUL_BENCH_NEWEST_OPENAL=\"${EARFUL_PEERS}/openal/lib/libopenal.so.1\"")
  target_link_libraries(earful_bench PRIVATE ${CMAKE_DL_LIBS})
endif()
if(EXISTS ${EARFUL_PEERS}/miniaudio.h)
  target_sources(earful_bench PRIVATE miniaudio.cpp)
  set_source_files_properties(miniaudio.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_include_directories(earful_bench SYSTEM PRIVATE ${EARFUL_PEERS})
  target_compile_definitions(earful_bench PRIVATE EARFUL_BENCH_MINIAUDIO)
endif()

if(EARFUL_HEARING)
  target_sources(earful_bench PRIVATE attached_level.cpp hearing.cpp)
  target_link_libraries(earful_bench PRIVATE earful::hearing)
  target_compile_definitions(earful_bench PRIVATE EARFUL_BENCH_HEARING)
  earful_peer(CLIPPER polyclipping)
endif()

if(EARFUL_ROOMS)
  target_sources(earful_bench PRIVATE rooms.cpp)
  target_link_libraries(earful_bench PRIVATE earful::rooms)
  target_compile_definitions(earful_bench PRIVATE EARFUL_BENCH_ROOMS)
endif()

if(EARFUL_BANKS)
  target_sources(earful_bench PRIVATE banks.cpp)
  target_link_libraries(earful_bench PRIVATE earful::banks)
  target_compile_definitions(earful_bench PRIVATE EARFUL_BENCH_BANKS)
endif()

# Decoders allocate with malloc, so only the C library can count a stream's memory.
include(CheckSymbolExists)
check_symbol_exists(mallinfo2 malloc.h EARFUL_HAS_MALLINFO2)
if(EARFUL_FILES AND EARFUL_HAS_MALLINFO2)
  target_sources(earful_bench PRIVATE streaming.cpp)
  target_link_libraries(earful_bench PRIVATE earful::files)
  target_compile_definitions(earful_bench PRIVATE EARFUL_BENCH_STREAMING)
endif()
