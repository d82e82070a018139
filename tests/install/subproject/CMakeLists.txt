# An outside project that builds earful itself.
cmake_minimum_required(VERSION 3.22)
project(subproject LANGUAGES CXX)
enable_testing()

add_subdirectory(../../.. earful)

add_executable(kernel_user ../kernel_user.cpp)
target_link_libraries(kernel_user PRIVATE earful::kernel)
