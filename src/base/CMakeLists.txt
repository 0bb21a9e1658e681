target_sources(kith_core PRIVATE error.c memory.c parallel.c version.c)
