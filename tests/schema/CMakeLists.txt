kith_add_test(test_schema test_schema.c ../support/tables.c)
kith_add_test(test_fold_failure test_fold_failure.c ../support/tables.c)
target_link_options(test_fold_failure PRIVATE LINKER:--wrap=kith_host_fold)
