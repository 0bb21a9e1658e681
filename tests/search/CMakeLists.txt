foreach(name engines fork index metrics sparse threads)
    kith_add_test(test_${name} test_${name}.c support.c)
endforeach()
