# The tables of these tests are read from text, so they need src/io.
if(KITH_CORE_ONLY)
    return()
endif()

foreach(name create infer lookup matrix serialize)
    kith_add_test(test_table_${name} test_${name}.c ../support/files.c)
endforeach()
