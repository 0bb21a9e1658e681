target_sources(kith_files PRIVATE
    admit.c assemble.c intake.c rechoose.c reduce.c sizes.c study.c tables.c)
