kith_add_test(test_prepare test_prepare.c)
