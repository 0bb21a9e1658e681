target_sources(kith_core PRIVATE error.c memory.c parallel.c scratch.c select.c version.c)
