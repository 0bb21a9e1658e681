# Cross-builds with Zig's Clang, which brings each system's headers and C library. scripts/wheels
# sets ZIG, the program, and ZIG_TARGET, such as x86_64-linux-gnu.2.28.

string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR $ENV{ZIG_TARGET})
if($ENV{ZIG_TARGET} MATCHES windows)
    set(CMAKE_SYSTEM_NAME Windows)
elseif($ENV{ZIG_TARGET} MATCHES macos)
    set(CMAKE_SYSTEM_NAME Darwin)
    set(CMAKE_INSTALL_NAME_TOOL false) # which nothing calls
else()
    set(CMAKE_SYSTEM_NAME Linux)
endif()

set(CMAKE_C_COMPILER $ENV{ZIG} cc -target $ENV{ZIG_TARGET})
set(CMAKE_C_FLAGS_INIT -g0)
set(CMAKE_MODULE_LINKER_FLAGS_INIT -s)
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)
# Zig builds the C library anew for each set of flags that it links with, which takes minutes.
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(KITH_DOTPROD_FLAG -mcpu=generic+dotprod CACHE STRING "")
