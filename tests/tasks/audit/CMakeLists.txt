if(NOT KITH_CORE_ONLY)
    kith_add_test(test_audit test_audit.c ../../support/tables.c)
endif()
