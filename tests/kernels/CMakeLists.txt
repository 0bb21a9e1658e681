kith_add_test(test_kernels test_kernels.c)
