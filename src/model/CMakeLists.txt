target_sources(kith_files PRIVATE
    columns.c dataset.c encode.c features.c label.c leaks.c lookup.c match.c roles.c
    targets.c vocabulary.c notes.c rows.c scaling.c subset.c
    blame.c evaluate.c far.c model.c predict.c search.c tune.c
    add.c container.c file_read.c file_settings.c file_shrink.c file_write.c packing.c remove.c
    snapshot.c)
add_subdirectory(insight)
add_subdirectory(shrink)
