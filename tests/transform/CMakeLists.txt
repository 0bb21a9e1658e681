kith_add_test(test_projection test_projection.c)
kith_add_test(test_scale test_scale.c)
