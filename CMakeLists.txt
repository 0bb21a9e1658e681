cmake_minimum_required(VERSION 3.21)

file(STRINGS include/kith/core.h version_line REGEX "define KITH_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(kith VERSION ${version} DESCRIPTION "Exact k-nearest neighbours" LANGUAGES C)

option(KITH_BUILD_TESTS "Build the C tests, which need cmocka" OFF)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_definitions(_GNU_SOURCE)
# A contracted multiply-add rounds once, not twice, and would change results between machines.
add_compile_options(-ffp-contract=off -fno-math-errno)
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wvla)

find_package(Threads REQUIRED)

# `learn` and all below it, which need only libc, libm and pthreads.
add_library(kith_core OBJECT)
target_include_directories(kith_core PUBLIC include src)
target_link_libraries(kith_core PUBLIC Threads::Threads m)
add_subdirectory(src/base)

if(KITH_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
