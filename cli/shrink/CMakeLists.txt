target_sources(kith_command PRIVATE shrink.c sizes.c)
