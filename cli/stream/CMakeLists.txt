target_sources(kith_command PRIVATE budget.c queries.c)
