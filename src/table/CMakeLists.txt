target_sources(kith_files PRIVATE
    array.c cell.c chunk.c delimited.c delimiter.c dictionary.c draft.c header.c idx.c layout.c
    levels.c load.c load_cells.c matrix.c npy.c number.c parser.c read.c source.c sparse.c
    store.c store_cells.c stored.c survey.c table.c titles.c wording.c)
