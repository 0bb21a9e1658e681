/* Far above real use, so that a damaged file is refused before it fills the memory. */
#ifndef KITH_TABLE_LIMITS_H
#define KITH_TABLE_LIMITS_H

enum {
    KITH_MAX_COLUMNS = 1 << 22,
    KITH_MAX_ROWS = 0x7fffffff,       /* so that a level's code fits int32_t */
    KITH_MAX_MISSING = 256,           /* spellings that the user adds */
    KITH_MAX_OMITTED_CELLS = 1 << 30, /* by the sparse rows of ARFF, which are filled in */
    KITH_MAX_AXES = 32,
    KITH_MAX_CELL_MIB = 1,
    KITH_MAX_ROW_MIB = 64,
    KITH_MAX_FILE_GIB = 64, /* once decompressed */
    /* A file may expand to the first size, or by the second factor. Tables seldom pass 50. */
    KITH_FREE_EXPANSION_MIB = 64,
    KITH_MAX_EXPANSION = 200,
    KITH_MAX_WRAPPINGS = 4, /* a tar.gz file has two */
};

#endif
