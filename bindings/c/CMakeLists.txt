earful_library(c include
  src/banks.cpp
  src/base.cpp
  src/control.cpp
  src/effects.cpp
  src/engine.cpp
  src/files.cpp
  src/frame.cpp
  src/graph.cpp
  src/headphones.cpp
  src/hearing.cpp
  src/questions.cpp
  src/rooms.cpp
  src/setup.cpp
  src/speakers.cpp)
target_link_libraries(earful_c PRIVATE earful::kernel)
target_compile_definitions(earful_c PRIVATE EARFUL_VERSION="${PROJECT_VERSION}")
foreach(library hearing rooms files banks sofa device)
  string(TOUPPER ${library} name)
  target_compile_definitions(earful_c PRIVATE EARFUL_HAS_${name}=$<TARGET_EXISTS:earful::${library}>)
  if(TARGET earful::${library})
    target_link_libraries(earful_c PRIVATE earful::${library})
  endif()
endforeach()

# A project in plain C must not be asked for C++20, and its linker must be told of the C++ runtime.
set_target_properties(earful_c PROPERTIES INTERFACE_COMPILE_FEATURES "")
if(NOT BUILD_SHARED_LIBS)
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(REMOVE_ITEM runtime "" ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
  list(TRANSFORM runtime REPLACE ".+" "$<$<LINK_LANGUAGE:C>:\\0>")
  target_link_libraries(earful_c INTERFACE ${runtime})
endif()
