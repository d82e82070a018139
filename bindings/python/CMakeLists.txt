if(NOT (EARFUL_FILES AND EARFUL_BANKS AND EARFUL_DEVICE AND EARFUL_HEARING AND EARFUL_ROOMS))
  message(FATAL_ERROR "EARFUL_PYTHON needs EARFUL_FILES, EARFUL_BANKS, EARFUL_DEVICE, EARFUL_HEARING and EARFUL_ROOMS")
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
if(NOT pybind11_DIR)
  execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
    OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
# The bindings use private parts of pybind11, which any minor release may change.
find_package(pybind11 3.1 CONFIG QUIET)
if(NOT pybind11_FOUND OR pybind11_VERSION VERSION_GREATER_EQUAL 3.2)
  message(FATAL_ERROR "The Python extension needs pybind11 3.1: ${Python_EXECUTABLE} -m pip install 'pybind11>=3.1,<3.2'")
endif()

# NO_EXTRAS leaves out link-time optimisation. The time goes into the kernel, not into this glue.
pybind11_add_module(_earful NO_EXTRAS
  backends.cpp
  banks.cpp
  controls.cpp
  convert.cpp
  definitions.cpp
  effects.cpp
  engine.cpp
  files.cpp
  graph.cpp
  handles.cpp
  headphones.cpp
  hearing.cpp
  interpreter.cpp
  keywords.cpp
  module.cpp
  occlusion.cpp
  readers.cpp
  rooms.cpp
  scene.cpp
  sounds.cpp
  sources.cpp
  speakers.cpp)
target_link_libraries(_earful PRIVATE earful::kernel earful::files earful::banks earful::device earful::hearing earful::rooms)
target_compile_definitions(_earful PRIVATE EARFUL_VERSION="${PROJECT_VERSION}")
target_link_libraries(_earful PRIVATE $<TARGET_NAME_IF_EXISTS:earful::sofa>)
target_compile_definitions(_earful PRIVATE EARFUL_HAS_SOFA=$<TARGET_EXISTS:earful::sofa>)
earful_warnings(_earful)
set(EARFUL_PYTHON_OPTIMISATION -O1 CACHE STRING "Optimisation flag of the Python bindings, but not of the kernel")
if(NOT MSVC)
  target_compile_options(_earful PRIVATE $<$<NOT:$<CONFIG:Debug>>:${EARFUL_PYTHON_OPTIMISATION}>)
endif()

# Each unit pays for pybind11's headers again, so they are joined, unless a tool wants each file's own command.
if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
  set_target_properties(_earful PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()

install(TARGETS _earful LIBRARY DESTINATION earful COMPONENT python EXCLUDE_FROM_ALL)
