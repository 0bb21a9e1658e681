target_sources(kith_files PRIVATE batches.c)
