kith_add_test(test_prepare test_prepare.c)
kith_add_test(test_projector test_projector.c)
