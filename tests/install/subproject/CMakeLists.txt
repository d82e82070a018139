# An outside project that builds earful itself. OWN_XSIMD is a folder of headers, for an xsimd target of its own.
cmake_minimum_required(VERSION 3.22)
project(subproject LANGUAGES CXX)
enable_testing()

if(OWN_XSIMD)
  add_library(xsimd INTERFACE)
  target_include_directories(xsimd INTERFACE $<BUILD_INTERFACE:${OWN_XSIMD}>)
endif()

add_subdirectory(../../.. earful)

add_executable(kernel_user ../kernel_user.cpp)
target_link_libraries(kernel_user PRIVATE earful::kernel)
