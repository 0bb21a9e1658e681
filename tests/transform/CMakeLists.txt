kith_add_test(test_projection test_projection.c)
kith_add_test(test_scale test_scale.c)
kith_add_test(test_learned test_learned.c)
target_link_options(test_learned PRIVATE LINKER:--wrap=posix_memalign)
