target_sources(kith_command PRIVATE shrink.c shrinkage.c sizes.c)
