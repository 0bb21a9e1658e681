kith_add_test(test_score test_score.c)
kith_add_test(test_split test_split.c)
kith_add_test(test_vote test_vote.c)
