kith_add_test(test_audit test_audit.c ../../support/tables.c)
