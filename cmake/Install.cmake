# Each library has a targets file of its own, so that find_package asks only for what the wanted components link.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/earful)
set(EARFUL_INSTALLED "")
foreach(name kernel hearing rooms files banks sofa device c)
  if(NOT TARGET earful_${name})
    continue()
  endif()
  list(APPEND EARFUL_INSTALLED ${name})
  # Shared libraries find each other wherever the prefix is moved.
  if(BUILD_SHARED_LIBS AND NOT DEFINED CMAKE_INSTALL_RPATH)
    set_target_properties(earful_${name} PROPERTIES INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
  endif()
  install(TARGETS earful_${name} EXPORT earful-${name})
  install(EXPORT earful-${name} NAMESPACE earful:: FILE earful-${name}-targets.cmake DESTINATION ${package_dir})
  get_target_property(headers earful_${name} EARFUL_HEADERS)
  # These two share a folder, and earful.hpp includes whatever headers it finds.
  set(absent "")
  if(NOT EARFUL_FILES)
    list(APPEND absent PATTERN files.hpp EXCLUDE)
  endif()
  if(NOT EARFUL_DEVICE)
    list(APPEND absent PATTERN speakers.hpp EXCLUDE)
  endif()
  install(DIRECTORY ${headers}/ TYPE INCLUDE ${absent})
endforeach()

get_target_property(EARFUL_LIBRARY_TYPE earful_kernel TYPE)
configure_file(${CMAKE_CURRENT_LIST_DIR}/earful-config.cmake.in earful-config.cmake @ONLY)
write_basic_package_version_file(earful-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/earful-config.cmake ${PROJECT_BINARY_DIR}/earful-config-version.cmake
  DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/earful)
