target_sources(kith_core PRIVATE isas.c select.c)

# Instruction-set flags go on that set's file alone, so that one binary runs on every CPU.
function(kith_add_isa folder)
    target_sources(kith_core PRIVATE ${folder}/kernels.c)
    # Instrumented, unrolled loops and the scopes of so many inlined variables take minutes to compile.
    if(KITH_SANITIZE)
        list(APPEND ARGN -DUNROLL=)
    endif()
    if(KITH_SANITIZE MATCHES address AND NOT -fno-sanitize=all IN_LIST ARGN)
        list(APPEND ARGN -fno-sanitize-address-use-after-scope)
    endif()
    set_source_files_properties(${folder}/kernels.c TARGET_DIRECTORY kith_core
        PROPERTIES COMPILE_OPTIONS "${ARGN}")
endfunction()

# Under TSan the portable kernels take minutes to run, and the other sets show it the same loops.
if(KITH_SANITIZE STREQUAL "thread")
    kith_add_isa(portable -fno-sanitize=thread)
else()
    kith_add_isa(portable)
endif()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|amd64|AMD64")
    kith_add_isa(avx512vnni -mavx512vnni -mavx512bw -mavx512dq -mavx512vl -mfma -mf16c)
    # But for two operations it is avx2, in which the sanitizers see the same loops.
    kith_add_isa(avxvnni -mavx2 -mfma -mf16c -fno-sanitize=all)
    kith_add_isa(avx2 -mavx2 -mfma -mf16c)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64" AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    set(KITH_DOTPROD_FLAG -march=armv8.2-a+dotprod CACHE STRING "What enables Arm's dot products")
    kith_add_isa(neondot ${KITH_DOTPROD_FLAG})
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "arm64|aarch64" AND APPLE)
    kith_add_isa(neondot)
endif()
