foreach(name batches blocks duplicates engines fork index merge metrics row_filter sparse threads)
    kith_add_test(test_${name} test_${name}.c support.c)
endforeach()

# LSH only runs on data that would take minutes under an emulator.
if(NOT CMAKE_CROSSCOMPILING)
    kith_add_test(test_lsh test_lsh.c support.c)
endif()
