cmake_minimum_required(VERSION 3.21)

file(STRINGS include/kith/core.h version_line REGEX "define KITH_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version_line}")
project(kith VERSION ${version} DESCRIPTION "Exact k-nearest neighbours" LANGUAGES C)

option(KITH_BUILD_TESTS "Build the C tests, which need cmocka" OFF)
option(KITH_BUILD_PYTHON "Build the Python extension module, which needs Python's headers" OFF)
option(KITH_CORE_ONLY "Leave out the file readers, the command and the tests, and the libraries they need" OFF)
option(KITH_WERROR "Treat warnings as errors" OFF)
set(KITH_SANITIZE "" CACHE STRING "The sanitizers to build with, as -fsanitize= takes them")

include(cmake/compiler.cmake)
if(WIN32)
    set(other_system posix)
else()
    set(other_system windows)
    find_package(Threads REQUIRED)
    set(kith_system_libraries Threads::Threads m)
endif()
find_package(PkgConfig QUIET)

function(kith_add_folders target)
    foreach(folder ${ARGN})
        file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${folder}/*.c)
        list(FILTER sources EXCLUDE REGEX /src/base/system/${other_system}/)
        target_sources(${target} PRIVATE ${sources})
    endforeach()
endfunction()

# What the wheel holds, which needs only libc, libm and threads.
add_library(kith_core OBJECT)
target_include_directories(kith_core PUBLIC include src)
set(kith_objects $<TARGET_OBJECTS:kith_core>)
set(kith_dependencies ${kith_system_libraries})
add_subdirectory(src/kernels)
kith_add_folders(kith_core base index table schema transform model tasks report)

# The readers of files.
if(NOT KITH_CORE_ONLY)
    pkg_check_modules(kith_io REQUIRED IMPORTED_TARGET libarchive expat libutf8proc zlib)
    add_library(kith_io OBJECT)
    target_include_directories(kith_io PUBLIC include src)
    target_link_libraries(kith_io PRIVATE PkgConfig::kith_io)
    kith_add_folders(kith_io io)
    list(APPEND kith_objects $<TARGET_OBJECTS:kith_io>)
    list(APPEND kith_dependencies PkgConfig::kith_io)
endif()

# Both libraries hold the same objects, and show only include/ to what links them.
add_library(kith_static STATIC ${kith_objects})
add_library(kith_shared SHARED ${kith_objects})
foreach(library kith_static kith_shared)
    target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_link_libraries(${library} PRIVATE "$<BUILD_INTERFACE:${kith_dependencies}>")
    set_target_properties(${library} PROPERTIES OUTPUT_NAME kith LINKER_LANGUAGE C)
endforeach()
# Before 1.0, a minor release may change the ABI.
set_target_properties(kith_shared PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# The command: target kith_command, built as <build>/kith, linked with kith_static.
if(NOT KITH_CORE_ONLY)
    add_subdirectory(cli)
    add_subdirectory(bench)
    include(cmake/install.cmake)
endif()

if(KITH_BUILD_PYTHON)
    add_subdirectory(python)
endif()

if(KITH_BUILD_TESTS AND NOT KITH_CORE_ONLY)
    enable_testing()
    add_subdirectory(tests)
    add_executable(iris examples/iris.c)
    target_link_libraries(iris PRIVATE kith_shared)
endif()
