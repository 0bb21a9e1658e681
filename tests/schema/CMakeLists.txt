if(NOT KITH_CORE_ONLY)
    kith_add_test(test_schema test_schema.c ../support/tables.c)
endif()
