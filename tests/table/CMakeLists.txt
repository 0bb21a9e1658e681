foreach(part arff arrays blocks conformance delimited libsvm matrix meanings public sources store)
    kith_add_test(test_table_${part} test_${part}.c files.c)
endforeach()
pkg_check_modules(test_jansson REQUIRED IMPORTED_TARGET jansson)
target_link_libraries(test_table_conformance PRIVATE PkgConfig::test_jansson)

# The wrapper counts the numbers that the short paths leave to the C library.
kith_add_test(test_table_numbers test_numbers.c)
target_link_options(test_table_numbers PRIVATE LINKER:--wrap=strtod_l)
