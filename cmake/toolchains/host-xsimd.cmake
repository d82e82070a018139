# xsimd is only headers, so the host's copy serves any target. It is shown to the cross compiler through a prefix that
# holds nothing else, since the rest of /usr/include would hide the target's C library.
if(NOT DEFINED xsimd_DIR AND NOT CMAKE_BINARY_DIR MATCHES "/CMakeFiles/")
  file(GLOB host_config /usr/lib/*/cmake/xsimd /usr/share/cmake/xsimd)
  if(host_config)
    list(GET host_config 0 host_config)
    file(RELATIVE_PATH config /usr ${host_config})
    set(prefix ${CMAKE_BINARY_DIR}/xsimd)
    file(COPY /usr/include/xsimd DESTINATION ${prefix}/include)
    file(COPY ${host_config}/ DESTINATION ${prefix}/${config})
    set(xsimd_DIR ${prefix}/${config} CACHE PATH "Where xsimdConfig.cmake is")
  endif()
endif()
