foreach(name engines fork index metrics threads)
    kith_add_test(test_${name} test_${name}.c support.c)
endforeach()
