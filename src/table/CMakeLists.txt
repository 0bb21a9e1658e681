target_sources(kith_files PRIVATE
    arff.c arff_header.c array.c cell.c chunk.c date.c dates.c decimals.c decoder.c delimited.c
    delimiter.c dictionary.c draft.c header.c idx.c layout.c levels.c libsvm.c lines.c load.c
    load_cells.c matrix.c meaning.c notation.c npy.c number.c parser.c read.c source.c sparse.c
    store.c store_cells.c stored.c stream.c survey.c table.c text.c titles.c totals.c
    wording.c)
