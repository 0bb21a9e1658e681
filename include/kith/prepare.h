/* From training rows to the column weights of a kith_space. */
#ifndef KITH_PREPARE_H
#define KITH_PREPARE_H

#include <kith/search.h>

typedef enum {
    /* None for cosine and haversine, or where no column is a category and 75% of the varying
     * columns span at least half of the widest range, as pixels do. Otherwise standard. */
    KITH_SCALE_AUTO,
    KITH_SCALE_NONE,
    KITH_SCALE_STANDARD, /* 1 / the population standard deviation */
    KITH_SCALE_MINMAX,   /* 1 / the range */
    KITH_N_SCALES,
} kith_scale;

/* The name as the command spells it; NULL for a value out of range. */
KITH_API const char *kith_scale_name(kith_scale scale);

/* Writes one weight a column, bit-identical on every machine and for any number of threads.
 * Under scaling a constant column weighs 0 and a category 1. Hamming only asks whether values
 * differ, so it is never scaled. Sparse rows are refused.
 *
 * Reads the metric and categories of `space`, which may be NULL. `*scale` is the scaling asked
 * for on entry, and the one applied on return. A column that varies too little to scale fails
 * the call, and is left with an infinite weight. */
KITH_API kith_status kith_scale_fit(const kith_matrix *rows, const kith_space *space,
                                    const kith_run *run, kith_scale *scale, double *weights,
                                    kith_error *error);

#endif
