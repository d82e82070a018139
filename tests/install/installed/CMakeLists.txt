# An outside project that uses an installed earful. COMPONENTS names what it asks for.
cmake_minimum_required(VERSION 3.22)
project(installed LANGUAGES CXX)

find_package(earful 0.1 REQUIRED ${COMPONENTS})

add_executable(kernel_user ../kernel_user.cpp)
target_link_libraries(kernel_user PRIVATE earful::kernel)

if(NOT COMPONENTS)
  add_executable(full_user full_user.cpp)
  target_link_libraries(full_user PRIVATE earful::files earful::banks earful::sofa earful::device earful::hearing earful::rooms)
endif()
