kith_add_test(test_vote test_vote.c)
kith_add_test(test_changes test_changes.c ../support/tables.c)
target_link_options(test_changes PRIVATE
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=posix_memalign)
kith_add_test(test_file test_file.c ../support/tables.c)
kith_add_test(test_model test_model.c ../support/tables.c)
kith_add_test(test_ties test_ties.c ../support/made_up.c)
