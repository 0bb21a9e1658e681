foreach(part arff arrays blocks delimited libsvm matrix meanings public sources store)
    kith_add_test(test_table_${part} test_${part}.c files.c)
endforeach()

# The wrapper counts the numbers that the short paths leave to the C library.
kith_add_test(test_table_numbers test_numbers.c)
target_link_options(test_table_numbers PRIVATE LINKER:--wrap=strtod_l)
