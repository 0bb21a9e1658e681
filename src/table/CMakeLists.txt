target_sources(kith_files PRIVATE
    array.c cell.c chunk.c delimited.c delimiter.c header.c idx.c layout.c levels.c matrix.c
    npy.c number.c parser.c read.c source.c table.c titles.c wording.c)
