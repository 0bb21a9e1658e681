foreach(name create infer lookup matrix serialize)
    kith_add_test(test_table_${name} test_${name}.c ../support/files.c)
endforeach()
