target_sources(kith_core PRIVATE scale.c)
