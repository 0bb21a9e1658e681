target_sources(kith_files PRIVATE audit.c bounds.c compare.c explain.c names.c pool.c review.c)
