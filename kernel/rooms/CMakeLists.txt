earful_library(rooms include
  src/acoustics.cpp
  src/attach.cpp
  src/box_tree.cpp
  src/building.cpp
  src/model.cpp
  src/outline.cpp
  src/portals.cpp
  src/reverb_pool.cpp
  src/search.cpp
  src/spill.cpp
  src/taut_string.cpp
  src/tracer.cpp
  src/walls.cpp)
target_link_libraries(earful_rooms PUBLIC earful::kernel)
if(NOT MSVC)
  target_compile_options(earful_rooms PRIVATE -fno-math-errno $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition>)
endif()
