# Few machines have every x86 instruction set. So their kernels are compiled once more, over SIMDe,
# and the tests that go through the sets are linked once more, with those in place of the library's.
find_path(SIMDE_INCLUDE_DIR simde/x86/avx512.h REQUIRED)

set(sets avx512vnni avxvnni avx2)
list(TRANSFORM sets REPLACE ".+" "${PROJECT_SOURCE_DIR}/src/kernels/\\0/kernels.c")
add_library(emulated_kernels OBJECT isas.c ${sets})
target_include_directories(emulated_kernels PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(emulated_kernels SYSTEM PRIVATE . ${SIMDE_INCLUDE_DIR})
target_compile_definitions(emulated_kernels PRIVATE KITH_EMULATED UNROLL=)
target_compile_options(emulated_kernels PRIVATE -O1 -g0 -Wno-psabi)
# The lint step has seen these sources as they are shipped.
set_target_properties(emulated_kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

function(kith_add_emulated_test path)
    cmake_path(GET path STEM name)
    list(TRANSFORM ARGV PREPEND ${PROJECT_SOURCE_DIR}/tests/)
    kith_add_test(${name}_emulated ${ARGV} $<TARGET_OBJECTS:emulated_kernels>)
    set_target_properties(${name}_emulated PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

kith_add_emulated_test(kernels/test_kernels.c)
foreach(name embeddings engines gaps groups metrics)
    kith_add_emulated_test(index/test_${name}.c index/support.c)
endforeach()
kith_add_emulated_test(transform/test_projection.c)
kith_add_emulated_test(transform/test_learned.c)
target_link_options(test_learned_emulated PRIVATE LINKER:--wrap=posix_memalign)
