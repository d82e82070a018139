# An outside project that has no C++ compiler enabled.
cmake_minimum_required(VERSION 3.22)
project(plain_c LANGUAGES C)

find_package(earful REQUIRED COMPONENTS c)

add_executable(c_user c_user.c)
set_target_properties(c_user PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(c_user PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(c_user PRIVATE earful::c)
