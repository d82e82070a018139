include_guard()
include(GNUInstallDirs)

# Warnings are private, so they never reach a project that uses earful.
function(earful_warnings target)
  if(MSVC)
    target_compile_options(${target} PRIVATE /W4 $<$<BOOL:${EARFUL_WERROR}>:/WX>)
  else()
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${EARFUL_WERROR}>:-Werror>)
  endif()
  # One statement a line. g++ has no such warning.
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND NOT MSVC)
    target_compile_options(${target} PRIVATE -Wcomma)
  endif()
  # g++ 12 sees an overlap in every `"text" + std::string`.
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
endfunction()

# earful_library(<name> <include dir> <sources>...) makes earful_<name>, known to users as earful::<name>.
function(earful_library name include_dir)
  add_library(earful_${name} ${ARGN})
  add_library(earful::${name} ALIAS earful_${name})
  target_compile_features(earful_${name} PUBLIC cxx_std_20)
  target_include_directories(earful_${name} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${include_dir}>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  set_target_properties(earful_${name} PROPERTIES
    EXPORT_NAME ${name}
    EARFUL_HEADERS ${CMAKE_CURRENT_SOURCE_DIR}/${include_dir}
    VERSION ${PROJECT_VERSION}
    SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
    POSITION_INDEPENDENT_CODE ON
    WINDOWS_EXPORT_ALL_SYMBOLS ON)
  earful_warnings(earful_${name})
endfunction()
