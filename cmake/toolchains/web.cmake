# Emscripten from conda-forge, as scripts/web-tools installs it in the folder that the variable EARFUL_WEB_TOOLS names.
set(tools $ENV{EARFUL_WEB_TOOLS})
file(GLOB platform ${tools}/emscripten/lib/emscripten-*/cmake/Modules/Platform/Emscripten.cmake)
if(NOT platform)
  message(FATAL_ERROR "There is no Emscripten in EARFUL_WEB_TOOLS (\"${tools}\"). `make web` installs and uses it.")
endif()
include(${platform})
set(CMAKE_CXX_FLAGS_INIT "-fwasm-exceptions -msimd128")
set(xsimd_DIR ${tools}/extras/share/cmake/xsimd CACHE PATH "Where xsimdConfig.cmake is")
