kith_add_test(test_select test_select.c)
