set(EARFUL_GTEST_SOURCE "" CACHE PATH "GoogleTest's source, for a target that has no build of it")
if(EARFUL_GTEST_SOURCE)
  add_library(earful_gtest STATIC
    ${EARFUL_GTEST_SOURCE}/googletest/src/gtest-all.cc ${EARFUL_GTEST_SOURCE}/googletest/src/gtest_main.cc)
  target_include_directories(earful_gtest SYSTEM
    PUBLIC ${EARFUL_GTEST_SOURCE}/googletest/include PRIVATE ${EARFUL_GTEST_SOURCE}/googletest)
  target_compile_options(earful_gtest PRIVATE -O0)
  add_library(GTest::gtest_main ALIAS earful_gtest)
else()
  find_package(GTest CONFIG QUIET)
  if(NOT GTest_FOUND)
    message(FATAL_ERROR "The tests need GoogleTest. On Debian or Ubuntu: apt install libgtest-dev")
  endif()
endif()
find_package(Threads REQUIRED)
include(GoogleTest)
set(CMAKE_GTEST_DISCOVER_TESTS_DISCOVERY_MODE PRE_TEST)

# The time goes into the kernel, so the tests themselves are built for a quick compile.
if(NOT MSVC)
  add_compile_options(-O0)
endif()

add_library(earful_test_support STATIC busy_game.cpp support.cpp)
target_link_libraries(earful_test_support PUBLIC earful::kernel GTest::gtest_main Threads::Threads)
earful_warnings(earful_test_support)

function(earful_test_program name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE earful_test_support)
  earful_warnings(${name})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON)  # each unit would pay for GoogleTest's headers again
endfunction()

earful_test_program(kernel_tests clip_test.cpp dispatch_test.cpp handover_test.cpp invariants_test.cpp threads_test.cpp time_test.cpp)
target_sources(kernel_tests PRIVATE graph_test.cpp)
target_sources(kernel_tests PRIVATE headphones_test.cpp)
target_include_directories(kernel_tests PRIVATE ${PROJECT_SOURCE_DIR}/kernel/src)
foreach(suite Dispatch Threads Long)
  string(TOLOWER ${suite} label)
  gtest_discover_tests(kernel_tests TEST_FILTER ${suite}.* DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${label})
endforeach()
gtest_discover_tests(kernel_tests TEST_FILTER -Dispatch.*:Threads.*:Long.* DISCOVERY_TIMEOUT 60)

# The trap replaces glibc's malloc, as a sanitizer would, and qemu has no seccomp.
include(CheckSymbolExists)
check_symbol_exists(__GLIBC__ features.h EARFUL_HAS_GLIBC)
if(EARFUL_SANITIZE STREQUAL "realtime")
  earful_test_program(realtime_tests realtime_test.cpp watch_rtsan.cpp)
elseif(EARFUL_HAS_GLIBC AND NOT EARFUL_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  earful_test_program(realtime_tests realtime_test.cpp watch_trap.cpp)
  target_compile_definitions(realtime_tests PRIVATE EARFUL_TEST_HEAP)
  target_link_libraries(realtime_tests PRIVATE ${CMAKE_DL_LIBS})
endif()
if(TARGET realtime_tests)
  target_sources(realtime_tests PRIVATE graph_realtime_test.cpp)
  target_sources(realtime_tests PRIVATE headphones_realtime_test.cpp)
  if(EARFUL_HEARING)
    target_sources(realtime_tests PRIVATE ../hearing/realtime_test.cpp)
    set_source_files_properties(../hearing/realtime_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    target_link_libraries(realtime_tests PRIVATE earful::hearing)
  endif()
  if(EARFUL_C_API)
    target_link_libraries(realtime_tests PRIVATE earful::c)
    target_compile_definitions(realtime_tests PRIVATE EARFUL_TEST_C_API)
  endif()
  gtest_discover_tests(realtime_tests DISCOVERY_TIMEOUT 60)
endif()

# A sanitizer adds symbols and initialisers of its own.
if(CMAKE_NM AND NOT EARFUL_SANITIZE AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_test(NAME Dispatch.VectorUnitsExportOnlyTheirTable COMMAND ${CMAKE_COMMAND}
    -DNM=${CMAKE_NM} -DFOLDER=${PROJECT_BINARY_DIR}/kernel -P ${CMAKE_CURRENT_SOURCE_DIR}/check_symbols.cmake)
  set_tests_properties(Dispatch.VectorUnitsExportOnlyTheirTable PROPERTIES LABELS dispatch)

  find_program(EARFUL_QEMU qemu-x86_64)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND (EARFUL_QEMU OR "$ENV{CI}" STREQUAL "true"))
    add_test(NAME Dispatch.RunsOnACpuWithoutAvx
      COMMAND ${EARFUL_QEMU} -cpu Nehalem $<TARGET_FILE:kernel_tests> --gtest_filter=Dispatch.*)
    set_tests_properties(Dispatch.RunsOnACpuWithoutAvx PROPERTIES LABELS dispatch)
  endif()
endif()

# No test reaches the machine's own sound system.
set(nowhere ${CMAKE_CURRENT_BINARY_DIR}/nowhere)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/alsa.conf "pcm.unused { type hw card 99 }\n")
set(no_sound_card ALSA_CONFIG_PATH=${CMAKE_CURRENT_BINARY_DIR}/alsa.conf SDL_AUDIODRIVER=dummy
  JACK_DEFAULT_SERVER=earful-test JACK_NO_START_SERVER=1 PULSE_SERVER=unix:${nowhere}
  DBUS_SESSION_BUS_ADDRESS=unix:path=${nowhere} DBUS_SYSTEM_BUS_ADDRESS=unix:path=${nowhere})

if(EARFUL_C_API)
  earful_test_program(c_api_tests c_api_test.cpp c_control_test.cpp c_clip_test.cpp c_graph_test.cpp c_parity_test.cpp)
  target_link_libraries(c_api_tests PRIVATE earful::c)
  target_compile_definitions(c_api_tests PRIVATE
    EARFUL_HAS_FILES=$<BOOL:${EARFUL_FILES}> EARFUL_HAS_DEVICE=$<BOOL:${EARFUL_DEVICE}>)
  target_sources(c_api_tests PRIVATE c_headphones_test.cpp)
  target_compile_definitions(c_api_tests PRIVATE EARFUL_HAS_SOFA=$<BOOL:${EARFUL_SOFA}>)
  add_test(NAME CApi COMMAND c_api_tests)
  set_tests_properties(CApi PROPERTIES ENVIRONMENT "${no_sound_card}")
endif()

if(EARFUL_EXAMPLES)
  set(sounds ${CMAKE_CURRENT_BINARY_DIR}/sounds)
  file(MAKE_DIRECTORY ${sounds})
  earful_test_program(write_example_sounds write_example_sounds.cpp)
  target_link_libraries(write_example_sounds PRIVATE earful::files)
  add_test(NAME Examples.WriteSounds COMMAND write_example_sounds WORKING_DIRECTORY ${sounds})
  set_tests_properties(Examples.WriteSounds PROPERTIES FIXTURES_SETUP sounds)

  get_directory_property(examples DIRECTORY ${PROJECT_SOURCE_DIR}/docs/examples BUILDSYSTEM_TARGETS)
  foreach(example IN LISTS examples)
    add_test(NAME Examples.${example} COMMAND ${example} WORKING_DIRECTORY ${sounds})
    set_tests_properties(Examples.${example} PROPERTIES FIXTURES_REQUIRED sounds ENVIRONMENT "${no_sound_card}" TIMEOUT 60)
  endforeach()
endif()
