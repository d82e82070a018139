# The ES module, its playground and its benchmark, as static files in <build>/site.
add_executable(earful_web
  src/binding.cpp
  src/buses.cpp
  src/definitions.cpp
  src/effects.cpp
  src/emitters.cpp
  src/engine.cpp
  src/head.cpp
  src/heap.cpp
  src/relay.cpp
  src/remote_mixer.cpp
  src/rooms.cpp
  src/scene.cpp
  src/sounds.cpp)
target_compile_definitions(earful_web PRIVATE EARFUL_VERSION="${PROJECT_VERSION}")

# The built-in head is a module of its own, which only a page that uses it downloads.
set(kemar ${PROJECT_SOURCE_DIR}/kernel/src/head/kemar.cpp)
add_executable(earful_web_head src/head_module.cpp ${kemar})

# The download's size counts, so only the audio thread's code is optimised for speed. The vector unit always is.
set_target_properties(earful_kernel earful_rooms PROPERTIES POSITION_INDEPENDENT_CODE OFF)
get_target_property(sources earful_kernel SOURCES)
set(mixer ${sources})
list(FILTER mixer INCLUDE REGEX "/src/mixer/")
list(REMOVE_ITEM sources ${mixer} ${kemar})
list(TRANSFORM mixer REPLACE ".+" "#include \"\\0\"\n")
string(JOIN "" mixer ${mixer})
set(joined ${CMAKE_CURRENT_BINARY_DIR}/mixer.cpp)
file(CONFIGURE OUTPUT ${joined} CONTENT "${mixer}")
set_target_properties(earful_kernel PROPERTIES SOURCES "${sources};${joined}")
set_source_files_properties(${joined} TARGET_DIRECTORY earful_kernel PROPERTIES COMPILE_OPTIONS -O2)

# Emscripten builds its C++ library on the first link, which takes longer than all of earful. These are the parts in use.
set(parts algorithm exception functional hash memory memory_resource new_helpers optional stdexcept string verbose_abort)
set(libcxx ${EMSCRIPTEN_ROOT_PATH}/system/lib/libcxx/src)
list(TRANSFORM parts REPLACE ".+" "${libcxx}/\\0.cpp")
add_library(earful_libcxx STATIC ${parts})
target_include_directories(earful_libcxx PRIVATE ${libcxx})
target_compile_definitions(earful_libcxx PRIVATE LIBCXX_BUILDING_LIBCXXABI _LIBCPP_BUILDING_LIBRARY __WASM_EXCEPTIONS__)
target_compile_options(earful_libcxx PRIVATE -w)
set_target_properties(earful_libcxx PROPERTIES CXX_STANDARD 23)

set(site ${PROJECT_BINARY_DIR}/site)
foreach(target earful_web earful_web_head)
  earful_warnings(${target})
  # The relay works on the kernel's own plans and reports.
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/kernel/src)
  target_link_libraries(${target} PRIVATE earful::rooms earful_libcxx c++abi unwind)
  # With no JavaScript of Emscripten's, the same file serves the page and the worklet.
  target_link_options(${target} PRIVATE
    -Os -Wno-version-check -nostdlibxx --no-entry -sSTANDALONE_WASM -sAUTO_NATIVE_LIBRARIES=0 -sFILESYSTEM=0
    -sALLOW_MEMORY_GROWTH -sINITIAL_MEMORY=4MB -sMAXIMUM_MEMORY=2GB -sSTACK_SIZE=512KB)
  set_target_properties(${target} PROPERTIES SUFFIX .wasm RUNTIME_OUTPUT_DIRECTORY ${site}/earful)
endforeach()
set_target_properties(earful_web PROPERTIES OUTPUT_NAME earful)
set_target_properties(earful_web_head PROPERTIES OUTPUT_NAME kemar)
# Small functions, with those of like names side by side, compress best.
target_link_options(earful_web PRIVATE
  -sEXPORTED_FUNCTIONS=_emscripten_stack_get_current,__emscripten_stack_restore --profiling-funcs
  -sBINARYEN_EXTRA_PASSES=--one-caller-inline-max-function-size=30,-Oz,--reorder-functions-by-name)
add_custom_command(TARGET earful_web POST_BUILD COMMAND ${EMSCRIPTEN_ROOT_PATH}/emstrip $<TARGET_FILE:earful_web>)

add_custom_target(earful_site ALL
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/earful ${site}/earful
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/LICENSE ${site}/earful
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${CMAKE_CURRENT_SOURCE_DIR}/playground ${site})
