foreach(name arena bytes diagnostics elementary limits matrix select text)
    kith_add_test(test_base_${name} test_${name}.c)
endforeach()

# The wrapper counts the numbers that the short paths leave to the C library.
kith_add_test(test_base_number test_number.c)
target_link_options(test_base_number PRIVATE LINKER:--wrap=strtod)
