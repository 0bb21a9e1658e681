foreach(name batches blocks cache duplicates embeddings engines fork gaps groups growth index merge metrics
        row_filter selective small_integers sparse threads)
    kith_add_test(test_${name} test_${name}.c support.c)
endforeach()

# These only run on data that would take minutes under an emulator.
if(NOT CMAKE_CROSSCOMPILING)
    kith_add_test(test_ivf test_ivf.c support.c)
    kith_add_test(test_lsh test_lsh.c support.c)
    kith_add_test(test_pairs test_pairs.c support.c)
endif()

kith_add_test(test_no_memory test_no_memory.c support.c)
target_link_options(test_no_memory PRIVATE LINKER:--wrap=posix_memalign)
