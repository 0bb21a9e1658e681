kith_add_test(test_scale test_scale.c)
