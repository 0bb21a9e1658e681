# Each fuzz_NAME.c is a libFuzzer target. Without libFuzzer, it is a test that replays inputs/NAME.
file(GLOB sources CONFIGURE_DEPENDS fuzz_*.c)
add_library(fuzz_tables OBJECT tables.c)
target_link_libraries(fuzz_tables PRIVATE kith_static)
target_include_directories(fuzz_tables PUBLIC ${PROJECT_SOURCE_DIR}/src)

foreach(source ${sources})
    cmake_path(GET source STEM target)
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE fuzz_tables kith_static ${kith_dependencies})
    if(KITH_SANITIZE MATCHES fuzzer)
        target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(${target} PRIVATE replay.c)
        string(REGEX REPLACE "^fuzz_" "" name ${target})
        file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
        add_test(NAME ${target} COMMAND ${target} ${inputs})
        set_tests_properties(${target} PROPERTIES LABELS fuzz)
    endif()
endforeach()

# The kernels parse nothing, and clang takes over ten minutes to instrument them.
if(KITH_SANITIZE MATCHES fuzzer)
    file(GLOB kernels ${PROJECT_SOURCE_DIR}/src/kernels/*/kernels.c)
    set_source_files_properties(${kernels} TARGET_DIRECTORY kith_core
        PROPERTIES COMPILE_FLAGS "-O0 -fno-sanitize=all")
endif()
