target_sources(kith_core PRIVATE apart.c audit.c bounds.c calibrate.c columns.c duplicates.c
                                 forecast.c map.c)
