kith_add_test(test_shares test_shares.c)
kith_add_test(test_explain test_explain.c ../../support/tables.c)
