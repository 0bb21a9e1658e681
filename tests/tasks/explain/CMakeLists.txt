kith_add_test(test_shares test_shares.c)
if(NOT KITH_CORE_ONLY)
    kith_add_test(test_explain test_explain.c ../../support/tables.c)
endif()
