target_sources(kith_core PRIVATE ballot.c choose.c groups.c plan.c score.c split.c tally.c trial.c
                                 tune.c vote.c)
target_sources(kith_core PRIVATE centres.c condense.c edit.c prune.c)
add_subdirectory(insight)
