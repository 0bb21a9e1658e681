target_sources(kith_files PRIVATE
    columns.c dataset.c encode.c evaluate.c label.c match.c model.c roles.c subset.c targets.c
    vocabulary.c wording.c)
