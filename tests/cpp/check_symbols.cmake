# cmake -DNM=<nm> -DFOLDER=<the kernel's build folder> -P check_symbols.cmake
#
# The linker may pick a weak symbol from the AVX2 unit for the whole program, and a static initialiser runs before the
# CPU is asked. Either crashes a machine without AVX.
file(GLOB_RECURSE objects ${FOLDER}/sse2.cpp.o ${FOLDER}/avx2.cpp.o ${FOLDER}/neon.cpp.o)
if(NOT objects)
  message(FATAL_ERROR "${FOLDER} holds no vector unit")
endif()

foreach(object IN LISTS objects)
  execute_process(COMMAND ${NM} --defined-only ${object} OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
  if(listing MATCHES "_GLOBAL__sub_I|__cxx_global_var_init")
    message(SEND_ERROR "${object} has a static initialiser")
  endif()

  # Upper case is global or weak, and `u` is a unique global. DW.ref is the unwinder's pointer, and holds no code.
  string(REGEX MATCHALL " [A-Zu] [^\n]+" exported "${listing}")
  list(FILTER exported EXCLUDE REGEX " DW\\.ref\\.")
  if(NOT exported MATCHES "^ [DR] [^;]+$")
    list(LENGTH exported count)
    list(SUBLIST exported 0 20 exported)
    list(JOIN exported "\n" exported)
    message(SEND_ERROR "${object} should export one table, but has ${count} symbols, among them:\n${exported}")
  endif()
endforeach()
