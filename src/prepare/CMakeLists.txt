target_sources(kith_core PRIVATE columns.c examples.c fill.c prepare.c relevance.c summary.c)
