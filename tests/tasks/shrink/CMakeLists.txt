kith_add_test(test_prune test_prune.c ../../support/made_up.c)
kith_add_test(test_shrink test_shrink.c ../../support/tables.c)
