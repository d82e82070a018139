add_compile_options(-fsanitize=${EARFUL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
add_link_options(-fsanitize=${EARFUL_SANITIZE})

# Fully instrumented, each flattened vector unit takes g++ two minutes. They hold no state, and what matters in them is
# a read or write outside a buffer, so only AddressSanitizer's checks of the heap stay.
function(earful_lighten_vector_units)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    return()
  endif()
  set(simd ${PROJECT_SOURCE_DIR}/kernel/src/simd)
  set_property(SOURCE ${simd}/sse2.cpp ${simd}/avx2.cpp ${simd}/neon.cpp TARGET_DIRECTORY earful_kernel
    APPEND PROPERTY COMPILE_OPTIONS -O1 -g0 -fno-sanitize=undefined,float-cast-overflow,thread
    -fno-sanitize-address-use-after-scope --param=asan-stack=0 --param=asan-instrumentation-with-call-threshold=0)
endfunction()

# These run too little to gain from optimisation, which is most of the time that an instrumented build of them takes.
function(earful_lighten_cold_libraries)
  foreach(target earful_banks earful_files earful_rooms earful_sofa earful_c)
    if(TARGET ${target})
      target_compile_options(${target} PRIVATE $<$<CONFIG:Debug>:-O0>)
    endif()
  endforeach()
endfunction()
