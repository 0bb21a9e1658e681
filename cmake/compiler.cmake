# How every C file in the project is compiled.

if(MSVC OR (WIN32 AND NOT CMAKE_C_COMPILER_ID STREQUAL "Clang"))
    # MSVC has no vector extensions, and GCC does not align their stack on Windows.
    message(FATAL_ERROR "On Windows, Kith needs Clang for MinGW, as in MSYS2's CLANG64.")
endif()
if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_definitions(_GNU_SOURCE)

# A contracted multiply-add rounds once, not twice, and would change results between machines.
add_compile_options(-ffp-contract=off -fno-math-errno)

add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes
                    -Wvla)
if(CMAKE_C_COMPILER_ID MATCHES Clang)
    # Enumerators are C's named numbers, and an initialiser leaves the other fields zero on purpose.
    add_compile_options(-Wno-enum-enum-conversion -Wno-enum-float-conversion
                        -Wno-missing-field-initializers)
endif()
if(KITH_WERROR)
    add_compile_options(-Werror)
endif()

if(KITH_SANITIZE)
    # Without -fno-sanitize-recover, UBSan prints its finding and the test still passes.
    add_compile_options(-fsanitize=${KITH_SANITIZE} -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${KITH_SANITIZE})
endif()
