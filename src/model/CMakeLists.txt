target_sources(kith_files PRIVATE
    blame.c columns.c dataset.c encode.c evaluate.c label.c lookup.c match.c model.c roles.c
    subset.c targets.c vocabulary.c)
