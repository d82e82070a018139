earful_library(banks include
  src/bank.cpp
  src/contents.cpp
  src/description.cpp
  src/document.cpp
  src/fields.cpp
  src/file_system.cpp
  src/finder.cpp
  src/install_sounds.cpp
  src/installation.cpp
  src/mistakes.cpp
  src/outline.cpp
  src/read_effects.cpp
  src/read_mix.cpp
  src/read_sounds.cpp
  src/references.cpp)
target_link_libraries(earful_banks PUBLIC earful::kernel earful::files)
earful_link_dependencies(banks)
if(EARFUL_INSTALL)
  install(FILES bank.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/earful)
endif()
