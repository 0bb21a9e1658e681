target_sources(kith_core PRIVATE score.c split.c vote.c)
