add_library(table_test_files OBJECT files.c)
target_include_directories(table_test_files PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_include_directories(table_test_files SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR})

foreach(part arff arrays blocks conformance delimited libsvm matrix meanings public sources store stream)
    kith_add_test(test_table_${part} test_${part}.c $<TARGET_OBJECTS:table_test_files>)
endforeach()
pkg_check_modules(test_jansson REQUIRED IMPORTED_TARGET jansson)
target_link_libraries(test_table_conformance PRIVATE PkgConfig::test_jansson)

# The wrapper counts the numbers that the short paths leave to the C library.
kith_add_test(test_table_numbers test_numbers.c)
target_link_options(test_table_numbers PRIVATE LINKER:--wrap=strtod_l)
