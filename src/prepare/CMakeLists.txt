target_sources(kith_core PRIVATE columns.c examples.c fill.c pca.c prepare.c projector.c
                                 relevance.c summary.c)
