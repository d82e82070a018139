find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
if(NOT pybind11_DIR)
  execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
    OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
find_package(pybind11 3 CONFIG QUIET)
if(NOT pybind11_FOUND)
  message(FATAL_ERROR "The Python extension needs pybind11 3: ${Python_EXECUTABLE} -m pip install 'pybind11>=3'")
endif()

# NO_EXTRAS leaves out link-time optimisation. The time goes into the kernel, not into this glue.
pybind11_add_module(_earful NO_EXTRAS
  backends.cpp
  convert.cpp
  definitions.cpp
  engine.cpp
  handles.cpp
  interpreter.cpp
  module.cpp
  occlusion.cpp
  scene.cpp
  sources.cpp)
target_link_libraries(_earful PRIVATE earful::kernel)
target_compile_definitions(_earful PRIVATE EARFUL_VERSION="${PROJECT_VERSION}")
earful_warnings(_earful)
set(EARFUL_PYTHON_OPTIMISATION -O1 CACHE STRING "Optimisation flag of the Python bindings, but not of the kernel")
if(NOT MSVC)
  target_compile_options(_earful PRIVATE $<$<NOT:$<CONFIG:Debug>>:${EARFUL_PYTHON_OPTIMISATION}>)
endif()

# Each unit pays for pybind11's headers again, so they are joined, unless a tool wants each file's own command.
if(NOT CMAKE_EXPORT_COMPILE_COMMANDS)
  set_target_properties(_earful PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()

function(earful_bind part library)
  if(TARGET earful::${library} AND EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${part}.cpp)
    string(TOUPPER ${part} name)
    target_sources(_earful PRIVATE ${part}.cpp)
    target_link_libraries(_earful PRIVATE earful::${library})
    set_property(SOURCE module.cpp APPEND PROPERTY COMPILE_DEFINITIONS EARFUL_BIND_${name})
    set_property(SOURCE ${part}.cpp PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endfunction()
earful_bind(files files)
earful_bind(speakers device)
earful_bind(hearing hearing)

install(TARGETS _earful LIBRARY DESTINATION earful COMPONENT python EXCLUDE_FROM_ALL)
