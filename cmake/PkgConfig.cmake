# Installs earful.pc, for the C API. An install is either static or shared, so a static one lists all that it needs
# without being asked with --static.

set(pc_libraries c)
set(pc_requires "")
set(pc_system "")
if(NOT BUILD_SHARED_LIBS)
  # Each library comes before those that it calls.
  set(pc_libraries ${EARFUL_INSTALLED})
  list(REVERSE pc_libraries)
  foreach(library IN LISTS pc_libraries)
    foreach(name IN LISTS _earful_${library}_needs)
      cmake_parse_arguments(known "" "MODULE" "" ${_earful_${name}})
      list(APPEND pc_requires ${known_MODULE})
    endforeach()
  endforeach()

  set(pc_system ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(REMOVE_ITEM pc_system "" ${CMAKE_C_IMPLICIT_LINK_LIBRARIES})
  list(APPEND pc_system ${CMAKE_DL_LIBS})
  if(WIN32 AND EARFUL_DEVICE)
    list(APPEND pc_system ole32)
  endif()
  list(TRANSFORM pc_system PREPEND -l REGEX "^[^-/]")
  if(UNIX AND (EARFUL_FILES OR EARFUL_DEVICE))
    list(APPEND pc_system -pthread)
  endif()
endif()
list(TRANSFORM pc_libraries REPLACE ".+" "-l$<TARGET_LINKER_FILE_BASE_NAME:earful_\\0>")
string(JOIN " " pc_libs ${pc_libraries} ${pc_system})
list(JOIN pc_requires " " pc_requires)

# Paths start from the file's own folder, so that the prefix can be moved.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig OUTPUT_VARIABLE pc_to_prefix)
cmake_path(APPEND pc_includedir "\${prefix}" ${CMAKE_INSTALL_INCLUDEDIR})
cmake_path(APPEND pc_libdir "\${prefix}" ${CMAKE_INSTALL_LIBDIR})

configure_file(${CMAKE_CURRENT_LIST_DIR}/earful.pc.in earful.pc.in @ONLY)
file(GENERATE OUTPUT earful-$<CONFIG>.pc INPUT ${PROJECT_BINARY_DIR}/earful.pc.in)
install(FILES ${PROJECT_BINARY_DIR}/earful-$<CONFIG>.pc RENAME earful.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
