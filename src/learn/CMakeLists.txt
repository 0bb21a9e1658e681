target_sources(kith_core PRIVATE ballot.c choose.c groups.c plan.c score.c split.c tally.c trial.c
                                 tune.c vote.c)
add_subdirectory(insight)
